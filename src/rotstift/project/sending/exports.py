"""Sending grades out: a file, its snapshot, and what the owner should know about it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from rotstift import tables
from rotstift.errors import OutputError
from rotstift.files import check_output, digest, replacing
from rotstift.messages import Message
from rotstift.project import moves, variants
from rotstift.project.giving.timings import with_timings
from rotstift.project.grading.sheet import Sheet
from rotstift.project.moves import Move
from rotstift.project.project import Project
from rotstift.project.recordings.status import about_recordings
from rotstift.project.sending import cuts, missing
from rotstift.project.sending.graded_responses import GradedResponses
from rotstift.project.sending.outcomes import class_list, outcomes_to_send
from rotstift.project.storage import imports, snapshots
from rotstift.project.storage.snapshots import LearnerOutcome, Snapshot
from rotstift.records import Grade, Missing, Response, Results, Source
from rotstift.tables import layout_named, quoted
from rotstift.tables.writing.class_list import of_occasion
from rotstift.tables.writing.gradebook import UploadStep, upload_to
from rotstift.tables.writing.layouts import Answers, WritingOptions, write_export
from rotstift.tables.writing.occasions import occasion_of, occasions_of

_UNGRADED = Grade(None, Source.UNGRADED)


@dataclass(frozen=True, slots=True)
class Receipt:
    """The result of an export. `moves` are what the file says differently from the earlier ones in its layout.

    `steps` bring the file for a gradebook into it.
    """

    snapshot: int
    notes: Sequence[Message]
    moves: Sequence[Move]
    steps: Sequence[UploadStep] = ()


class _ExportContent:
    """All that a file needs, taken at one moment. Making the results of it needs no lock, so no rater waits."""

    def __init__(self, project: Project, language: str = "en") -> None:
        with project.lock:
            self.graded, self._settings = GradedResponses(project, language), project.settings
            self.listed, self._lacking = class_list(project), missing.by_ids(project)

    def results(self) -> Results:
        found, listed = self.graded.results, self.listed
        found = _with_blanks(found, self._lacking) if self._settings.missing == Missing.BLANK else found
        return replace(found, levels=listed.levels, provisional=listed.provisional, missing=listed.missing)

    def answers(self, layout: str) -> Answers:
        graded, found = self.graded, self.results()
        ratings = graded.by_rater() if layout == "tidy" and graded.rated_twice else {}
        unrated = [None] * (len(found.responses) - len(graded.results.responses))
        explanations = graded.explanations if layout_named(layout).reasons else {}
        found, timed = with_timings(found, explanations, graded.timings)
        return Answers(found, timed, {rater: [*given, *unrated] for rater, given in ratings.items()})


def _with_blanks(found: Results, lacking: Mapping[str, Sequence[str]]) -> Results:
    """Add a blank for each item that a learner lacks. They come last, so that scores and ratings keep their indices."""
    items, responses, grades = {item.id: item for item in found.items}, list(found.responses), list(found.grades)
    for learner, own in lacking.items():
        for item in map(items.__getitem__, own):
            worst = item.scale.worst if item.scale else None
            responses.append(Response(learner, item.id, "", item.question, item.stimulus))
            grades.append(_UNGRADED if worst is None else Grade(worst, Source.BLANK))
    return replace(found, responses=responses, grades=grades)


def results(project: Project) -> Results:
    """Return every response with its grade, and the learners' course levels."""
    project.prepare()
    return _ExportContent(project).results()


def history(project: Project) -> list[Snapshot]:
    """Return the project's exports, the oldest first."""
    return snapshots.read(project.store)


def held_back(project: Project) -> list[Sheet]:
    """Return the items whose inferred grades are only suggestions."""
    return [sheet for sheet in project.included if sheet.grades.suggestions]


def check_path(project: Project, path: Path, layout: str) -> None:
    """Refuse a file that must not be replaced, or whose name does not fit the layout."""
    imported = path.is_file() and imports.is_input(project.store, digest(path))
    check_output(path, [path] if imported else [])
    tables.check_suffix(path, layout_named(layout).suffixes)


def steps(project: Project, layout: str, *, language: str = "en", occasion: str = "") -> Sequence[UploadStep]:
    """Return how to bring the file that a prepared project would now give into its gradebook."""
    if (gradebook := layout_named(layout).gradebook) is None:
        raise OutputError("The export “{layout}” is not meant for a gradebook.", layout=layout)
    with project.lock:
        return upload_to(gradebook, class_list(project).of_occasion(occasion), language, []).steps


def export(
    project: Project,
    path: str | Path,
    layout: str = "long",
    *,
    german_excel: bool = False,
    language: str = "en",
    occasion: str = "",
) -> Receipt:
    """Write one of `tables.EXPORTS`, keep what it holds as a snapshot, and say what has moved for that layout.

    A gradebook gets one `occasion`, by default the latest.
    """
    path = Path(path)
    check_path(project, path, layout)
    project.prepare()
    with project.lock:
        content, sent = _ExportContent(project, language), outcomes_to_send(project, layout, occasion)
        recipients = {project.people[learner].id for learner in sent}
        moved = [move for move in moves.pending(project, layout) if move.student in recipients]
        further_notes = list(_notes(project, layout, sent, occasion))
        to_gradebook = sent and layout_named(layout).gradebook
        to_do = steps(project, layout, language=language, occasion=occasion) if to_gradebook else ()
    graded, options = content.graded, WritingOptions(german_excel, language, occasion)
    listed = replace(content.listed, comments=graded.comments()) if to_gradebook else content.listed
    # File and snapshot appear together: the transaction ends only after the file has taken its place.
    with ExitStack() as later, replacing(path) as scratch:
        notes = write_export(listed, lambda: content.answers(layout), scratch, layout, options)
        later.enter_context(project.store.transaction())
        snapshot = _record_snapshot(project, graded, sent, layout, len(moved))
    return Receipt(snapshot, [*notes, *further_notes], moved, to_do)


def _record_snapshot(
    project: Project, graded: GradedResponses, sent: Mapping[int, LearnerOutcome], layout: str, moved: int
) -> int:
    """Record an export to the learners in `sent`, and return the snapshot's id."""
    suggestions_shown = layout_named(layout).suggestions
    responses = defaultdict(list)
    for row, grade in zip(chain(*(sheet.rows for sheet in graded.sheets)), chain(*graded.grades), strict=True):
        if row.person in sent:
            written = _UNGRADED if grade.suggested and not suggestions_shown else grade
            responses[written.value, written.source, written.rater, written.suggested].append(row.id)
    return snapshots.write(project.store, layout, moved, responses, sent)


def _notes(project: Project, layout: str, sent: Mapping[int, LearnerOutcome], occasion: str) -> Iterator[Message]:
    """Yield the warnings about an export to these learners that the file's writer cannot know of."""
    if about_points := missing_points(project):
        yield about_points
    yield from about_recordings(project)
    if about_missing := missing.note(project):
        yield about_missing
    if gradebook := layout_named(layout).gradebook:
        meant = of_occasion(list(project.people.values()), occasion)
        if len(occasions_of(project.people.values())) > 1:
            yield Message(
                "A gradebook takes one occasion at a time. This file has “{name}”.", name=occasion_of(meant[0])
            )
        earlier = {
            project.people[at].id for at in snapshots.latest_by_learner(project.store, layout).keys() - sent.keys()
        }
        if stale := [learner.id for learner in meant if learner.id in earlier]:
            yield Message(
                "These people are not in this file, so {gradebook} keeps the total of an earlier one: {names}.",
                gradebook=gradebook.name,
                names=quoted(stale),
            )
        yield about_totals(project)
    elif uneven := _about_uneven_totals(project):
        yield uneven
    if layout_named(layout).levels and (problem := cuts.unreachable(project.included, project.settings)):
        yield problem
    if unmeasured := [one.item.id for one in project.included if one.kind.caveat(one.item, project.settings)]:
        yield Message(
            "The scorer's accuracy is unmeasured for the rubric and language of these items: {items}. "
            "An audit measures it for this sitting.",
            items=quoted(unmeasured),
        )
    if disputed := project.disputed:
        yield Message("Answers on which raters disagree, sent with the first decision: {n}.", n=disputed)
    if outdated := project.outdated:
        yield Message("Grades that were given under another scale or rubric: {n}", n=outdated)


def missing_points(project: Project) -> Message | None:
    """Say which closed questions hold every total back, and which report has their points."""
    if not (sheets := variants.without_points(project)):
        return None
    return Message(
        "There is no total yet, because the points for these questions are missing: {items}. Add the platform's "
        "points; in Moodle, that is the quiz's report Results › Grades. Or leave the questions out on Items.",
        items=quoted(sheet.item.id for sheet in sheets),
    )


def about_totals(project: Project) -> Message:
    """Say what the totals cover. A platform's own may count more items, and must not be replaced unawares."""
    most = _about_uneven_totals(project) or Message(
        "The items graded here give at most {n} points.", n=cuts.total_range(project.included, project.settings).most
    )
    if left_out := [sheet.item.id for sheet in project.sheets.values() if not sheet.item.included]:
        return Message(
            "{most} Totals do not count the items that are left out: {items}.", most=most, items=quoted(left_out)
        )
    return most


def _about_uneven_totals(project: Project) -> Message | None:
    """Say so if learners can reach different totals, as lists and random questions need not be worth the same."""
    sheets = project.included
    most = [sheet.weight * sheet.scale.highest for sheet in sheets]
    possible = cuts.possible_totals(sheets, most, but=missing.lacking(project))
    if len(set(possible.tolist())) < 2:
        return None
    return Message(
        "The learners have different items, and each total counts only their own: they give at most {least} points "
        "for some, and {most} for others.",
        least=float(possible.min()),
        most=float(possible.max()),
    )
