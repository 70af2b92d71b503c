"""A project's raters, and the links that let them in."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from rotstift.errors import InputError
from rotstift.messages import INTERFACE_LANGUAGES, Message
from rotstift.project.storage import raters as table
from rotstift.project.storage.store import Store

OWNER = "owner"
# Stored in English for an owner who gave no name, and shown in each reader's language.
UNNAMED_OWNER = Message("Owner")
MAX_NAME_CHARACTERS = 100
_ID_BYTES = 8
_SECRET_BYTES = 24


class Role(StrEnum):
    """What a rater is to the project."""

    OWNER = "owner"
    RATER = "rater"
    FILE = "file"  # stands for decisions that came from a score column or an earlier project


@dataclass(frozen=True, slots=True)
class Rater:
    """Someone, or a file, in whose name decisions are made."""

    id: str
    name: str
    role: Role
    has_link: bool
    link_address: str  # where the link leads; empty without one, and for one from an earlier format
    removed: bool

    def name_in(self, language: str) -> str:
        unnamed = self.role is Role.OWNER and self.name == UNNAMED_OWNER.text()
        return UNNAMED_OWNER.text(language) if unnamed else self.name


class Raters:
    """The raters of one project."""

    def __init__(self, store: Store, reassigned: Callable[[], None] = lambda: None) -> None:
        """Work on the store's raters. `reassigned` is called once items have lost their rater."""
        self._store, self._reassigned = store, reassigned

    def all(self) -> dict[str, Rater]:
        """Return everyone on record, the removed too, by their ids."""
        return {
            rater: Rater(rater, name, Role(role), bool(link), address if link else "", bool(removed))
            for rater, name, role, link, address, removed in table.read(self._store)
        }

    def names(self, language: str = "en") -> dict[str, str]:
        """Return everyone's name by their id."""
        return {rater.id: rater.name_in(language) for rater in self.all().values()}

    def get(self, rater: str) -> Rater:
        """Return a rater who may decide, and refuse a removed one."""
        found = self._on_record(rater)
        if found.removed:
            raise InputError("{name} was removed from the raters. Bring them back on the page Raters.", name=found.name)
        return found

    def add(self, name: str, role: Role = Role.RATER) -> str:
        """Add a rater, and return their id."""
        rater = OWNER if role is Role.OWNER else secrets.token_hex(_ID_BYTES)
        table.add(self._store, rater, self._unused_name(name, rater), role)
        return rater

    def for_file(self, name: str) -> str:
        """Return the id of the rater who stands for the file of this name, and add one if need be."""
        name = " ".join(name.split())[:MAX_NAME_CHARACTERS]
        known = (rater.id for rater in self.all().values() if rater.name == name and rater.role is Role.FILE)
        return next(known, None) or self.add(name, Role.FILE)

    def rename(self, rater: str, name: str) -> None:
        """Change the name that stands beside all of the rater's decisions, past ones too."""
        name = self._unused_name(name, rater)
        table.rename(self._store, self._on_record(rater).id, name)

    def new_link(self, rater: str, address: str = "") -> str:
        """Return the secret of a link to `address` that replaces the rater's last one. Only its hash is stored."""
        secret = secrets.token_urlsafe(_SECRET_BYTES)
        table.set_link(self._store, self._invited(rater), secret, address)
        return secret

    def revoke(self, rater: str) -> int:
        """End the rater's link, and open their items to anyone. Return how many items those were."""
        return self._shut_out(rater, remove=False)

    def remove(self, rater: str) -> int:
        """Do as `revoke` does, and let the rater decide no more. Their name and their decisions stay on record."""
        return self._shut_out(rater, remove=True)

    def bring_back(self, rater: str) -> None:
        """Let a removed rater decide again. They have no link and no items yet."""
        table.set_removed(self._store, self._on_record(rater).id, False)

    def by_link(self, secret: str) -> Rater | None:
        rater = table.with_link(self._store, secret)
        return self.get(rater) if rater else None

    def _on_record(self, rater: str) -> Rater:
        if found := self.all().get(rater):
            return found
        raise InputError("This project has no such rater.")

    def _invited(self, rater: str) -> str:
        """Return the id, unless it is the owner's or a file's, who have no links."""
        if self.get(rater).role is not Role.RATER:
            raise InputError("This project has no such rater.")
        return rater

    def _shut_out(self, rater: str, *, remove: bool) -> int:
        store = self._store
        with store.lock:
            with store.transaction():
                table.end_link(store, self._invited(rater))
                table.set_removed(store, rater, remove)
                items = table.release_items(store, rater)
            if items:
                self._reassigned()
        return items

    def _unused_name(self, name: str, rater: str) -> str:
        """Return the name with single spaces, unless another rater has it or its length is wrong."""
        name = " ".join(name.split())
        taken = {
            other.name_in(language).casefold(): other
            for other in self.all().values()
            for language in INTERFACE_LANGUAGES
            if other.id != rater
        }
        namesake = taken.get(name.casefold())
        if namesake and namesake.removed:
            raise InputError("A removed rater is called {name}. Bring them back, or choose another name.", name=name)
        if namesake or not 0 < len(name) <= MAX_NAME_CHARACTERS:
            raise InputError(
                "Each rater needs a name of their own, of at most {most} letters.", most=MAX_NAME_CHARACTERS
            )
        return name
