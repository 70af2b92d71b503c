"""Whatever happens in whatever order, a person's grade stands, and identical answers share a grade."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from sittings import WITHOUT_MODELS, answer, grades, sitting

from rotstift.project import Project, privacy, transfer
from rotstift.project.raters import OWNER
from rotstift.records import Source

# Each inner list is one answer in several spellings.
ANSWERS = {
    "place": [["in Köln", "In Köln!", "IN KÖLN"], ["Köln", "köln"], ["nicht in Köln"], ["Bonn", "„Bonn“"]],
    "sentence": [["Der Zug kommt heute später.", "Der Zug  kommt heute später."], ["Die Zug kommt heute."], ["Zug"]],
}
FAMILY = {(item, text): (item, texts[0]) for item in ANSWERS for texts in ANSWERS[item] for text in texts}
RESPONSES = st.sampled_from(list(FAMILY))
GRADES = st.sampled_from([0.0, 1.0])


class Day(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "day.rotstift")
        self.written = {("p0", "place"): "in Köln", ("p0", "sentence"): "Zug"}
        self.project = Project.create(self.path, self.export(), **WITHOUT_MODELS)
        self.other = self.project.raters.add("B")
        self.presses = {OWNER: [], self.other: []}  # each a (family or response, grade)
        self.count = 0

    def export(self):
        return sitting(*((student, item, text) for (student, item), text in self.written.items()))

    def pick(self, data):
        place = data.draw(st.sampled_from(sorted(self.written)))
        return place, FAMILY[place[1], self.written[place]]

    def press(self, rater, target, grade, act):
        """A press that repeats the answer's latest decision is dropped, so only the log can tell if it counts."""
        before = self.project.last_batch(rater)
        act()
        if self.project.last_batch(rater) != before:
            self.presses[rater].append((target, grade))

    @rule(response=RESPONSES)
    def import_a_latecomer(self, response):
        self.count += 1
        self.written[f"p{self.count}", response[0]] = response[1]
        self.project.add(self.export())

    @rule(data=st.data(), grade=GRADES, by_owner=st.booleans())
    def decide(self, data, grade, by_owner):
        _, family = self.pick(data)
        rater, found = OWNER if by_owner else self.other, answer(self.project, family[1], family[0])
        self.press(rater, family, grade, lambda: self.project.decide(found, grade, rater=rater))

    @rule(data=st.data(), grade=GRADES)
    def split(self, data, grade):
        (student, item), _ = self.pick(data)
        [row] = [row for row in self.project.sheet(item).rows if self.project.people[row.person].id == student]
        self.press(OWNER, (student, item), grade, lambda: self.project.split(row.id, grade))

    @rule(by_owner=st.booleans())
    def undo(self, by_owner):
        rater = OWNER if by_owner else self.other
        assert bool(self.project.undo(rater)) == bool(self.presses[rater])
        self.presses[rater][-1:] = []

    @rule(data=st.data(), grade=GRADES)
    def merge(self, data, grade):
        _, family = self.pick(data)
        path = self.path.with_name("package.rotstift")
        transfer.pack(self.project, self.other, path)
        with Project(path) as package:
            package.decide(answer(package, family[1], family[0]), grade, rater=self.other)
        self.press(self.other, family, grade, lambda: transfer.merge(self.project, path))
        assert transfer.merge(self.project, path).added == 0
        path.unlink()

    @rule(method=st.sampled_from(["adaptive", "paper"]), seed=st.integers(0, 1))
    def rescore(self, method, seed):
        self.project.store.write("DELETE FROM scores")
        self.project.configure(method=method, seed=seed)

    @precondition(lambda self: len(self.written) > 2)
    @rule(data=st.data())
    def erase_a_latecomer(self, data):
        place = data.draw(st.sampled_from(sorted(place for place in self.written if place[0] != "p0")))
        privacy.erase(self.project, next(n for n, person in self.project.people.items() if person.id == place[0]))
        del self.written[place]
        left = {*self.written, *(FAMILY[item, text] for (_, item), text in self.written.items())}
        for presses in self.presses.values():
            presses[:] = [press for press in presses if press[0] in left]
        # Otherwise a later export could equal an earlier one, and be skipped as imported.
        self.import_a_latecomer(("place", "Bonn"))

    @rule()
    def reopen(self):
        before = grades(self.project)
        self.project.close()
        self.project = Project(self.path)
        assert grades(self.project) == before

    @invariant()
    def decisions_stand_and_identical_answers_agree(self):
        found, latest, shared = grades(self.project), [dict(presses) for presses in self.presses.values()], {}
        assert found.keys() == self.written.keys()
        for place, grade in found.items():
            family = FAMILY[place[1], self.written[place]]
            if place in latest[0]:
                assert (grade.value, grade.source) == (latest[0][place], Source.RATER)
                continue
            given = {decided[family] for decided in latest if family in decided}
            verdict = self.project.sheet(place[1]).verdict(answer(self.project, family[1], family[0]))
            assert {opinion.grade for opinion in verdict.opinions} == given
            unseen = verdict.standing and self.written[place] in self.unseen(family)
            assert (grade.source is Source.RATER) == (bool(given) and not unseen)
            assert not given or grade.value in given
            assert shared.setdefault(family, grade.value) == grade.value

    def unseen(self, family):
        found = answer(self.project, family[1], family[0])
        return [spelling.text for spelling in self.project.sheet(family[0]).unseen(found)]

    def teardown(self):
        self.project.close()
        self.folder.cleanup()


TestDay = Day.TestCase
TestDay.settings = settings(max_examples=25, stateful_step_count=25)
