"""What has moved between one export and the next: grades, and also totals and levels, which weights and cuts move."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rotstift.project.levels import place_learners
from rotstift.project.project import Project
from rotstift.tables import write_table


class Move(NamedTuple):
    """`what` is "grade", "total" or "level". A total is listed only where none of the person's grades explains it."""

    student: str
    name: str
    what: str
    item: str
    response: str
    before: float | str | None
    after: float | str | None


@dataclass(frozen=True, slots=True)
class _State:
    # By person, item and repeat rather than by response, so that an answer replaced by a later import is compared too.
    grades: Mapping[tuple[int, int, int], tuple[int, float | None]]
    totals: Mapping[int, tuple[float | None, str]]


def pending(project: Project) -> list[Move]:
    """Since the latest export."""
    latest = project.store.value("SELECT max(id) FROM snapshots")
    return _between(project, _sent(project, latest), _now(project)) if latest else []


def sent_in(project: Project, snapshot: int) -> list[Move]:
    """What an export sent differently from the one before it."""
    previous = project.store.value("SELECT max(id) FROM snapshots WHERE id < ?", snapshot)
    return _between(project, _sent(project, previous), _sent(project, snapshot))


def write(moves: Sequence[Move], path: Path, *, german_excel: bool = False) -> None:
    write_table(path, Move._fields, moves, german_excel=german_excel)


def _sent(project: Project, snapshot: int | None) -> _State:
    grades = project.store.rows(
        """SELECT person, item, repeat, responses.text, grade FROM sent_grades
           JOIN responses ON responses.id = response JOIN texts ON texts.id = responses.text WHERE snapshot = ?""",
        snapshot,
    )
    totals = project.store.rows("SELECT person, points, level FROM sent_totals WHERE snapshot = ?", snapshot)
    return _State({row[:3]: row[3:] for row in grades}, {row[0]: row[1:] for row in totals})


def _now(project: Project) -> _State:
    names, levels = project.raters.names(), project.settings.levels or ("",)
    grades = {
        (row.person, sheet.number, row.repeat): (row.text, grade.value)
        for sheet in project.included
        for row, grade in zip(sheet.rows, sheet.row_grades(sheet.rows, names), strict=True)
    }
    standings = place_learners(project).standings(project.people).items()
    return _State(
        grades, {p: (None, "") if s.ungraded else (round(s.points, 6), levels[s.level]) for p, s in standings}
    )


def _between(project: Project, before: _State, after: _State) -> list[Move]:
    moved: dict[int, list[tuple[str, str, str, float | str | None, float | str | None]]] = {}
    for (person, item, repeat), (text, grade) in after.grades.items():
        _, sent = before.grades.get((person, item, repeat), (text, grade))
        if sent != grade:
            sheet = project.sheets[item]
            moved.setdefault(person, []).append(("grade", sheet.item.id, sheet.texts[text].text, sent, grade))
    for person, (points, level) in after.totals.items():
        sent_points, sent_level = before.totals.get(person, (points, level))
        if sent_points != points and person not in moved:
            moved[person] = [("total", "", "", sent_points, points)]
        if sent_level and sent_level != level:
            moved.setdefault(person, []).append(("level", "", "", sent_level, level))
    people = project.people
    return [Move(people[person].id, people[person].name, *move) for person in sorted(moved) for move in moved[person]]
