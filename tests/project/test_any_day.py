"""Whatever happens in whatever order, every response has the grade that a separate model of the rules predicts."""

import random

import pytest
from day_model import ITEM_OF, DayModel, Expected, spelling
from sittings import WITHOUT_MODELS, answer, grades, sitting

from rotstift.project import Act, Project, privacy, transfer
from rotstift.project.raters import OWNER
from rotstift.records import Source

DAYS = 12
STEPS = 60
FIRST_LEARNERS = 5
MACHINE_SOURCES = {"place": {Source.INFERRED, Source.UNGRADED}, "sentence": {Source.AUTOMATIC}}


class Day:
    """A project and the model, which take the same random steps. Each step returns its arguments, for the report."""

    def __init__(self, path, chance):
        self.path, self.chance, self.model = path, chance, DayModel()
        self.arrivals = 0
        # This learner is never erased, so that no item is empty.
        self.model.write("first", "nicht in Köln")
        self.model.write("first", "Die Zug kommt heute.")
        self.project = Project.create(path, self.export(), **WITHOUT_MODELS)
        self.other = self.project.raters.add("B")

    def export(self):
        return sitting(*((learner, item, text) for (learner, item), text in self.model.written.items()))

    def any_rater(self):
        return self.chance.choice([OWNER, self.other])

    def any_grade(self):
        return self.chance.choice([0.0, 1.0])

    def any_text(self):
        return self.chance.choice(self.model.texts)

    def any_response(self):
        """Half of the time one that was split before, since few would be hit twice otherwise."""
        split = [press.response for press in self.model.presses if press.response]
        return self.chance.choice(self.chance.choice([split, []]) or list(self.model.written))

    def number_of(self, learner):
        return next(number for number, person in self.project.people.items() if person.id == learner)

    def id_of(self, response):
        learner, item = response
        return next(row.id for row in self.project.sheet(item).rows if row.person == self.number_of(learner))

    def latecomer(self):
        self.arrivals += 1
        learner, text = f"p{self.arrivals}", self.chance.choice(list(ITEM_OF))
        self.model.write(learner, text)
        self.project.add(self.export())
        return learner, text

    def decide(self, act=Act.GRADE):
        rater, text, grade = self.any_rater(), self.any_text(), self.any_grade()
        self.model.decide(act, rater, text, grade)
        self.project.decide(answer(self.project, text, ITEM_OF[text]), grade, rater=rater, act=act)
        return rater, text, grade

    def settle(self):
        return self.decide(Act.SETTLE)

    def pull(self):
        rater, text = self.any_rater(), self.any_text()
        self.model.pull(rater, text)
        shown = answer(self.project, text, ITEM_OF[text]).spellings
        [chosen] = [found for found in shown if spelling(found.text) == spelling(text)]
        self.project.pull_apart(chosen.id, rater=rater)
        return rater, text

    def split(self):
        rater, response, grade = self.any_rater(), self.any_response(), self.any_grade()
        self.model.split(rater, response, grade)
        self.project.split(self.id_of(response), grade, rater=rater)
        return rater, response, grade

    def rejoin(self):
        rater, response = self.any_rater(), self.any_response()
        self.model.rejoin(rater, response)
        self.project.rejoin(self.id_of(response), rater=rater)
        return rater, response

    def undo(self):
        rater = self.any_rater()
        assert bool(self.project.undo(rater)) == self.model.undo(rater)
        return rater

    def merge(self):
        """The other rater grades in a package, and someone may hand in before it is back."""
        text, grade, path = self.any_text(), self.any_grade(), self.path.with_name("package.rotstift")
        self.model.decide(Act.GRADE, self.other, text, grade)
        transfer.pack(self.project, self.other, path)
        with Project(path) as package:
            package.decide(answer(package, text, ITEM_OF[text]), grade, rater=self.other)
        meanwhile = self.latecomer() if self.chance.choice([True, False]) else None
        transfer.merge(self.project, path)
        assert transfer.merge(self.project, path).added == 0
        path.unlink()
        return text, grade, meanwhile

    def erase(self):
        latecomers = [learner for learner, _ in self.model.written if learner != "first"]
        if not latecomers:
            return None
        learner = self.chance.choice(latecomers)
        self.model.erase(learner)
        privacy.erase(self.project, self.number_of(learner))
        return learner

    def change_method(self):
        method, seed = self.chance.choice(["adaptive", "paper"]), self.chance.choice([0, 1])
        self.project.rescore(self.project.sheet("sentence"))
        self.project.configure(method=method, seed=seed)
        return method, seed

    def reopen(self):
        before = grades(self.project)
        self.project.close()
        self.project = Project(self.path)
        assert grades(self.project) == before

    def check(self):
        found, by_machine = grades(self.project), {}
        assert found.keys() == self.model.written.keys()
        for response, grade in found.items():
            text = self.model.written[response]
            spellings = self.model.answer(text)
            assert {spelling(shown.text) for shown in answer(self.project, text, ITEM_OF[text]).spellings} == spellings
            if expected := self.model.expected(response):
                assert Expected(grade.value, grade.source, grade.disputed) == expected, response
            else:
                assert grade.source in MACHINE_SOURCES[ITEM_OF[text]], response
                assert by_machine.setdefault(frozenset(spellings), grade.value) == grade.value, response


WEIGHTS = {
    Day.latecomer: 5,
    Day.decide: 6,
    Day.settle: 1,
    Day.pull: 3,
    Day.split: 2,
    Day.rejoin: 2,
    Day.undo: 6,
    Day.merge: 1,
    Day.erase: 4,
    Day.change_method: 1,
    Day.reopen: 1,
}


@pytest.mark.parametrize("seed", range(DAYS))
def test_grades_follow_the_model_after_every_step(tmp_path, seed):
    chance = random.Random(seed)
    day = Day(tmp_path / "day.rotstift", chance)
    try:
        for step in [Day.latecomer] * FIRST_LEARNERS + chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            print(step.__name__, step(day))  # shown if the test fails
            day.check()
    finally:
        day.project.close()
