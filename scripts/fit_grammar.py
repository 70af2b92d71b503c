"""Fit a language's grammar judge, and print its cross-validated figures. Needs the extra `research`.

usage: python scripts/fit_grammar.py DATA_FOLDER de|en|es [--cache FOLDER] [--write]
"""

import argparse
import json
import random
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit_grammar_examples import (
    FINE,
    SENSELESS,
    UNGRAMMATICAL,
    Example,
    Words,
    is_plain,
    label_by_lists,
    label_by_tags,
    learner_errors,
    natural_variants,
    read_rows,
    tokens,
    written_examples,
)
from fit_grammar_probe import Table, as_json, tabulate, train
from rapidfuzz import fuzz, process
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from rotstift.imitation import judge
from rotstift.imitation.judge.probe import parse_probe
from rotstift.imitation.judge.reading import as_sentences, read_change
from rotstift.imitation.score.features import logistic
from rotstift.language import get_language
from rotstift.models import MASKED_MODELS, masked_model

States = Mapping[Words, np.ndarray]
LearnerPair = tuple[Words, Words]  # a learner's sentence and its correction
FOLDS = 4
LONGEST = 20
EVERYDAY_SENTENCES, LEARNER_SENTENCES = 6000, 2500
LISTED_SENTENCES, LISTED_ERRORS = 4000, 4000
# A sentence that is this like one of the test file, in per cent, is not used.
LIKE_A_TEST_SENTENCE = 80
# How often an epoch draws an example of these origins; once for the others.
WEIGHTS = {"written": 3.0, "reversed": 0.5, "corrected": 0.4}
# A multilingual model guesses worse, so its guesses count less, and the real sentences that they started from more.
OWN_WEIGHTS = {"es": {"reversed": 1.3, "corrected": 0.8, "likely_word": 0.5, "absurd_word": 0.5}}
# About how many real changes the scorer's weights are fitted on, beside the written ones.
JUDGED_REAL = {"natural": 400, "learner": 800}
BACKWARDS = ("reversed", "corrected")
# Real paraphrases are drawn more often where there are fewer than this.
ENOUGH_NATURAL = 800


class Corpus(NamedTuple):
    """A language's folder in the data, and where its learners' errors come from."""

    folder: str
    learners: str = ""


CORPORA = {
    "de": Corpus("german", "Falko-MERLIN learner errors (Boyd 2018)"),
    "en": Corpus("english"),
    "es": Corpus("spanish", "COWS-L2H learner errors (Davidson et al. 2020)"),
}


def about(code: str) -> list[str]:
    model, learners = MASKED_MODELS[code], CORPORA[code].learners
    return [
        f"Written by scripts/fit_grammar.py. It reads the word vectors of layer {model.layers} of {model.name}.",
        f"Fitted on {learners + ', on ' if learners else ''}Tatoeba sentences changed by rule,",
        f"and on the model-labelled changes in scripts/data/grammar_changes_{code}.txt. It holds no text of them.",
        "A weight is a whole number times its matrix's unit. probe.py shows how the matrices are used.",
    ]


def read_corpus(data: Path, code: str) -> tuple[list[Words], list[LearnerPair]]:
    """Return the correct sentences and the learners'. The test file is read only to keep its sentences out."""
    tested = [
        row[side] for row in read_rows(data / "imitation" / f"one_edit_{code}.csv") for side in ("stimulus", "response")
    ]

    def is_usable(words: Words) -> bool:
        return is_plain(words, LONGEST) and not process.extractOne(
            " ".join(words), tested, scorer=fuzz.ratio, score_cutoff=LIKE_A_TEST_SENTENCE
        )

    folder = data / CORPORA[code].folder
    everyday = [tokens(row["sentence"]) for row in read_rows(folder / "correct_sentences.csv")]
    rows = read_rows(folder / "learner_sentences.csv") if CORPORA[code].learners else []
    pairs = [(tokens(source), tokens(target)) for source, target, *_ in map(dict.values, rows)]
    return list(filter(is_usable, everyday)), [pair for pair in pairs if is_usable(pair[1])]


def parsed_examples(everyday: Sequence[Words], pairs: Sequence[LearnerPair]) -> list[Example]:
    """Return the German examples. Its cases and its word order take a parser."""
    import spacy
    from fit_grammar_replacements import replace_words
    from fit_grammar_variants import Forms, by_rule
    from spacy.tokens import Doc

    nlp = spacy.load("de_core_news_sm", exclude=["ner", "lemmatizer"])
    sentences = [*everyday, *dict.fromkeys(target for _, target in pairs)]
    docs = list(nlp.pipe(Doc(nlp.vocab, words=list(words)) for words in sentences))
    forms = Forms(docs)
    rules = partial(label_by_tags, forms.tags), lambda word: forms.tags.get(word, "").startswith("V")
    examples = [example for pair in pairs for example in learner_errors(*pair, *rules)]
    plain = random.sample([doc for doc in docs[: len(everyday)] if len(doc) >= 7], EVERYDAY_SENTENCES)
    essays = random.sample([doc for doc in docs[len(everyday) :] if 7 <= len(doc) <= 15], LEARNER_SENTENCES)
    examples += (example for doc in plain for example in by_rule(doc, forms))
    # Learners' sentences need correct variants too, or their style alone would count as an error.
    examples += (example for doc in essays for example in by_rule(doc, forms) if example.label == FINE)
    return [*examples, *replace_words([*plain, *essays[:1500]], forms)]


def listed_examples(everyday: Sequence[Words], pairs: Sequence[LearnerPair], code: str) -> list[Example]:
    """Return the examples of a language whose word lists must do without a parser."""
    from fit_grammar_word_lists import WordLists, by_guesses, by_lists

    lists = WordLists(get_language(code))
    rules = partial(label_by_lists, lists.language), lambda _: False
    errors = [example for pair in pairs if len(pair[1]) <= 16 for example in learner_errors(*pair, *rules)]
    errors = random.sample(errors, min(len(errors), LISTED_ERRORS))
    # Learners' sentences need correct variants too, or their style alone would count as an error.
    essays = list(dict.fromkeys(example.stimulus for example in errors))
    plain = [words for words in random.sample(everyday, len(everyday)) if len(words) >= 7]
    # Tatoeba's many sentences about Tom are much alike.
    sentences = [*sorted(plain, key=lambda words: "Tom" in words), *essays][:LISTED_SENTENCES]
    ruled = [example for words in sentences for example in by_lists(words, lists)]
    if errors:  # Real errors are better than made ones.
        ruled = [example for example in ruled if example.label == FINE or random.random() < 0.3]
    return [*errors, *ruled, *by_guesses(sentences, lists)]


def corpus_examples(data: Path, code: str, cache: Path | None) -> list[Example]:
    if cache and cache.exists():
        stored = json.loads(cache.read_text(encoding="utf-8"))
        return [Example(tuple(stimulus), tuple(changed), *rest) for stimulus, changed, *rest in stored]
    random.seed(0)
    everyday, pairs = read_corpus(data, code)
    examples = parsed_examples(everyday, pairs) if code == "de" else listed_examples(everyday, pairs, code)
    examples += natural_variants(everyday)
    if cache:
        cache.write_text(json.dumps(examples), encoding="utf-8")
    return examples


def with_reversals(examples: Sequence[Example]) -> list[Example]:
    """Add the examples read backwards: correct changes, and learners' errors, which then end in a correct sentence."""
    forward = [Example(*as_sentences(*example[:2]), *example[2:]) for example in examples]
    forward = [example for example in forward if example.stimulus != example.changed]
    backward = [
        Example(changed, stimulus, FINE, "reversed" if label == FINE else "corrected")
        for stimulus, changed, label, origin in forward
        if label == FINE or origin.startswith("learner")
    ]
    return forward + backward


def read_states(examples: Sequence[Example], code: str, cache: Path | None) -> States:
    """Return the word vectors of each sentence, from the cache file where it has them."""
    states = {}
    if cache and cache.exists():
        with np.load(cache) as stored:
            known = [tuple(sentence.split()) for sentence in stored["sentences"].tolist()]
            ends = np.cumsum([len(words) + 2 for words in known])
            states = dict(zip(known, np.split(stored["vectors"], ends[:-1]), strict=True))
    new = list(dict.fromkeys(words for example in examples for words in example[:2] if words not in states))
    for start in range(0, len(new), 2000):
        chunk = new[start : start + 2000]
        vectors = masked_model(code).word_states(chunk)
        states |= {words: own.astype(np.float16) for words, own in zip(chunk, vectors, strict=True)}
        print(f"Read {start + len(chunk)} of {len(new)} sentences", flush=True)
    if cache and new:
        np.savez(cache, sentences=[" ".join(words) for words in states], vectors=np.concatenate([*states.values()]))
    return states


def cross_validated(examples: Sequence[Example], table: Table, weights: np.ndarray, states: States) -> np.ndarray:
    """Return uncalibrated log-odds, by the product's own code. The changes of one sentence share a fold."""
    sentences = [example.changed if example.origin in BACKWARDS else example.stimulus for example in examples]
    folds = np.array([zlib.crc32(" ".join(words).encode()) % FOLDS for words in sentences])
    forward = np.array([example.origin not in BACKWARDS for example in examples])
    log_odds = np.zeros((len(examples), 2))
    for fold in range(FOLDS):
        probe = parse_probe(as_json(train(table, weights * (folds != fold)), ()))
        for index in np.flatnonzero((folds == fold) & forward):
            pair = examples[index][:2]
            both = [states[words].astype(np.float32) for words in pair]
            log_odds[index] = probe.log_odds(read_change(*pair, *both), *both)
    return log_odds


def calibrate(log_odds: np.ndarray, labels: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Fit lines that calibrate to even prior odds, on the written changes, whose labels are the cleanest."""
    lines = []
    for column, error in enumerate((UNGRAMMATICAL, SENSELESS)):
        asked = np.isin(labels, (FINE, error)) & (origins == "written")
        fine, evidence = labels[asked] == FINE, log_odds[asked, column, None]
        line = LogisticRegression(class_weight="balanced").fit(evidence, fine)
        lines.append([line.coef_[0, 0], line.intercept_[0]])
        passed = line.predict(evidence)
        print(
            f"written, fine against {error}: AUC {roc_auc_score(fine, evidence):.3f}, "
            f"caught {1 - passed[~fine].mean():.3f}, passed {passed[fine].mean():.3f}"
        )
    return np.array(lines)


def write_judged(examples: Sequence[Example], log_odds: np.ndarray, path: Path) -> None:
    """Keep the cross-validated judgements of the written and the real changes, for scripts/fit_imitation.py."""
    chance, counts = random.Random(0), Counter(example.origin for example in examples)
    rows = [
        {
            "stimulus": " ".join(stimulus),
            "changed": " ".join(changed),
            "label": label,
            "judgement": [*map(logistic, own)],
        }
        for (stimulus, changed, label, origin), own in zip(examples, log_odds.tolist(), strict=True)
        if origin == "written" or (origin in JUDGED_REAL and chance.random() < JUDGED_REAL[origin] / counts[origin])
    ]
    path.write_text(json.dumps(rows), encoding="utf-8")


def fit(examples: Sequence[Example], code: str, cache: Path | None) -> str:
    states = read_states(examples, code, cache)
    table = tabulate(examples, states)
    labels, origins = (
        np.array([example.label for example in examples]),
        np.array([example.origin for example in examples]),
    )
    weights = np.array([(WEIGHTS | OWN_WEIGHTS.get(code, {})).get(origin, 1.0) for origin in origins])
    natural = origins == "natural"
    weights[natural] = max(1, ENOUGH_NATURAL / natural.sum())
    log_odds = cross_validated(examples, table, weights, states)
    calibration = calibrate(log_odds, labels, origins)
    log_odds = log_odds * calibration[:, 0] + calibration[:, 1]
    if cache:
        write_judged(examples, log_odds, cache.with_name(f"{code}-judged.json"))
    right = (log_odds > 0).all(axis=1) == (labels == FINE)
    for origin, label in sorted(
        {(example.origin, example.label) for example in examples if example.origin not in BACKWARDS}
    ):
        own = right[(origins == origin) & (labels == label)]
        print(f"{origin:20} {label:14} {len(own):5} changes, {own.mean():.3f} judged as labelled")
    return as_json(train(table, weights) | {"calibration": calibration}, about(code))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds imitation/ and the language's corpora")
    parser.add_argument("language", choices=CORPORA)
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps examples and word vectors (1 GB) for the next run"
    )
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    code, cache = arguments.language, arguments.cache
    examples = [*corpus_examples(arguments.data, code, cache and cache / f"{code}.json"), *written_examples(code)]
    text = fit(with_reversals(examples), code, cache and cache / f"{code}.npz")
    if arguments.write:
        Path(judge.__file__).with_name(f"{code}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
