"""No experiment, report or inspection takes a text for German."""

import json

import pytest
from tables.table_files import save

from rotstift import read_sitting
from rotstift.errors import InputError
from rotstift.experiments import training
from rotstift.experiments.corpus import graded_corpus
from rotstift.experiments.fine_tuning import Epoch, Training
from rotstift.experiments.imitation import run_imitation
from rotstift.experiments.settings import TrainingSettings
from rotstift.report.imitation import imitation_report

GERMAN = ["Der Zug kommt heute später.", "Wir kochen am Abend eine Suppe.", "Mein Bruder wohnt seit Mai in Graz."]
ENGLISH = ["The train is late again today.", "We are cooking soup for dinner.", "My brother has moved to the coast."]
UNCLEAR = ["Xq zzv kpt.", "Wrr qq vxz tk.", "Zzk pq xv."]
PAPERS_ENCODER = "distilbert/distilbert-base-german-cased"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QUICK_SIMULATION = ("--fewest", 2, "--no-embeddings", "--method", "adaptive")


@pytest.fixture
def imitations(tmp_path):
    """Twenty people repeat each stimulus exactly, or with “not” before its last word."""

    def write(stimuli, language=""):
        rows = [["student", "item", "stimulus", "response", "score", "auto", "language"]]
        for item, stimulus in enumerate(stimuli, 1):
            given = [(stimulus, 4), (" not ".join(stimulus.rsplit(" ", 1)), 1)] * 10
            rows += [[f"p{at}", item, stimulus, text, score, score, language] for at, (text, score) in enumerate(given)]
        return save(tmp_path / "imitations.csv", rows)

    return write


@pytest.fixture
def answers(tmp_path):
    def write(texts, language=""):
        rows = [["1", text, at % 2, language] for at, text in enumerate(texts)]
        return save(tmp_path / "answers.csv", [["item", "response", "score", "language"], *rows])

    return write


@pytest.fixture
def encoders(monkeypatch):
    """The encoders from which a training would have started."""
    started = []

    def fine_tune(responses, validation, scale, folder, settings, *_):
        started.append(settings.encoder)
        return Training(settings, len(responses), len(validation), (), "cpu", (Epoch(1, 1, 1, 1),))

    monkeypatch.setattr(training, "fine_tune", fine_tune)
    return started


def test_an_experiment_finds_its_language_and_names_it(cli, imitations):
    experiment = run_imitation(read_sitting(imitations(ENGLISH)).responses, ["rules"])
    assert experiment.language == "en"
    assert experiment.accuracy_and_qwk("rules")[0] == 1  # in German, “not” is a harmless added word
    assert "Language: English (en)." in imitation_report(experiment).text()
    result = cli("experiment", imitations(ENGLISH), "--scorer", "rules", "--json")
    assert json.loads(result.stdout)["language"] == "en"
    assert "Language: English (en), found from the texts." in result.stderr


def test_an_experiment_asks_for_an_unclear_language_and_refuses_a_mixture(cli, imitations):
    refused = cli("experiment", imitations(UNCLEAR), "--scorer", "rules", "--json")
    assert (refused.exit_code, "Name it with --language" in refused.stderr) == (1, True)
    with pytest.raises(InputError, match="is unclear"):
        run_imitation(read_sitting(imitations(UNCLEAR)).responses, ["rules"])
    with pytest.raises(InputError, match="several languages: de, en"):
        run_imitation(read_sitting(imitations(GERMAN + ENGLISH)).responses, ["rules"])


def test_a_simulation_finds_each_question_s_language(cli, answers):
    sitting = read_sitting(answers(ENGLISH))
    assert graded_corpus(sitting.responses, sitting.items, fewest=2).questions[0].language == "en"
    assert graded_corpus(sitting.responses, sitting.items, "Deutsch", fewest=2).questions[0].language == "de"
    result = cli("simulate", answers(ENGLISH), "--json", *QUICK_SIMULATION)
    assert json.loads(result.stdout)["languages"] == {"1": "en"}
    assert "Language: English (en), found from the texts." in result.stderr


@pytest.mark.parametrize("options", [QUICK_SIMULATION, ("--fewest", 2, "--clustering", "--orders", 1)])
def test_a_simulation_runs_without_a_language_and_names_the_option(cli, answers, tmp_path, options):
    result = cli("simulate", answers(UNCLEAR), "-o", tmp_path / "report.html", *options)
    assert "No dictionary was used for these questions, whose language is unclear: “1”." in result.stdout
    assert "Name it with --language." in result.stderr


@pytest.mark.parametrize(
    ("stimuli", "options", "encoder", "said"),
    [
        (GERMAN, [], PAPERS_ENCODER, "German (de), found from the texts"),
        (ENGLISH, [], MULTILINGUAL_ENCODER, "English (en), found from the texts"),
        (GERMAN + ENGLISH, [], MULTILINGUAL_ENCODER, "English (en), found from the texts"),
        (UNCLEAR, [], MULTILINGUAL_ENCODER, "Name it with --language."),
        (ENGLISH, ["--encoder", "my/own"], "my/own", "Training starts from my/own."),
    ],
)
def test_training_starts_from_an_encoder_that_knows_the_language(
    cli, imitations, encoders, tmp_path, stimuli, options, encoder, said
):
    assert said in cli("train", imitations(stimuli), "-o", tmp_path / "model", *options).stderr
    settings = TrainingSettings(*options[1:])
    training.train(read_sitting(imitations(stimuli)).responses, tmp_path / "model", settings=settings)
    assert encoders == [encoder, encoder]


def test_evaluate_finds_deviations_in_the_stimuli_s_language(cli, imitations):
    def evaluate(stimuli):
        return json.loads(
            cli("evaluate", imitations(stimuli), "--gold", "score", "--predicted", "auto", "--json").stdout
        )

    english = evaluate(ENGLISH)
    assert english["methods"]["settings"]["Deviations"] == "scorer rules, rubric weit, language en"
    assert "Language: English (en), found from the texts." in english["notes"]
    unclear = evaluate(UNCLEAR)
    assert (unclear["accuracy"], unclear["deviations"]) == (1, None)
    assert unclear["notes"][0].endswith("Name it with --language.")


def test_inspect_says_which_language_an_import_would_take(cli, answers):
    assert "Language: English (en), found from the texts." in cli("inspect", answers(ENGLISH)).stdout
    assert "is unclear: “1”. Name it with --language." in cli("inspect", answers(UNCLEAR)).stdout


@pytest.mark.parametrize("name", ["Deutsch", "de-DE", "German"])
@pytest.mark.parametrize("in_file", [False, True])
def test_every_command_knows_german_by_its_names(cli, imitations, answers, encoders, tmp_path, name, in_file):
    column, option = (name, ()) if in_file else ("", ("--language", name))
    path, given = imitations(UNCLEAR, column), "Language: German (de), as given."
    assert given in cli("inspect", path, *option).stdout
    assert given in cli("experiment", path, "--scorer", "rules", "--json", *option).stderr
    assert given in cli("simulate", answers(UNCLEAR, column), "--json", *QUICK_SIMULATION, *option).stderr
    assert "language de" in cli("evaluate", path, "--gold", "score", "--predicted", "auto", *option).stdout
    cli("train", path, "-o", tmp_path / "model", *option)
    assert encoders == [PAPERS_ENCODER]
