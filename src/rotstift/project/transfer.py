"""Decisions between project files: packages for raters who work offline, and grades from an earlier project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import audits, bank
from rotstift.project.grading import decisions
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.spellings import on_texts_left
from rotstift.project.project import Project
from rotstift.project.raters import Role
from rotstift.project.storage import copies, decision_log, recordings
from rotstift.project.storage.bank import keep_only_matched
from rotstift.project.storage.settings import write_settings


@dataclass(frozen=True, slots=True)
class MergeCounts:
    """How many of another file's decisions were added, were here already, and fit no answer here."""

    added: int
    known: int
    unmatched: int

    def summary(self) -> Message:
        return Message(
            "Decisions added: {added}. Already here: {known}. For answers that are not in this project: {unmatched}.",
            added=self.added,
            known=self.known,
            unmatched=self.unmatched,
        )


def pack(project: Project, rater: str, path: str | Path, *, with_audio: bool = False) -> None:
    """Write a project for one rater: their items, with no learner's name or id and no link between two answers.

    A voice identifies a learner, so it holds the recordings of those items only `with_audio`.
    """
    if project.raters.get(rater).role is not Role.RATER:
        raise InputError("This project has no such rater.")
    with project.lock:
        theirs = {sheet.number for sheet in project.open_to(rater)}
        others = [number for number in project.sheets if number not in theirs]
        settings = replace(project.settings, package_for=rater, levels=(), cuts=(), copied_from="")
    with copies.edited_copy(project.store, Path(path), with_audio=with_audio) as copy:
        copies.delete_items(copy, others)
        copies.delete_exports_and_samples(copy)
        copies.merge_learners(copy)
        keep_only_matched(copy)
        write_settings(copy, settings)


def send_back(project: Project, path: Path) -> None:
    """Write a copy of a package without its recordings, which the owner has. Any other project is copied whole."""
    if project.settings.package_for and project.has_recordings:
        with project.store.copy_in_memory() as copy:
            recordings.anonymise(copy, keep_clips=False)
            copy.copy_to(path)
    else:
        project.copy_to(path)


def merge(project: Project, path: str | Path) -> MergeCounts:
    """Take in what the rater of a package decided. Merging it again, or a later state of it, doubles nothing."""
    with Project(path, shared=True, upgrade=False) as package, project.lock:
        rater = package.settings.package_for
        if not rater or package.settings.origin != project.settings.origin:
            raise InputError(
                "{file} is not a package of this project. Choose one that a rater sent back.", file=Path(path).name
            )
        rater = project.raters.get(rater).id
        known = {made.id for sheet in project.sheets.values() for made in sheet.log}
        theirs = [
            (number, made)
            for number, made in decision_log.with_items(package.store)
            if made.rater == rater and made.response is None
        ]
        new = [(number, made) for number, made in theirs if made.id not in known]
        placed = list(_on_own_texts(project, package, new))
        project.append([*placed, *_newer_here(project, placed)])
        audits.conclude(project)
    return MergeCounts(len(placed), len(theirs) - len(new), len(new) - len(placed))


def _on_own_texts(project: Project, package: Project, new: list[tuple[int, Decision]]) -> Iterator[Decision]:
    """Yield a package's decisions on the texts that the project still has, and drop those on erased answers."""
    for item, decision in new:
        # A merge of items, or its undoing, may have moved the text since the package was made.
        holders = (sheet for sheet in project.sheets.values() if decision.text in sheet.texts)
        if (sheet := next(holders, project.sheets.get(item))) is None:
            continue
        # The rater could not see what was decided here meanwhile, so nothing of theirs supersedes it.
        decision = decision._replace(act=Act.GRADE if decision.act is Act.SETTLE else decision.act, audit=None)
        before, left = package.sheets[item].merged.written.comparable, sheet.merged.written.comparable
        if placed := on_texts_left(decision, before, left, sheet.merged.merging):
            yield placed


def _newer_here(project: Project, placed: Sequence[Decision]) -> Iterator[Decision]:
    """Yield again each decision that the rater made here after the package's, so that it stays their latest."""
    for decision in {made.text: made for made in placed if made.transcript is None}.values():
        answer = project.find(decision.text)
        if answer is None:
            continue
        for own in project.sheets[answer.item].verdict(answer).opinions:
            if own.rater == decision.rater and own.time > decision.time:
                yield own._replace(id=decisions.new_id())


def seed(project: Project, path: str | Path) -> MergeCounts:
    """Reuse an earlier project as `bank.reuse` does, but refuse one of which no item is matched.

    The `unmatched` decisions grade no answer now. They are kept for latecomers.
    """
    with project.lock:
        (sitting,) = bank.reuse(project, path)
        rows = [row for found in bank.matches(project) if found.sitting == sitting for row in found.matches]
        if not any(row.earlier for row in rows):
            bank.take_back(project, sitting)
            raise InputError(
                "{file} has no item with the same question as one here. Choose another project.", file=Path(path).name
            )
    carried, known = sum(row.carried for row in rows), sum(row.decided_here for row in rows)
    return MergeCounts(carried, known, sum(row.in_store for row in rows))
