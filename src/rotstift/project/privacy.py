"""Erasing a learner, and copies of a project that name no one."""

import random
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from rotstift.errors import InputError, ModelError, OutputError
from rotstift.files import clear_leftovers
from rotstift.project.grading.carried import forget_answers
from rotstift.project.grading.sheet import ProjectState, Sheet
from rotstift.project.grading.spellings import on_texts_left
from rotstift.project.imports import erased
from rotstift.project.kinds.inference import Estimate
from rotstift.project.project import Project
from rotstift.project.raters import Role
from rotstift.project.storage import audio, audit_log, bank, copies, erasure, own_columns
from rotstift.project.storage.caches import withdraw_vectors
from rotstift.project.storage.items import read_items, write_definition
from rotstift.project.storage.learners import imported_learners, read_learners
from rotstift.project.storage.settings import write_settings
from rotstift.project.storage.store import Store
from rotstift.records import Person
from rotstift.tables import quoted


def own_headers(project: Project) -> list[str]:
    """Return the headers of the user's own columns: those of learners, of items and of responses."""
    with project.lock:
        cells = [learner.own for learner in project.people.values()] + [sheet.item.own for sheet in project.included]
        return list(dict.fromkeys(chain(*cells, own_columns.response_headers(project.store))))


def pseudonymise(project: Project, path: str | Path, *, keep: Collection[str] = ()) -> None:
    """Write the whole project with random codes for learners. What they wrote in their answers stays as it is.

    Of the user's own columns, it has those whose headers are in `keep`. A learner has one code on all occasions.
    Recordings are left out, while their transcripts and grades stay.
    """
    if keep and (unknown := set(keep).difference(headers := own_headers(project))):
        raise InputError(
            "This project has no own column “{name}”. Choose from: {names}.",
            name=min(unknown),
            names=quoted(headers) if headers else "–",
        )
    with copies.edited_copy(project.store, Path(path), keep) as copy:
        copies.replace_learners(copy, _coded(read_learners(copy)))
        # Items that were left out may be the very questions that asked for a name or a number.
        copies.delete_items(copy, (sheet.number for sheet in project.sheets.values() if not sheet.item.included))
        copies.renumber_responses(copy)
        # A comment on one learner's grade, a file's name or a title may well name someone.
        copies.clear_personal_comments(copy)
        copies.number_raters(copy, Role.FILE)
        bank.keep_only_matched(copy)
        bank.number_sittings(copy)
        write_settings(copy, replace(project.settings, title=Path(path).stem, origin="", copied_from=""))


def _coded(learners: Mapping[int, Person]) -> dict[int, Person]:
    """Return what stands in for each learner, occasion by occasion in the order of the codes."""
    students = list({learner.student for learner in learners.values()})
    # Renumbered too: an export is often sorted by name, so the order would give learners away.
    random.SystemRandom().shuffle(students)
    codes = {student: f"P{number:0{len(str(len(students)))}}" for number, student in enumerate(students, 1)}
    coded = {number: Person(codes[who.student], own=who.own).on(who.occasion) for number, who in learners.items()}
    occasions = list(dict.fromkeys(learner.occasion for learner in learners.values()))
    return dict(sorted(coded.items(), key=lambda entry: (occasions.index(entry[1].occasion), entry[1].id)))


def erase(project: Project, learner: int) -> None:
    """Delete a learner from the project and its snapshots, and delete the project's backups.

    Everyone else keeps their grades. A decision on an answer that others gave too is theirs as well, and stays.
    Their other occasions and those who were merged with them go too, and later imports pass over all of them.
    """
    with project.lock:
        if learner not in project.people:
            raise InputError("This project has no such learner.")
        _erase(project, erased.rows_of(project.store, learner), remember=True)


def undone_learners(project: Project) -> list[int]:
    """Return the numbers of the learners whom only undone imports hold. They are in the file, but on no page."""
    return [row.number for row in imported_learners(project.store).values() if not row.held]


def erase_undone(project: Project) -> None:
    """Delete the learners whom only undone imports hold. Restoring an import does not bring them back; a file does."""
    with project.lock:
        if learners := undone_learners(project):
            _erase(project, learners, remember=False)


def _erase(project: Project, learners: Collection[int], *, remember: bool) -> None:
    # Without the models nothing has been inferred, and a learner must be erasable all the same.
    with suppress(ModelError):
        project.prepare()
    _delete_backups(project)
    try:
        with project.store.transaction():
            if remember:
                erased.remember(project.store, learners)
            _delete_learners(project, learners)
    except BaseException:
        project.reload()
        raise
    project.reload(responses=False)
    audio.sweep(project.store)


def _delete_backups(project: Project) -> None:
    """Delete the project's backups, and what interrupted writes have left beside it."""
    if leftovers := clear_leftovers(project.path):
        raise _not_deleted(leftovers[0])
    for backup in project.store.backups():
        try:
            backup.unlink()
        except OSError as error:
            raise _not_deleted(backup) from error


def _not_deleted(file: Path) -> OutputError:
    return OutputError("{file} may hold the learner, and could not be deleted. Delete it, then erase.", file=file)


def _delete_learners(project: Project, learners: Collection[int]) -> None:
    """Delete the learners' rows, and keep each item's inferred grades as they were with their answers."""
    store, before = project.store, project.sheets
    estimates = {sheet.number: sheet.inference.estimate for sheet in project.included if sheet.ready}
    state = ProjectState(project.settings, (), ())
    undone = [Sheet(store, stored, state, None) for stored in read_items(store, present=False)]
    unused_texts = {text for learner in learners for text in erasure.delete_learner(store, learner)}
    for sheet in (*before.values(), *undone):
        if gone := unused_texts & sheet.texts.keys():
            _delete_texts(store, sheet, gone)
    erasure.delete_estimates(store)
    # A running audit's sample was drawn from responses that no longer all exist.
    audit_log.end(store, audit_log.Outcome())
    project.reload()
    _lower_quotas(project, before)
    for sheet in map(project.sheets.__getitem__, estimates):
        sheet.attach(sheet.prepared or sheet.method.set_up(sheet.inputs, store, None))
    project.learn_across_items()
    for number, estimate in estimates.items():
        _keep_estimate(project.sheets[number], before[number], estimate)


def _delete_texts(store: Store, sheet: Sheet, gone: set[int]) -> None:
    """Delete texts of an item, after moving their decisions to other texts of the same answers."""
    texts = sheet.merged.written.comparable
    left = {text: wording for text, wording in texts.items() if text not in gone}
    for decision in sheet.log:
        if decision.response is None:
            moved = on_texts_left(decision, texts, left, sheet.merged.merging)
            if moved and moved != decision:
                erasure.move_decision(store, moved)
    for text in gone:
        rows = sheet.by_text[text].rows if text in sheet.by_text else []
        erasure.delete_text(store, text, heir=next((row.text for row in rows if row.text in left), None))
    forget_answers(store, sheet.number, sheet.merged.merging, (texts[text] for text in gone), left.values())
    if sheet.exact_spelling:  # the grades that showed it may be among those that go
        write_definition(store, replace(sheet.item, exact_spelling=True))
    withdraw_vectors(store, sheet.number)


def _lower_quotas(project: Project, before: Mapping[int, Sheet]) -> None:
    """Lower what failed audits ask for by the single decisions that were erased, so that they are not owed again."""
    lost = {item: len(before[item].graded_singly) - len(sheet.graded_singly) for item, sheet in project.sheets.items()}
    for audit in project.audits:
        if audit.outcome and audit.outcome.at_fault:
            quotas = tuple((item, max(1, quota - lost.get(item, 0))) for item, quota in audit.outcome.at_fault)
            audit_log.amend(project.store, audit.id, replace(audit.outcome, at_fault=quotas))


def _keep_estimate(sheet: Sheet, before: Sheet, estimate: Estimate) -> None:
    """Store the part of the earlier estimate that concerns the remaining answers."""
    old = np.array([before.by_text[answer.id].index for answer in sheet.answers], dtype=np.intp)
    new = {index: at for at, index in enumerate(old.tolist())}
    pairs = [(new[one], new[other]) for one, other in estimate.contradictions if one in new and other in new]
    sheet.inference.keep(
        estimate._replace(
            points=estimate.points[old],
            confidences=estimate.confidences[old],
            probabilities=estimate.probabilities[old],
            contradictions=pairs,
        )
    )
