"""The kinds of item. Each is one `ItemKind` in a folder of its own, and is listed here."""

from rotstift.project.kinds.by_key import CLOSED, GAP
from rotstift.project.kinds.imitation import IMITATION
from rotstift.project.kinds.kind import ItemKind
from rotstift.project.kinds.short_answer import SHORT_ANSWER
from rotstift.records import Kind

KINDS: dict[Kind, ItemKind] = {kind.name: kind for kind in (SHORT_ANSWER, IMITATION, GAP, CLOSED)}
