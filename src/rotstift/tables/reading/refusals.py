"""The errors of a reading. They carry what was understood so far, so that the user can correct it."""

from collections.abc import Sequence

from rotstift.errors import InputError
from rotstift.tables.reading.plan import Choice, Plan, Preview
from rotstift.tables.summary import MAX_QUOTED

_HEADERS_SHOWN = 30


class ReadingError(InputError):
    """Files cannot be read by `plan`. `choices` has the likely readings, where the user has to pick one."""

    plan: Plan = Plan()
    previews: Sequence[Preview] = ()
    choices: Sequence[Choice] = ()


class ColumnsNeeded(ReadingError):
    """The user has to say which column is which, choosing from `headers`."""

    def __init__(self, template: str, /, *, headers: Sequence[str], **values: object) -> None:
        self.headers = tuple(filter(None, headers))
        shown = ", ".join(header[:MAX_QUOTED] for header in self.headers[:_HEADERS_SHOWN])
        if len(self.headers) > _HEADERS_SHOWN:
            shown += " …"
        super().__init__(template, headers=shown, **values)
