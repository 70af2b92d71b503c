"""The next round of the placement queue is worked out before this one ends."""

from sittings import WITHOUT_MODELS, places

from rotstift.project import Project, levels, queues
from rotstift.project.raters import OWNER

NAMES = ("Mara", "Ben", "Sie", "Er", "Oma", "Ali")
TEXTS = [
    f"{who} {how} {where}" for who in NAMES for how in ("lebt", "ist", "war", "wohnt") for where in ("Köln", "Bonn")
]


def test_a_round_from_the_background_is_the_same_round_and_spares_the_wait(tmp_path, monkeypatch):
    monkeypatch.setattr("rotstift.stats.placement.LEARNERS_PER_CHECK", 4)
    placed, real = [], levels.place
    monkeypatch.setattr(levels, "place", lambda *given, **named: placed.append(1) or real(*given, **named))

    def day(name, in_background):
        with Project.create(tmp_path / name, places(*TEXTS), **WITHOUT_MODELS, levels=("A", "B"), cuts=(1,)) as project:
            project.prepare()
            rounds, asked, waits = queues.PlacementRound(project, OWNER, in_background), [], []
            while True:
                placed.clear()
                if not (waiting := rounds.waiting()):
                    break
                waits += [len(asked)] * len(placed)
                asked.append(waiting[0].text)
                project.decide(waiting[0], len(asked) % 2)
            assert not queues.waiting(project, queues.Queue.PLACEMENT, OWNER)
            return asked, waits

    asked, waits = day("late.rotstift", lambda work: None)
    assert len(asked) == len(set(asked)) > 24
    assert waits[:3] == [0, 12, 24]
    early = day("early.rotstift", lambda work: (work(), placed.clear()))
    assert early[0] == asked
    assert not {12, 24} & set(early[1])
