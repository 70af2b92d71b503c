"""A new kind of item needs nothing but its own object."""

from dataclasses import dataclass

import numpy as np
from sittings import answer, read_csv, sitting

from rotstift.messages import Message
from rotstift.project import audits, export, validity
from rotstift.project.grading.spellings import Merging
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds import KINDS
from rotstift.project.kinds.inference import Estimate, Inference
from rotstift.project.kinds.short_answer import ShortAnswerKind
from rotstift.records import Item, Kind, Scale, Source

GAP = Item("gap", question="Sie wohnt in K___", references=("öln",))


@dataclass
class KeyExplanation:
    key: str
    headers = ("key",)

    def cells(self, grade):
        return [self.key]


class KeyMatches(Inference):
    source = Source.AUTOMATIC
    estimate = None

    def __init__(self, inputs):
        [self.key] = inputs.item.references
        right = np.array([inputs.texts[text] == self.key for text in inputs.answers], dtype=int)
        self.estimate = Estimate(2.0 * right, np.ones(len(right)), np.eye(2)[right], 1, 0)

    def explain(self, text):
        return KeyExplanation(self.key)


@dataclass(frozen=True)
class ByKey:
    def set_up(self, inputs, store, progress):
        return KeyMatches(inputs)


class GapKind(ShortAnswerKind):
    fields = frozenset({"references"})
    learns = False

    def merging(self, item, settings):
        return Merging(exact=True, fold_sharp_s=False)

    def terms(self, item, settings, rubrics):
        return Terms.of_scale(Scale.of([0, 2]))

    def method(self, settings, rubrics):
        return ByKey()

    def report_settings(self, settings, scorers):
        yield Message("Scorer"), "key"


def test_every_name_has_its_kind():
    assert {name: kind.name for name, kind in KINDS.items()} == {name: name for name in Kind}


def test_kind_decides_merging_scale_grades_exports_and_report(create, monkeypatch, tmp_path):
    monkeypatch.setitem(KINDS, Kind.SHORT_ANSWER, GapKind())
    project = create(sitting(("a", "gap", "öln"), ("b", "gap", "Öln"), ("c", "gap", "oeln"), items=[GAP]))
    project.decide(answer(project, "oeln", "gap"), 2)
    export(project, tmp_path / "tidy.csv", "tidy")
    rows = [(row["score"], row["source"], row["key"]) for row in read_csv(tmp_path / "tidy.csv")]
    assert rows == [("2", Source.AUTOMATIC, "öln"), ("0", Source.AUTOMATIC, "öln"), ("2", Source.RATER, "öln")]
    assert audits.propose(project, project.included).unchecked == 2
    assert validity.ratings(project).settings == [(Message("Scorer"), "key")]
