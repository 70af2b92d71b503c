"""Rotstift's own exports, read again."""

from rotstift.records import Item
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.platforms.proposal import Proposal, by_position, proposal
from rotstift.tables.reading.own_columns import is_personal
from rotstift.tables.reading.roles import LEARNER_ROLES
from rotstift.tables.reading.table import UNSHOWN, Table
from rotstift.tables.reading.wide_export import our_wide_columns
from rotstift.tables.writing.headers import is_derived


def propose_wide(table: Table) -> Proposal:
    """Propose the wide export. An empty source, or failing that an empty score, tells an unasked item from a blank."""
    table = table.unmasked()
    roles = by_position({role: at for role, at in table.roles().items() if role in (*LEARNER_ROLES, "occasion")})
    of, asked, texts = {}, {}, {}
    for name, response, score, source in our_wide_columns(table.headers):
        roles[response], asked[response] = "response", Item(name)
        if score is not None:
            roles[score], of[score] = "score", response
        if (sign := score if source is None else source) is not None:
            texts[response] = [row[response] if row[response] or row[sign] else UNSHOWN for row in table.rows]
    after_items = range(
        max(at for at, header in enumerate(table.headers) if header.endswith("]")) + 1, len(table.headers)
    )
    own = (at for at in after_items if table.headers[at] and not is_personal(table.headers[at], table.cells(at)))
    roles = {at: "own_person" for at in own if not is_derived(table.headers[at])} | roles
    return proposal(table.with_cells(texts), roles, of=of, asked=asked, items="header")


def refuse_totals(table: Table) -> Proposal:
    raise NoAnswers("{file} holds totals but no answers. Use the long or the wide export instead.", file=table.file)
