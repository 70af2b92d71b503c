"""Who may decide, and the links that let them in."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from rotstift.errors import InputError
from rotstift.messages import INTERFACE_LANGUAGES, Message
from rotstift.project.storage.store import Store, fingerprint

OWNER = "owner"
# Stored in English for an owner who gave no name, and shown in each reader's language.
UNNAMED_OWNER = Message("Owner")
MAX_NAME_CHARACTERS = 100


class Role(StrEnum):
    OWNER = "owner"
    RATER = "rater"
    FILE = "file"  # stands for decisions that came from a score column or an earlier project


@dataclass(frozen=True, slots=True)
class Rater:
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
    def __init__(self, store: Store, reassigned: Callable[[], None] = lambda: None) -> None:
        """`reassigned` is called once items have lost their rater."""
        self._store, self._reassigned = store, reassigned

    def all(self) -> dict[str, Rater]:
        """Everyone on record, the removed too."""
        rows = self._store.rows("SELECT id, name, role, link_hash, link_address, removed FROM raters ORDER BY rowid")
        return {
            rater: Rater(rater, name, Role(role), bool(link), address if link else "", bool(removed))
            for rater, name, role, link, address, removed in rows
        }

    def names(self, language: str = "en") -> dict[str, str]:
        return {rater.id: rater.name_in(language) for rater in self.all().values()}

    def get(self, rater: str) -> Rater:
        """A rater who may decide, and so not a removed one."""
        found = self._on_record(rater)
        if found.removed:
            raise InputError("{name} was removed from the raters. Bring them back on the page Raters.", name=found.name)
        return found

    def add(self, name: str, role: Role = Role.RATER) -> str:
        """Return the new rater's id."""
        rater = OWNER if role is Role.OWNER else secrets.token_hex(8)
        self._store.write("INSERT INTO raters (id, name, role) VALUES (?, ?, ?)", rater, self._free(name, rater), role)
        return rater

    def for_file(self, name: str) -> str:
        name = " ".join(name.split())[:MAX_NAME_CHARACTERS]
        known = self._store.value("SELECT id FROM raters WHERE name = ? AND role = ?", name, Role.FILE)
        return known or self.add(name, Role.FILE)

    def rename(self, rater: str, name: str) -> None:
        """Change the name that stands beside all of the rater's decisions, past ones too."""
        self._store.write("UPDATE raters SET name = ? WHERE id = ?", self._free(name, rater), self._on_record(rater).id)

    def new_link(self, rater: str, address: str = "") -> str:
        """Return the secret of a link to `address` that replaces the rater's last one. Only its hash is stored."""
        secret = secrets.token_urlsafe(24)
        statement = "UPDATE raters SET link_hash = ?, link_address = ? WHERE id = ?"
        self._store.write(statement, fingerprint(secret), address, self._invited(rater))
        return secret

    def revoke(self, rater: str) -> int:
        """End the rater's link, and open their items to anyone. Return how many items those were."""
        return self._shut_out(rater, remove=False)

    def remove(self, rater: str) -> int:
        """Do as `revoke` does, and let the rater decide no more. Their name and their decisions stay on record."""
        return self._shut_out(rater, remove=True)

    def bring_back(self, rater: str) -> None:
        """Let a removed rater decide again. They have no link and no items yet."""
        self._store.write("UPDATE raters SET removed = 0 WHERE id = ?", self._on_record(rater).id)

    def by_link(self, secret: str) -> Rater | None:
        rater = self._store.value("SELECT id FROM raters WHERE link_hash = ?", fingerprint(secret))
        return self.get(rater) if rater else None

    def _on_record(self, rater: str) -> Rater:
        if found := self.all().get(rater):
            return found
        raise InputError("This project has no such rater.")

    def _invited(self, rater: str) -> str:
        if self.get(rater).role is not Role.RATER:
            raise InputError("This project has no such rater.")
        return rater

    def _shut_out(self, rater: str, *, remove: bool) -> int:
        store = self._store
        with store.lock:
            with store.transaction():
                items: int = store.value("SELECT count(*) FROM items WHERE assignee = ?", self._invited(rater))
                store.write(
                    "UPDATE raters SET link_hash = NULL, link_address = '', removed = ? WHERE id = ?", remove, rater
                )
                store.write("UPDATE items SET assignee = NULL WHERE assignee = ?", rater)
            if items:
                self._reassigned()
        return items

    def _free(self, name: str, rater: str) -> str:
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
