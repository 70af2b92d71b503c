"""Reading from an earlier project what may travel to a later one: items and people's decisions, but no learner."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rotstift.errors import InputError
from rotstift.language.text import answer_key, words
from rotstift.project.bank import definitions
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.raters import Role
from rotstift.project.sending.cuts import total_range
from rotstift.project.storage import bank
from rotstift.project.storage.bank import EarlierSitting, Precedent
from rotstift.project.storage.store import fingerprint
from rotstift.records import Item, Person

# A shorter name or id occurs in texts by chance.
_SHORTEST_NAME = 3
_SHORTEST_ID = 5


@dataclass(frozen=True, slots=True)
class OfferedItem:
    """An earlier item. `answers` counts what was written for it; that is evidence for matching, and is not stored."""

    item: Item
    imported: Item
    precedents: Sequence[Precedent]
    answers: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Offer:
    """What an earlier sitting has to hand on. `older` is the part of its own bank that it made no use of."""

    file: str
    sitting: EarlierSitting
    items: Sequence[OfferedItem]
    older: Sequence["Offer"] = ()


def read_offer(path: str | Path) -> Offer:
    """Read an earlier project, which stays as it is."""
    file = Path(path).name
    with Project(path, shared=True, upgrade=False) as earlier:
        if earlier.settings.package_for:
            raise InputError("{file} is a rater's package. Choose the project that it was merged into.", file=file)
        for sheet in earlier.included:
            if sheet.carried.examples:  # only its method knows whether they held
                earlier.prepare_sheet(sheet)
        imported, own = bank.read_imported(earlier.store), definitions.own_items(earlier)
        items = [
            OfferedItem(
                _as_graded(sheet, own[sheet.number] if _unproven(sheet) else sheet.item),
                imported[sheet.number],
                _precedents(earlier, sheet) if sheet.item.included else [],  # it may ask for a name
                answer_counts(sheet),
            )
            for sheet in earlier.sheets.values()
        ]
        return Offer(file, _sitting(earlier), items, list(_unused(earlier, file)))


def answer_counts(sheet: Sheet) -> dict[str, int]:
    return {answer.text: len(answer.rows) for answer in sheet.answers}


def _sitting(earlier: Project) -> EarlierSitting:
    settings = earlier.settings
    time = max((made.time for sheet in earlier.included for made in sheet.log), default="")
    cuts = {
        "levels": settings.levels,
        "cuts": settings.cuts,
        "parts": list(map(asdict, settings.parts)),
        "range": total_range(earlier.included, settings),
    }
    origin = settings.origin or fingerprint(settings.title, time)  # a copy with pseudonyms has none
    return EarlierSitting(origin, settings.title, time, settings.rubric_text, cuts)


def _as_graded(sheet: Sheet, item: Item) -> Item:
    """Return the item with the scale and the spelling rule under which its grades were given."""
    return replace(item, scale=sheet.item.scale, exact_spelling=sheet.exact_spelling)


def _unproven(sheet: Sheet) -> bool:
    """Whether the item was matched by a guess that neither the owner nor finished grading has borne out."""
    return sheet.carried.guessed and not (sheet.ready and sheet.status.done and sheet.grades.examples_hold)


def _precedents(earlier: Project, sheet: Sheet) -> list[Precedent]:
    """Return the item's own decisions, and those that it inherited on answers that nobody has looked at since."""
    inherited = []
    if sheet.carried.examples and sheet.grades.examples_hold and not _unproven(sheet):
        looked_at = {index for index, verdict in sheet.verdicts.items() if verdict.standing or verdict.withheld}
        for precedent in sheet.carried.precedents:
            answer = sheet.merged.find(precedent.text)
            if answer is None or answer.index not in looked_at:
                inherited.append(precedent)
    # A file's name may be a learner's.
    names = {rater.id: rater.name for rater in earlier.raters.all().values() if rater.role is not Role.FILE}
    commonest_first = sorted(sheet.decided, key=lambda answer: -len(answer.rows))
    return [*(found for answer in commonest_first for found in _decided(earlier, sheet, answer, names)), *inherited]


def _decided(earlier: Project, sheet: Sheet, answer: Answer, names: Mapping[str, str]) -> Iterator[Precedent]:
    """Yield an answer's decision for each spelling that its rater saw, unless it is in doubt or names a learner."""
    verdict = sheet.verdict(answer)
    made = verdict.standing
    if answer.spoken:  # its grade is for a recording, not for whatever has the same transcript
        return
    if made is None or made.grade is None or verdict.disputed or verdict.outdated:
        return
    writers = [earlier.people[row.person] for row in answer.rows]
    task = " ".join([sheet.kind.prompt(sheet.item), *sheet.item.references])
    if all(_names(answer.text, writer) - _names(task, writer) for writer in writers):
        return
    comment = "" if made.comment and any(_names(made.comment, writer) for writer in writers) else made.comment
    unseen, title = sheet.unseen(answer), earlier.settings.title
    for spelling in reversed(answer.spellings):
        if spelling not in unseen:
            yield Precedent(spelling.text, made.grade, comment, made.guide, made.time, title, names.get(made.rater, ""))


def _names(text: str, learner: Person) -> set[str]:
    """Return the learner's names and ids that occur in a text."""

    def spaced(wording: str) -> str:
        return f" {' '.join(words(answer_key(wording)))} "

    # Not the small words within a name, such as "von".
    parts = (part for part in learner.name.split() if not part.islower() or learner.name.islower())
    names = [learner.name, *(part for part in parts if len(part) >= _SHORTEST_NAME)]
    ids = [known for known in (learner.id, *learner.details.values()) if len(known) >= _SHORTEST_ID]
    written = spaced(text)
    return {known for known in (*names, *ids) if known and spaced(known) in written}


def _unused(earlier: Project, file: str) -> Iterator[Offer]:
    """Yield the sittings in the project's own bank, each with the decided items that were not asked there."""
    used = {old.number for sheet in earlier.included if not _unproven(sheet) for old in sheet.carried.matches}
    unused = [old for old in bank.read_items(earlier.store) if old.number not in used]
    for sitting in bank.read_sittings(earlier.store):
        items = [
            OfferedItem(old.item, old.imported, precedents, Counter(precedent.text for precedent in precedents))
            for old in unused
            if old.sitting.number == sitting.number
            and (precedents := list(bank.read_precedents(earlier.store, old.number).values()))
        ]
        if items:
            yield Offer(file, sitting._replace(cuts=None, gave_cuts=False), items)
