"""A model of which decisions count. It knows only what was written and pressed, and never asks a project."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rotstift.records import Source

# Each inner list is a family: texts that are one answer, unless a rater tells their spellings apart.
FAMILIES = {
    "place": [["in Köln", "in  Köln", "In Köln!", "IN KÖLN"], ["Bonn", "„Bonn“", "bonn"], ["nicht in Köln"]],
    "sentence": [["Der Zug kommt heute später.", "Der Zug  kommt heute später."], ["Die Zug kommt heute."]],
}
ITEM_OF = {text: item for item, families in FAMILIES.items() for family in families for text in family}
FAMILY_OF = {text: family[0] for families in FAMILIES.values() for family in families for text in family}


def spelling(text):
    return " ".join(text.split())


@dataclass
class Press:
    """One key press: "grade", "settle" or "pull" on the spellings `seen`, or "split" or "rejoin" on a `response`."""

    act: str
    rater: str
    grade: float | None = None
    seen: set[str] = field(default_factory=set)
    response: tuple[str, str] | None = None
    heir: str | None = field(default=None, compare=False)  # the text that it went to when all it saw were erased

    @property
    def about(self):
        return {spelling(self.heir)} if self.heir else self.seen


class Expected(NamedTuple):
    value: float | None
    source: Source
    disputed: bool = False


def opinions(presses):
    """Return each rater's latest grade in the place of their first, since the last settling. The first stands."""
    found = []
    for press in presses:
        if press.act == "settle":
            found = [press]
        elif press.act == "grade":
            own = [at for at, old in enumerate(found) if old.rater == press.rater and old.about & press.about]
            found = [old for at, old in enumerate(found) if at not in own]
            found.insert(min(own, default=len(found)), press)
    return found


class DayModel:
    """The responses, by learner and item, and the presses that have not been undone."""

    def __init__(self):
        self.written = {}
        self.texts = []  # in the order of their arrival
        self.presses = []
        self.exact_for_good = set()  # items

    def is_exact(self, item):
        """Capitals and punctuation count once two spellings of a family have different undisputed grades."""
        family_grades = {}
        for text in self.texts:
            grades = {press.grade for press in opinions(self.presses_seeing(text))}
            if ITEM_OF[text] == item and len(grades) == 1:
                family_grades.setdefault(FAMILY_OF[text], set()).update(grades)
        return item in self.exact_for_good or any(len(grades) > 1 for grades in family_grades.values())

    def presses_seeing(self, text):
        return [press for press in self.presses if spelling(text) in press.seen]

    def answer(self, text):
        """Return the spellings that are one answer with this text."""
        pulled = {pulled for press in self.presses if press.act == "pull" for pulled in press.seen}
        if spelling(text) in pulled or self.is_exact(ITEM_OF[text]):
            return {spelling(text)}
        return {spelling(other) for other in self.texts if FAMILY_OF[other] == FAMILY_OF[text]} - pulled

    def history(self, text):
        if self.is_exact(ITEM_OF[text]):
            return self.presses_seeing(text)
        answer = self.answer(text)
        return [press for press in self.presses if press.about & answer]

    def own_history(self, response):
        return [press for press in self.presses if press.response == response]

    def own_grade(self, response):
        history = self.own_history(response)
        return history[-1].grade if history else None

    def expected(self, response):
        """Return the response's grade, or None where the machine is free to choose."""
        if self.own_grade(response) is not None:
            return Expected(self.own_grade(response), Source.RATER)
        text = self.written[response]
        history = self.history(text)
        given = opinions(history)
        if not given:
            return Expected(None, Source.UNGRADED) if history else None  # a pulled-out spelling inherits nothing
        grade = given[0].grade
        seen = any(press.grade == grade and spelling(text) in press.seen for press in given)
        return Expected(grade, Source.RATER if seen else Source.INFERRED, any(press.grade != grade for press in given))

    def write(self, learner, text):
        self.written[learner, ITEM_OF[text]] = text
        if text not in self.texts:
            self.texts.append(text)

    def decide(self, act, rater, text, grade):
        self._press_unless_repeated(Press(act, rater, grade, self.answer(text)), self.history(text))

    def split(self, rater, response, grade):
        self._press_unless_repeated(Press("split", rater, grade, response=response), self.own_history(response))

    def _press_unless_repeated(self, press, history):
        if history[-1:] != [press]:
            self.presses.append(press)

    def rejoin(self, rater, response):
        if self.own_grade(response) is not None:
            self.presses.append(Press("rejoin", rater, response=response))

    def pull(self, rater, text):
        if len(self.answer(text)) > 1:
            self.presses.append(Press("pull", rater, seen={spelling(text)}))

    def undo(self, rater):
        """Take back the rater's last press, and return whether there was one."""
        own = [at for at, press in enumerate(self.presses) if press.rater == rater]
        if own:
            del self.presses[own[-1]]
        return bool(own)

    def erase(self, learner):
        for response in [response for response in self.written if response[0] == learner]:
            text = self.written.pop(response)
            self.presses = [press for press in self.presses if press.response != response]
            if text not in self.written.values():
                self._forget(text)

    def _forget(self, text):
        """A grade stays with the other spellings of its answer, and goes if there are none."""
        if self.is_exact(ITEM_OF[text]):
            self.exact_for_good.add(ITEM_OF[text])
        answer = self.answer(text)
        self.texts.remove(text)
        heir = next((other for other in self.texts if spelling(other) in answer), None)
        left = set(map(spelling, self.texts))
        for press in self.presses:
            orphaned = press.heir == text or (press.seen and not press.seen & left)
            press.seen &= left
            if orphaned and press.act != "pull":
                press.heir = heir
        self.presses = [press for press in self.presses if press.about or press.response]
