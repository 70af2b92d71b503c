import csv
import json
import random

import pytest

STIMULI = [
    "Der Zug kommt heute später.",
    "Wir kochen am Abend eine warme Suppe.",
    "Meine Schwester wohnt seit einem Jahr in einer kleinen Stadt.",
    "Nach der Arbeit geht mein Vater mit dem alten Hund in den Park.",
    "Obwohl es den ganzen Tag geregnet hat, sind die Kinder mit dem Fahrrad zur Schule gefahren.",
]


def write_csv(path, headers, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headers, *rows])
    return path


@pytest.fixture(scope="session")
def answers_file(tmp_path_factory):
    """Two questions. Each has 12 right and 12 wrong distinct answers that share almost no letters, sorted by grade."""
    families = {
        "job": (("mechaniker", 1), ("pilot", 0)),
        "city": (("hamburg", 1), ("wien", 0)),
    }
    rows = [
        (f"p{12 * family + number}", item, "Wie lautet die Antwort?", pair[0][0], f"{word} {word} {number}", grade)
        for item, pair in families.items()
        for family, (word, grade) in enumerate(pair)
        for number in range(12)
    ]
    headers = ["student", "item", "question", "reference", "response", "score"]
    return write_csv(tmp_path_factory.mktemp("answers") / "answers.csv", headers, rows)


@pytest.fixture(scope="session")
def imitations_file(tmp_path_factory):
    """Twelve people repeat five sentences: exactly (4), with one word misspelt (3), or only their first word (0)."""
    chance, rows = random.Random(0), []
    for item, stimulus in enumerate(STIMULI, 1):
        words = stimulus.split()
        for person in range(12):
            longest = max(words, key=len)
            misspelt = stimulus.replace(longest, longest[:3] + "hh" + longest[3:])
            response, score = [(stimulus, 4), (misspelt, 3), (words[0], 0)][person % 3]
            rows.append((f"p{person}", item, stimulus, response + " " * chance.randrange(2), score))
    headers = ["student", "item", "stimulus", "response", "score"]
    return write_csv(tmp_path_factory.mktemp("imitations") / "imitations.csv", headers, rows)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The real tokenizer on a network small enough to train for many epochs."""
    transformers = pytest.importorskip("transformers")
    from rotstift.models import model_folder
    from rotstift.models.catalogue import TRAINING_MODEL

    real, folder = model_folder(TRAINING_MODEL.name), tmp_path_factory.mktemp("encoder")
    size = json.loads((real / "config.json").read_text(encoding="utf-8"))["vocab_size"]
    transformers.set_seed(0)
    config = transformers.DistilBertConfig(
        vocab_size=size, dim=16, hidden_dim=32, n_layers=1, n_heads=2, initializer_range=0.2
    )
    transformers.DistilBertModel(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(real).save_pretrained(folder)
    return folder
