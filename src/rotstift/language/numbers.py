"""The ways to say a number that is written in digits, from the Unicode CLDR's rules as ICU has them."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

from rotstift.language.spelling import without_accents

if TYPE_CHECKING:
    from icu4py.messageformat import MessageFormat

_GENDERS = ("", "-masculine", "-feminine", "-neuter")
# Where a language lacks one of these sets of rules, ICU takes its plain one.
_RULES = ("numbering", "numbering-year", *(kind + gender for kind in ("cardinal", "ordinal") for gender in _GENDERS))
_WHOLE = re.compile(r"(\d{1,15})([^\W\d]{0,4})")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{3}){1,4}")
_DECIMAL = re.compile(r"(\d{1,9})[.,](\d{1,6})")
_TIME = re.compile(r"([01]?\d|2[0-4])[:.h]([0-5]\d)")
_NOT_A_LETTER = re.compile(r"[\s\u00ad\u200b,'’-]")
_HOURS, _MINUTES = 12, 60
# Of these, all other numbers are made. One is left out, since it is often an article.
_BASIC_NUMBERS = (0, *range(2, 101), *range(200, 1001, 100))
_REMEMBERED = 1 << 12


def run_together(words: str) -> str:
    """Write words as they are compared with a number's names: small, and without spaces, hyphens and accents."""
    return without_accents(_NOT_A_LETTER.sub("", words.casefold()))


class NumberNames:
    """Says numbers in one language. `data` holds the settings of its folder."""

    def __init__(self, code: str, data: Mapping[str, Any]) -> None:
        self._code = code
        self._rules = (*_RULES, *data.get("number_rules", "").split())
        self._variants = [(re.compile(pattern), other) for pattern, other in data.get("number_variants", ())]
        self._times: Mapping[str, str] = {"any": "{hour} {minute}", **data.get("times", {})}
        self.names = lru_cache(_REMEMBERED)(self._names)
        self._said = lru_cache(_REMEMBERED)(self._say)

    def is_number(self, key: str) -> bool:
        """Tell whether a word is a number, in digits or as one of the words that numbers are made of."""
        return key[0].isdigit() or run_together(key) in self._basic_words

    @cached_property
    def _basic_words(self) -> set[str]:
        return {name for number in _BASIC_NUMBERS for name in self._said(number)}

    def _names(self, digits: str) -> frozenset[str]:
        """Return each way to say `25`, `3rd`, `1,500`, `2.5` or `11:30`, `run_together`."""
        names: set[str] = set()
        if whole := _WHOLE.fullmatch(digits):
            # Only an ordinal's ending goes unsaid, and not a unit as in 5kg.
            said = self._said(int(whole[1]))
            names |= {name for name in said if name.endswith(run_together(whole[2])[-1:])}
            names |= {name + whole[2] for name in said}
        if _GROUPED.fullmatch(digits):
            names |= self._said(int(re.sub("[.,]", "", digits)))
        if decimal := _DECIMAL.fullmatch(digits):
            names |= self._said(float(f"{decimal[1]}.{decimal[2]}"))
        if time := _TIME.fullmatch(digits):
            names.update(self._times_of_day(int(time[1]), int(time[2])))
        return frozenset(names)

    def _times_of_day(self, hour: int, minute: int) -> Iterator[str]:
        templates = [*self._times["any"].split(","), *self._times.get(f"{minute:02}", "").split(",")]
        for template, said_hour in product(filter(None, templates), {hour, hour % _HOURS or _HOURS}):
            numbers = {"hour": said_hour, "minute": minute, "next": said_hour % _HOURS + 1, "left": _MINUTES - minute}
            parts = [
                {*self._said(numbers[part]), str(numbers[part])} if part in numbers else {run_together(part)}
                for part in re.split("[{}]", template)
            ]
            yield from (name for name in map("".join, product(*parts)) if not name.isdigit())

    def _say(self, number: float) -> frozenset[str]:
        names = {run_together(rule.format({"n": number})) for rule in self._formats}
        for pattern, other in self._variants:
            names |= {pattern.sub(other, name) for name in names}
        return frozenset(names)

    @cached_property
    def _formats(self) -> "list[MessageFormat]":
        from icu4py.messageformat import MessageFormat

        return [MessageFormat(f"{{n,spellout,%spellout-{rules}}}", self._code) for rules in self._rules]
