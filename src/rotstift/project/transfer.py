"""Decisions between project files: packages for raters who work offline, and grades from an earlier project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.messages import Message
from rotstift.project import audits
from rotstift.project.grading import decisions
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.spellings import on_texts_left
from rotstift.project.privacy import edited_copy
from rotstift.project.project import Project
from rotstift.project.raters import Role
from rotstift.project.storage import decision_log
from rotstift.project.storage.settings import write_settings


@dataclass(frozen=True, slots=True)
class Merged:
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
        others = [(number,) for number in project.sheets if number not in theirs]
        settings = replace(project.settings, package_for=rater, levels=(), cuts=(), copied_from="")
    with edited_copy(project, Path(path)) as copy:
        copy.write_many("DELETE FROM items WHERE id = ?", others)
        for table in ("sent_grades", "sent_totals", "snapshots", "audits", "imports", "inputs"):
            copy.write(f"DELETE FROM {table}")
        copy.write("UPDATE texts SET rate_twice = 0")
        nobody = copy.write("INSERT INTO people (key, name, details) VALUES (char(0), '', '{}')")
        # Written anew in the order of the texts: the old numbers would tell which answers are one person's.
        last = copy.value("SELECT coalesce(max(id), 0) FROM responses")
        copy.write(
            """INSERT INTO responses (person, text, repeat)
               SELECT ?, text, 0 FROM responses WHERE NOT replaced ORDER BY text""",
            nobody,
        )
        copy.write("DELETE FROM responses WHERE id <= ?", last)
        copy.write("DELETE FROM people WHERE id != ?", nobody)
        write_settings(copy, settings)


def merge(project: Project, path: str | Path) -> Merged:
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
        placed = list(_place(project, package, new))
        project.append([*placed, *_newer_here(project, placed)])
        audits.conclude(project)
    return Merged(len(placed), len(theirs) - len(new), len(new) - len(placed))


def _place(project: Project, package: Project, new: list[tuple[int, Decision]]) -> Iterator[Decision]:
    for item, decision in new:
        if (sheet := project.sheets.get(item)) is None:
            continue
        # The rater could not see what was decided here meanwhile, so nothing of theirs supersedes it.
        decision = decision._replace(act=Act.GRADE if decision.act is Act.SETTLE else decision.act, audit=None)
        if placed := on_texts_left(decision, package.sheets[item].texts, sheet.texts, sheet.merged.merging):
            yield placed


def _newer_here(project: Project, placed: Sequence[Decision]) -> Iterator[Decision]:
    """Where the rater has since graded the same answer in this project, that later decision is entered again."""
    for decision in {decision.text: decision for decision in placed}.values():
        answer = project.find(decision.text)
        for own in project.sheets[answer.item].verdict(answer).opinions if answer else ():
            if own.rater == decision.rater and own.time > decision.time:
                yield own._replace(id=decisions.new_id())


def seed(project: Project, path: str | Path) -> Merged:
    """Reuse an earlier project's decisions where the question, the scale and the answer are the same."""
    with Project(path, shared=True, upgrade=False) as earlier, project.lock:
        numbers = {sheet.kind.identity(sheet.item, project.settings): sheet.number for sheet in project.included}
        identities = {old: old.kind.identity(old.item, earlier.settings) for old in earlier.included}
        pairs = [(old, numbers[identity]) for old, identity in identities.items() if identity and identity in numbers]
        if not pairs:
            raise InputError(
                "{file} has no item with the same question and scale as one here. Choose another project.",
                file=Path(path).name,
            )
        if exact := [project.sheets[number].item for old, number in pairs if old.exact_spelling]:
            project.define(replace(item, exact_spelling=True) for item in exact)
        names, known, unmatched = earlier.raters.names(), 0, 0
        seeded: list[Decision] = []
        for old, sheet in ((old, project.sheets[number]) for old, number in pairs):
            for decided in old.decided:
                verdict, answer = old.verdict(decided), sheet.merged.find(decided.text)
                if answer is None or verdict.standing is None or verdict.disputed or verdict.outdated:
                    unmatched += 1
                elif sheet.verdict(answer).opinions:
                    known += 1
                else:
                    made = verdict.standing
                    rater = project.raters.for_file(f"{names[made.rater]} ({earlier.settings.title})")
                    act = Act.GRADE if verdict.single else Act.GROUP
                    shown = {normalise(old.texts[text]) for text in made.seen if text in old.texts}
                    seen = (spelling.id for spelling in answer.spellings if normalise(spelling.text) in shown)
                    again = decisions.new(act, rater, answer.id, made.grade, sheet.terms, made.comment)
                    seeded.append(again.on(answer.id, seen))
        project.append(seeded)
    return Merged(len(seeded), known, unmatched)
