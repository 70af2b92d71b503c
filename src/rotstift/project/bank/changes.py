"""Taking earlier sittings into a project, saying which item is which, and taking that back."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rotstift.errors import InputError
from rotstift.project.bank import definitions
from rotstift.project.bank.earlier import Offer, answer_counts, read_offer
from rotstift.project.bank.matching import KnownItem, propose
from rotstift.project.project import Project
from rotstift.project.storage import bank
from rotstift.project.storage.bank import EarlierSitting, MatchEvidence
from rotstift.project.storage.caches import withdraw_vectors

_DATE_CHARACTERS = 10


def reuse(project: Project, *paths: str | Path) -> list[EarlierSitting]:
    """Take in earlier projects, all or none, match their items with this one's, and return their sittings.

    Taking one in again brings its newer decisions, and leaves the matching as it is.
    """
    offers = sorted(map(read_offer, paths), key=lambda offer: offer.sitting.time, reverse=True)
    with _changing(project):
        for offer in offers:
            if offer.sitting.origin == project.settings.origin:
                raise InputError("{file} is this project, or a copy of it. Choose an earlier one.", file=offer.file)
        numbers = {offer.sitting.origin: _take_in(project, offer, via=None) for offer in offers[::-1]}
        for offer in offers:
            for older in offer.older:
                known = {project.settings.origin, *(sitting.origin for sitting in bank.read_sittings(project.store))}
                if older.sitting.origin not in known:
                    _take_in(project, older, via=numbers[offer.sitting.origin])
    return [sitting for sitting in bank.read_sittings(project.store) if sitting.number in numbers.values()]


def match(project: Project, sitting: EarlierSitting, items: Mapping[str, str | None]) -> None:
    """Say, by their ids, which of the sitting's items each of these is; None for none. That confirms a guess too."""
    with _changing(project):
        numbers = {sheet.item.id: sheet.number for sheet in project.sheets.values()}
        theirs = {old.item.id: old for old in bank.read_items(project.store) if old.sitting.number == sitting.number}
        for item, earlier in items.items():
            if item not in numbers:
                raise InputError("This project has no item “{item}”.", item=item)
            if earlier is not None and earlier not in theirs:
                raise InputError("“{sitting}” has no item “{item}”.", sitting=sitting.title, item=earlier)
        if twice := [name for name, count in Counter(items.values()).items() if name is not None and count > 1]:
            raise InputError(
                "Item {item} of “{sitting}” is chosen twice. It can be only one item here.",
                item=twice[0],
                sitting=sitting.title,
            )
        named = {numbers[item] for item in items}
        for old in theirs.values():
            if old.here in named:
                bank.tie(project.store, old.number, None, MatchEvidence.NONE)
        for item, earlier in items.items():
            if earlier is not None:
                bank.tie(project.store, theirs[earlier].number, numbers[item], MatchEvidence.CHOSEN)


def take_back(project: Project, sitting: EarlierSitting) -> None:
    """Remove an earlier sitting with all that came from it. What people have decided or edited here stays."""
    with _changing(project):
        for stored in bank.read_sittings(project.store):
            if stored.number == sitting.number:
                definitions.return_cuts(project, stored)
                bank.delete_sitting(project.store, stored.number)


@contextmanager
def _changing(project: Project) -> Iterator[None]:
    """Make the block's changes to the bank, and those that follow for items and cuts, all or none."""

    def ties() -> set[tuple[int | None, int, MatchEvidence]]:
        return {(old.here, old.number, old.evidence) for old in bank.read_items(project.store) if old.evidence.matched}

    with project.lock:
        try:
            with project.store.transaction():
                before, fitted = ties(), definitions.fitting(project)
                yield
                after = ties()
                definitions.fill_in(project, {here for here, _, _ in before ^ after if here is not None})
                # The cache holds the texts of the earlier answers too.
                for here in {here for here, _, _ in before - after if here is not None}:
                    withdraw_vectors(project.store, here)
                definitions.bring_cuts(project, fitted)
        except BaseException:
            project.reload(responses=False)
            raise


def _take_in(project: Project, offer: Offer, via: int | None) -> int:
    """Store an offer in place of an earlier state of it, and return the number of its sitting."""
    store, sittings = project.store, bank.read_sittings(project.store)
    known = next((sitting for sitting in sittings if sitting.origin == offer.sitting.origin), None)
    ties = {old.item.id: (old.here, old.evidence) for old in bank.read_items(store) if old.sitting == known}
    if known:
        bank.delete_sitting(store, known.number)
    if known is None or known.via is not None:
        ties = _proposed(project, offer, only_unmatched=via is not None)
    title = _own_title(offer.sitting, [project.settings.title, *(other.title for other in sittings if other != known)])
    number = bank.add_sitting(
        store, offer.sitting._replace(title=title, via=via, gave_cuts=bool(known and known.gave_cuts))
    )
    for offered in offer.items:
        precedents = (
            old._replace(sitting=title) if old.sitting == offer.sitting.title else old for old in offered.precedents
        )
        earlier = bank.add_item(store, number, offered.item, offered.imported, precedents)
        bank.tie(store, earlier, *ties.get(offered.item.id, (None, MatchEvidence.NONE)))
    return number


def _own_title(sitting: EarlierSitting, taken: Sequence[str]) -> str:
    """Return a title that no other sitting has. Platforms give each term's export the same name."""
    dated = f"{sitting.title}, {sitting.time[:_DATE_CHARACTERS]}".removesuffix(", ")
    titles = [sitting.title, dated, *(f"{dated} #{number}" for number in range(2, len(taken) + 3))]
    return next(title for title in titles if title not in taken)


def _proposed(project: Project, offer: Offer, *, only_unmatched: bool) -> dict[str, tuple[int | None, MatchEvidence]]:
    """Return, by an offered item's id, the number of the item here that it is or resembles, and the evidence."""
    matched = {old.here for old in bank.read_items(project.store) if only_unmatched and old.evidence.matched}
    sheets = [sheet for sheet in project.sheets.values() if sheet.number not in matched]
    # What another sitting has filled in may rest on a guess, and so is no evidence.
    own = definitions.own_items(project)
    found = propose(
        [KnownItem([own[sheet.number]], answer_counts(sheet)) for sheet in sheets],
        [KnownItem([offered.item, offered.imported], offered.answers) for offered in offer.items],
    )
    return {offer.items[at].item.id: (sheets[here].number, evidence) for at, (here, evidence) in found.items()}
