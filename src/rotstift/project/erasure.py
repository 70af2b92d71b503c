"""Taking a learner's rows out of a project without moving anyone else's grade."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rotstift.project.grading.sheet import Sheet
from rotstift.project.grading.spellings import on_texts_left
from rotstift.project.kinds.inference import Estimate
from rotstift.project.project import Project
from rotstift.project.storage import audit_log
from rotstift.project.storage.audit_log import Outcome
from rotstift.project.storage.caches import withdraw_vectors
from rotstift.project.storage.items import write_definition
from rotstift.project.storage.store import Store


def remove(project: Project, person: int) -> None:
    """Delete the learner, and keep each item's inferred grades as they were with their answers."""
    store, before = project.store, project.sheets
    estimates = {s.number: s.inference.estimate for s in project.included if s.ready and s.kind.learns}
    try:
        with store.transaction():
            texts = [text for (text,) in store.rows("SELECT DISTINCT text FROM responses WHERE person = ?", person)]
            store.write("DELETE FROM people WHERE id = ?", person)
            unused = {text for text in texts if not store.value("SELECT 1 FROM responses WHERE text = ?", text)}
            for sheet in before.values():
                if gone := unused & sheet.texts.keys():
                    _erase_texts(store, sheet, gone)
            store.write("DELETE FROM estimates")
            store.write("DELETE FROM kept_estimates")
            # A running audit's sample was drawn from responses that no longer all exist.
            audit_log.end(store, Outcome())
            project.reload()
            _lower_quotas(project, before)
            for number, estimate in estimates.items():
                _keep(project.store, project.sheets[number], before[number], estimate)
    except BaseException:
        project.reload()
        raise
    project.reload(responses=False)


def _erase_texts(store: Store, sheet: Sheet, gone: set[int]) -> None:
    left, merging = {text: wording for text, wording in sheet.texts.items() if text not in gone}, sheet.merged.merging
    for decision in sheet.log:
        moved = on_texts_left(decision, sheet.texts, left, merging) if decision.response is None else None
        if moved and moved != decision:
            query = "UPDATE decisions SET text = ?, spellings = ? WHERE id = ?"
            store.write(query, moved.text, moved.spellings, moved.id)
    for text in gone:
        answer = sheet.by_text.get(text)
        if heir := answer and next((row.text for row in answer.rows if row.text not in gone), None):
            query = "UPDATE texts SET rate_twice = 1 WHERE id = ? AND (SELECT rate_twice FROM texts WHERE id = ?)"
            store.write(query, heir, text)
        store.write("DELETE FROM texts WHERE id = ?", text)
    if sheet.exact_spelling:  # the grades that showed it may be among those that go
        write_definition(store, replace(sheet.item, exact_spelling=True))
    withdraw_vectors(store, sheet.number)


def _lower_quotas(project: Project, before: Mapping[int, Sheet]) -> None:
    """Decisions that a failed audit asked for are not owed again because their answers are gone."""
    lost = {n: len(before[n].graded_singly) - len(sheet.graded_singly) for n, sheet in project.sheets.items()}
    for audit in project.audits:
        if audit.outcome and audit.outcome.at_fault:
            quotas = tuple((item, max(1, quota - lost.get(item, 0))) for item, quota in audit.outcome.at_fault)
            audit_log.amend(project.store, audit.id, replace(audit.outcome, at_fault=quotas))


def _keep(store: Store, sheet: Sheet, before: Sheet, estimate: Estimate) -> None:
    """Store the part of the earlier estimate that concerns the remaining answers."""
    old = np.array([before.by_text[answer.id].index for answer in sheet.answers], dtype=np.intp)
    new = {index: at for at, index in enumerate(old.tolist())}
    pairs = [(new[one], new[other]) for one, other in estimate.contradictions if one in new and other in new]
    sheet.attach(sheet.prepared or sheet.method.set_up(sheet.inputs, store, None))
    sheet.inference.keep(
        estimate._replace(
            points=estimate.points[old],
            confidences=estimate.confidences[old],
            probabilities=estimate.probabilities[old],
            contradictions=pairs,
        )
    )
