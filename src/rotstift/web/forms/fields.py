"""A stored value as a field of a form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from rotstift.messages import Localised, Message

CHECKBOX = {"on": Message("ticked"), "": Message("not ticked")}


@dataclass(frozen=True, slots=True)
class Field:
    """A stored value as its form shows it. `choices` has the words for the values of a list or a checkbox."""

    label: Localised
    text: str
    choices: Mapping[str, Localised | str] = field(default_factory=dict)

    @classmethod
    def checkbox(cls, label: Localised, ticked: bool) -> Self:
        return cls(label, "on" if ticked else "", CHECKBOX)

    def words(self, text: str) -> Localised | str:
        """Return one of the field's values as the user reads it."""
        return self.choices.get(text, text) or Message("(empty)")
