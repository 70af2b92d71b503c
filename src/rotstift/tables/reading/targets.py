"""The columns that mark an imitation item's target structure."""

from collections.abc import Mapping

from rotstift.errors import InputError
from rotstift.tables.reading.roles import TARGET_ROLES
from rotstift.tables.summary import MAX_QUOTED

_YES = ("yes", "y", "true", "1", "1.0", "g", "grammatical", "ja", "j", "wahr", "grammatisch")
_NO = ("no", "n", "false", "0", "0.0", "u", "ug", "*", "ungrammatical", "nein", "falsch", "ungrammatisch")


def target_fields(cells: Mapping[str, str]) -> dict[str, str | bool]:
    """Return the fields of `Item` that these filled cells give. Without a span, the others mean something else."""
    if "span" not in cells:
        return {}
    fields: dict[str, str | bool] = {role: cells[role] for role in TARGET_ROLES if role in cells}
    if answer := cells.get("grammatical"):
        if answer.lower() not in (*_YES, *_NO):
            raise InputError(
                "“{text}” does not say whether the stimulus is grammatical. Write yes or no.", text=answer[:MAX_QUOTED]
            )
        fields["grammatical"] = answer.lower() in _YES
    return fields
