"""Chinese's own rules for words: the two scripts are one, and negations and particles stand apart."""

import gzip
import re
from functools import cache
from importlib.resources import files
from itertools import chain

from rotstift.language.base import Language

# ICU's dictionary has many phrases that begin or end with these, such as 不是 and 我的.
_NEGATIONS, _PRONOUNS, _PARTICLES = "不没", "我你他她", "的了"
# A number is one word, apart from its classifier. Alone, some numerals are mostly parts of other words: 一起, 百货.
_NUMBER = re.compile("([〇零一二两三四五六七八九十百千万亿]{2,}|[二两三四五六七八九]|十(?!分))")
_WHOLE_WORDS = frozenset("不过 不但 不仅 不管 不错 不同 不少 不久 不然 没有 目的 为了 除了 有的 别的 真的".split())  # noqa: SIM905


class Chinese(Language):
    """The Chinese language. `Language` says what each method is for."""

    def fold(self, word: str) -> str:
        return super().fold(word.translate(_simplified()))

    def divide(self, unspaced: str) -> list[str]:
        words: list[str] = []
        for run in filter(None, _NUMBER.split(unspaced)):
            words += [run] if _NUMBER.fullmatch(run) else chain(*map(_parts, super().divide(run)))
        return words


def _parts(word: str) -> list[str]:
    if len(word) < 2 or word in _WHOLE_WORDS:
        return [word]
    if word[0] in _NEGATIONS or (word[0] in _PRONOUNS and word[1] not in "们人国"):
        return [word[0], word[1:]]
    return [word[:-1], word[-1]] if word[-1] in _PARTICLES else [word]


@cache
def _simplified() -> dict[int, str]:
    """Return wordfreq's table of simplified characters. Its own function for them needs a further library."""
    import msgpack

    packed = files("wordfreq").joinpath("data", "_chinese_mapping.msgpack.gz").read_bytes()
    return dict(msgpack.unpackb(gzip.decompress(packed), strict_map_key=False))
