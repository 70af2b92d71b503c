"""Which item is which, and what each match has brought, for the page and the command line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from rotstift.messages import Message
from rotstift.project.bank import definitions
from rotstift.project.grading.carried import usable
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import bank
from rotstift.project.storage.bank import EarlierItem, EarlierSitting, MatchEvidence
from rotstift.records import Item
from rotstift.tables.summary import quoted

_EVIDENCE = {
    MatchEvidence.NONE: Message("no match"),
    MatchEvidence.UNCLEAR: Message("unclear, not matched"),
    MatchEvidence.GUESS: Message("a guess"),
    MatchEvidence.SAME: Message("the same item"),
    MatchEvidence.CHOSEN: Message("confirmed"),
}
_TEXTS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class ItemMatch:
    """An item, and the earlier one that it is taken for or, where that is unclear, `resembles`.

    The counts are of earlier decisions, one for each answer: those that grade an answer here, those on answers that
    were decided here too, those on answers that nobody gave, and those that mean something else today.
    """

    sheet: Sheet
    own_prompt: str  # without what an earlier sitting has filled in
    evidence: MatchEvidence = MatchEvidence.NONE
    earlier: Item | None = None
    resembles: Item | None = None
    carried: int = 0
    decided_here: int = 0
    in_store: int = 0
    unusable: int = 0

    @property
    def label(self) -> Message:
        return _EVIDENCE[self.evidence]

    @property
    def commonest(self) -> list[str]:
        return [answer.text for answer in nlargest(_TEXTS_SHOWN, self.sheet.answers, key=lambda found: len(found.rows))]

    def notes(self) -> Iterator[Message]:
        if self.resembles:
            yield Message("It resembles item {item}.", item=self.resembles.id)
        if not self.sheet.item.included:
            yield Message("It is not graded here.")
        elif self.earlier and refuted(self.sheet):
            yield Message("Spot checks got other grades, so none is carried over.")
        elif self.carried or self.in_store:
            yield Message(
                "Answers with an earlier grade: {carried}. Kept for latecomers and as examples: {kept}.",
                carried=self.carried,
                kept=self.in_store,
            )
        if self.decided_here:
            yield Message("Decided here too, which comes first: {n}.", n=self.decided_here)
        if self.unusable:
            yield Message("Not used, because the scale, stimulus or rubric differs: {n}.", n=self.unusable)


@dataclass(frozen=True, slots=True)
class SittingMatches:
    """An earlier sitting, with a match for each item here. `texts` has a few decided answers for each of its items."""

    sitting: EarlierSitting
    matches: Sequence[ItemMatch]
    items: Sequence[Item]
    texts: dict[str, list[str]]
    cuts: Message | None

    def with_evidence(self, *evidence: MatchEvidence) -> list[str]:
        return [found.sheet.item.id for found in self.matches if found.evidence in evidence]

    @property
    def guessed(self) -> list[str]:
        return self.with_evidence(MatchEvidence.GUESS)

    @property
    def namesakes(self) -> list[str]:
        """The ids that an item here and an earlier one share, neither of which is matched."""
        free = {item.id for item in self.items} - {found.earlier.id for found in self.matches if found.earlier}
        return [found.sheet.item.id for found in self.matches if not found.earlier and found.sheet.item.id in free]

    def notes(self) -> Iterator[Message]:
        """Yield what the owner should know of the matching as a whole."""
        matched = {found.earlier.id for found in self.matches if found.earlier}
        yield Message("Items matched: {n} of {total}.", n=len(matched), total=len(self.matches))
        if self.guessed:
            yield _guesses(self.guessed)
        if unclear := self.with_evidence(MatchEvidence.UNCLEAR):
            yield Message("Unclear, and so not matched: {items}.", items=quoted(unclear))
        if unused := [item.id for item in self.items if item.id not in matched and self.texts[item.id]]:
            yield Message(
                "Earlier items without a match, which are kept for later sittings: {items}.", items=quoted(unused)
            )
        if self.cuts:
            yield self.cuts


def refuted(sheet: Sheet) -> bool:
    """Whether spot checks have shown that the earlier decisions on an item no longer hold."""
    return bool(sheet.carried.examples) and sheet.ready and not sheet.grades.examples_hold


def warnings(project: Project) -> Iterator[Message]:
    """Yield what is in doubt about the reuse of earlier sittings, in a prepared project."""
    if guessed := [sheet.item.id for sheet in project.included if sheet.carried.guessed]:
        yield _guesses(guessed)
    if items := [sheet.item.id for sheet in project.included if refuted(sheet)]:
        yield Message("Spot checks have refuted the earlier decisions on: {items}.", items=quoted(items))


def _guesses(items: Sequence[str]) -> Message:
    return Message(
        "Matched by a guess: {items}. Their earlier grades are suggestions until you confirm the match, "
        "or the item is done.",
        items=quoted(items),
    )


def matches(project: Project) -> list[SittingMatches]:
    """Return how each earlier sitting is matched with this one, the latest first."""
    with project.lock:
        items, own, found = bank.read_items(project.store), definitions.own_items(project), []
        for sitting in bank.read_sittings(project.store):
            theirs = [old for old in items if old.sitting.number == sitting.number]
            tied = {old.here: old for old in theirs}
            rows = [
                _match(project, sheet, own[sheet.number], tied.get(sheet.number)) for sheet in project.sheets.values()
            ]
            texts = {old.item.id: _some_texts(project, old) for old in theirs}
            found.append(SittingMatches(sitting, rows, [old.item for old in theirs], texts, _cuts(project, sitting)))
        return found


def _match(project: Project, sheet: Sheet, own: Item, old: EarlierItem | None) -> ItemMatch:
    prompt = own.stimulus or own.question
    if old is None:
        return ItemMatch(sheet, prompt)
    if not old.evidence.matched:
        return ItemMatch(sheet, prompt, old.evidence, resembles=old.item)
    identify = sheet.merged.merging.identify
    every = {identify(precedent.text) for precedent in bank.read_precedents(project.store, old.number).values()}
    counting = usable(project.store, old, sheet.item, project.settings, sheet.in_force)
    answers = {identify(precedent.text): sheet.merged.find(precedent.text) for precedent in counting}
    given = [answer for answer in answers.values() if answer]
    decided = sum(bool(sheet.verdict(answer).opinions) for answer in given)
    counts = len(given) - decided, decided, len(answers) - len(given), len(every) - len(answers)
    return ItemMatch(sheet, prompt, old.evidence, old.item, None, *counts)


def _some_texts(project: Project, old: EarlierItem) -> list[str]:
    """Return the commonest of the answers that were decided."""
    return [precedent.text for precedent in bank.read_precedents(project.store, old.number).values()][:_TEXTS_SHOWN]


def _cuts(project: Project, sitting: EarlierSitting) -> Message | None:
    if not (sitting.cuts and sitting.cuts["cuts"]):
        return None
    if definitions.gave_present_cuts(project, sitting):
        return Message("Its levels and cut scores came along.")
    if project.settings.cuts or sitting.gave_cuts:
        return None
    least, most = sitting.cuts["range"]
    return Message(
        "Its cut scores have not come along. They do if you confirm the matching while totals run from {least} to "
        "{most}, as they did then.",
        least=least,
        most=most,
    )
