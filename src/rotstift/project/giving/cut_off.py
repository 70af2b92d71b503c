"""The mark by which the scorer knows that the time limit ended a response. It is never shown as typed."""

import re
from typing import NamedTuple

# As in the paper's data. The rubrics ignore it, and judge a word before it as unfinished.
CUT_OFF_MARK = ";timeout"
_TYPED_MARK = re.compile(f"{CUT_OFF_MARK[0]}(?={CUT_OFF_MARK[1:]})", re.IGNORECASE)


class Typed(NamedTuple):
    """What a learner typed, and whether the time limit stopped them."""

    text: str
    cut_off: bool

    @classmethod
    def of(cls, response: str) -> "Typed":
        return cls(response.removesuffix(CUT_OFF_MARK), response.endswith(CUT_OFF_MARK))

    @property
    def response(self) -> str:
        """The text as it is stored and scored. A mark that the learner typed gets a space, and so stays their text."""
        if not self.text.strip():
            return ""
        return _TYPED_MARK.sub(r"\g<0> ", self.text) + (CUT_OFF_MARK if self.cut_off else "")
