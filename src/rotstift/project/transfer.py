"""Decisions between project files: packages for raters who work offline, and grades from an earlier project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.messages import Message
from rotstift.project import audits
from rotstift.project.grading import decisions
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.sheet import Sheet
from rotstift.project.grading.spellings import on_texts_left
from rotstift.project.project import Project
from rotstift.project.raters import Role
from rotstift.project.storage import copies, decision_log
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


def pack(project: Project, rater: str, path: str | Path) -> None:
    """Write a project for one rater: their items, with no learner's name or id and no link between two answers."""
    if project.raters.get(rater).role is not Role.RATER:
        raise InputError("This project has no such rater.")
    with project.lock:
        theirs = {sheet.number for sheet in project.open_to(rater)}
        others = [number for number in project.sheets if number not in theirs]
        settings = replace(project.settings, package_for=rater, levels=(), cuts=(), copied_from="")
    with copies.edited_copy(project.store, Path(path)) as copy:
        copies.delete_items(copy, others)
        copies.delete_exports_and_samples(copy)
        copies.merge_learners(copy)
        write_settings(copy, settings)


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
        if (sheet := project.sheets.get(item)) is None:
            continue
        # The rater could not see what was decided here meanwhile, so nothing of theirs supersedes it.
        decision = decision._replace(act=Act.GRADE if decision.act is Act.SETTLE else decision.act, audit=None)
        if placed := on_texts_left(decision, package.sheets[item].texts, sheet.texts, sheet.merged.merging):
            yield placed


def _newer_here(project: Project, placed: Sequence[Decision]) -> Iterator[Decision]:
    """Yield again each decision that the rater made here after the package's, so that it stays their latest."""
    for decision in {decision.text: decision for decision in placed}.values():
        answer = project.find(decision.text)
        if answer is None:
            continue
        for own in project.sheets[answer.item].verdict(answer).opinions:
            if own.rater == decision.rater and own.time > decision.time:
                yield own._replace(id=decisions.new_id())


def seed(project: Project, path: str | Path) -> MergeCounts:
    """Reuse an earlier project's decisions where the question, the scale and the answer are the same."""
    with Project(path, shared=True, upgrade=False) as earlier, project.lock:
        pairs = _same_items(earlier, project)
        if not pairs:
            raise InputError(
                "{file} has no item with the same question and scale as one here. Choose another project.",
                file=Path(path).name,
            )
        if exact := [project.sheets[number].item for old, number in pairs if old.exact_spelling]:
            project.define(replace(item, exact_spelling=True) for item in exact)
        names, known, unmatched = earlier.raters.names(), 0, 0
        seeded: list[Decision] = []
        for old, number in pairs:
            sheet = project.sheets[number]
            for decided in old.decided:
                verdict, answer = old.verdict(decided), sheet.merged.find(decided.text)
                if answer is None or verdict.standing is None or verdict.disputed or verdict.outdated:
                    unmatched += 1
                elif sheet.verdict(answer).opinions:
                    known += 1
                else:
                    rater = project.raters.for_file(f"{names[verdict.standing.rater]} ({earlier.settings.title})")
                    seeded.append(_made_again(verdict.standing, old, sheet, answer, rater))
        project.append(seeded)
    return MergeCounts(len(seeded), known, unmatched)


def _same_items(earlier: Project, project: Project) -> list[tuple[Sheet, int]]:
    """Return the earlier project's sheets that ask the same as an item here, each with that item's number."""
    numbers = {sheet.kind.identity(sheet.item, project.settings): sheet.number for sheet in project.included}
    identities = {old: old.kind.identity(old.item, earlier.settings) for old in earlier.included}
    return [(old, numbers[identity]) for old, identity in identities.items() if identity and identity in numbers]


def _made_again(decision: Decision, old: Sheet, sheet: Sheet, answer: Answer, rater: str) -> Decision:
    """Return a decision from the sheet `old` as a new one on this answer, in sight of the same spellings."""
    act = Act.GROUP if decision.act is Act.GROUP else Act.GRADE
    shown = {normalise(old.texts[text]) for text in decision.seen if text in old.texts}
    seen = (spelling.id for spelling in answer.spellings if normalise(spelling.text) in shown)
    return decisions.new(act, rater, answer.id, decision.grade, sheet.terms, decision.comment).on(answer.id, seen)
