"""Who may decide, and the links that let them in."""

import secrets
from dataclasses import dataclass
from enum import StrEnum

from rotstift.errors import InputError
from rotstift.project.store import Store, fingerprint

OWNER = "owner"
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


class Raters:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, Rater]:
        rows = self._store.rows("SELECT id, name, role, link_hash IS NOT NULL FROM raters ORDER BY rowid")
        return {row[0]: Rater(row[0], row[1], Role(row[2]), bool(row[3])) for row in rows}

    def names(self) -> dict[str, str]:
        return dict(self._store.rows("SELECT id, name FROM raters"))

    def get(self, rater: str) -> Rater:
        if found := self.all().get(rater):
            return found
        raise InputError("This project has no such rater.")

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
        self._store.write("UPDATE raters SET name = ? WHERE id = ?", self._free(name, rater), rater)

    def new_link(self, rater: str) -> str:
        """Return the secret of a link that replaces the rater's last one. Only its hash is stored."""
        if self.get(rater).role is not Role.RATER:
            raise InputError("This project has no such rater.")
        secret = secrets.token_urlsafe(24)
        self._store.write("UPDATE raters SET link_hash = ? WHERE id = ?", fingerprint(secret), rater)
        return secret

    def revoke(self, rater: str) -> None:
        self._store.write("UPDATE raters SET link_hash = NULL WHERE id = ?", rater)

    def by_link(self, secret: str) -> Rater | None:
        rater = self._store.value("SELECT id FROM raters WHERE link_hash = ?", fingerprint(secret))
        return self.get(rater) if rater else None

    def _free(self, name: str, rater: str) -> str:
        name = " ".join(name.split())
        taken = {other.casefold() for key, other in self.names().items() if key != rater}
        if not 0 < len(name) <= MAX_NAME_CHARACTERS or name.casefold() in taken:
            raise InputError(
                "Each rater needs a name of their own, of at most {most} letters.", most=MAX_NAME_CHARACTERS
            )
        return name
