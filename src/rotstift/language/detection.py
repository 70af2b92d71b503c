"""Finding the language of texts, from how common their words are (wordfreq) and from their letters (py3langid).

Words tell more about a short text, and their index opens at once. Letters know more languages, but their model takes
most of a second to load, so it is asked only where the words leave a doubt.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from itertools import islice
from typing import Any

from rotstift.language.codes import code_if_known
from rotstift.language.languages import codes_with_grammar, get_language
from rotstift.language.lexicon import COMMON_ZIPF, common_in, frequency_list_code, has_frequency_list, zipf
from rotstift.language.text import normalise, words

_MOST_TEXTS, _MOST_CHARACTERS, _MOST_WORDS = 300, 500, 200
# What a word counts for in a language in which it is not common.
_RARE_ZIPF = COMMON_ZIPF - 1.5
# Leads are powers of ten: by 3, the words are a thousand times likelier in one language than in the other.
_CLEAR_LEAD, _SLIGHT_LEAD = 3.0, 1.5
# A long text in two languages gives one of them a large lead, but a small one for each word.
_LEAD_PER_WORD = 0.25
# The least lead of one expected language over the others.
_LEAD_AMONG_EXPECTED = 1.0
# So few words may all be names or typos.
_FEW_WORDS = 3
# Shares of the words or texts.
_MOST, _NEARLY_ALL = 0.6, 0.85
# Probabilities from the model of letters.
_LIKELY, _SURE = 0.5, 0.9


class TextSample:
    """Some texts, and what they say about their language. Of many words the commonest count, so typos weigh little."""

    def __init__(self, texts: Iterable[str]) -> None:
        distinct = islice(filter(None, dict.fromkeys(texts)), _MOST_TEXTS)
        self.texts = [normalise(text[:_MOST_CHARACTERS]) for text in distinct]
        counts = Counter(word for text in self.texts for word in words(text.lower()) if word[0].isalpha())
        self._words = [word for word, _ in counts.most_common(_MOST_WORDS)]
        self._points: Counter[str] = Counter()
        for word in self._words:
            self._points.update({code: common - _RARE_ZIPF for code, common in common_in(word).items()})

    @cached_property
    def plain_language(self) -> str | None:
        """The language, if it has a grammar and the words alone leave no doubt. This loads no model."""
        leader = self._leader
        return leader if leader in codes_with_grammar() and self._listed_share(leader) >= _NEARLY_ALL else None

    @cached_property
    def language(self) -> str | None:
        """The language; None where it is unclear."""
        return self.plain_language or (self._by_words_and_letters() if self._words else None)

    def fits(self, code: str) -> bool:
        """Tell whether the texts could well be in a language: it knows most words, and no other does much better."""
        return self._lag(code) < _SLIGHT_LEAD and self._known_share(code) >= _MOST

    def rules_out(self, code: str) -> bool:
        """Tell whether another language suits the words far better, or there are several and it knows few of them."""
        return self._lag(code) >= _CLEAR_LEAD or (len(self._words) > _FEW_WORDS and self._known_share(code) < 1 - _MOST)

    def best_among(self, codes: Collection[str]) -> str | None:
        """Return the language among these whose dictionary suits the words best, unless they seem to be in none."""
        best = _ahead_by(_LEAD_AMONG_EXPECTED, {code: self._dictionary_points(code) for code in codes})
        if not best:
            return None
        # A rare word is missing from the index of common ones, but not from its language's dictionary.
        leader_lists_all = any(self._listed_share(code) == 1 for code, _ in self._points.most_common(1))
        return best if self.fits(best) or (self._known_share(best) == 1 and not leader_lists_all) else None

    def likeliest(self) -> str | None:
        """Return the likeliest language of a sentence that is too short for `language`, if it knows each word."""
        if len(self._words) < _FEW_WORDS - 1:
            return None
        by_words = code_if_known(_ahead_by(_SLIGHT_LEAD, self._points)) if len(self._words) >= _FEW_WORDS else ""
        code = by_words or code_if_known(_letter_model().classify(" ".join(self.texts))[0])
        return code if code and self.fits(code) and self._known_share(code) == 1 else None

    @cached_property
    def _leader(self) -> str:
        """The frequency list that is clearly ahead of all others, or nothing."""
        return _ahead_by(max(_CLEAR_LEAD, _LEAD_PER_WORD * len(self._words)), self._points)

    def _lag(self, code: str) -> float:
        """Return how far a language is behind the one that suits the words best."""
        return max(self._points.values(), default=0) - self._points[frequency_list_code(code)]

    def _dictionary_points(self, code: str) -> float:
        language = get_language(code)
        return sum(language.zipf(word) or (_RARE_ZIPF if language.is_word(word) else 0) for word in self._words)

    def _listed_share(self, code: str) -> float:
        return sum(zipf(word, code) > 0 for word in self._words) / len(self._words)

    def _known_share(self, code: str) -> float:
        known = [zipf(word, code) > 0 or get_language(code).is_word(word) for word in self._words]
        return sum(known) / len(known) if known else 1.0

    def _by_words_and_letters(self) -> str | None:
        label, chance = _letter_model().classify(" ".join(self.texts))
        code = code_if_known(label)
        if not code:
            return None
        if frequency_list_code(code) == self._leader:
            return code
        if not has_frequency_list(code):
            # Its words look like a neighbour's at best: Afrikaans like Dutch.
            foreign = not self._leader or self._listed_share(self._leader) < _NEARLY_ALL
            return code if foreign and chance >= _SURE else None
        if len(self._words) * _LEAD_PER_WORD > _CLEAR_LEAD and self._mixed():
            return None
        return code if self._lag(code) == 0 and chance >= _LIKELY else None

    def _mixed(self) -> bool:
        """Tell whether a good part of the texts are plainly in one language, and a good part in another."""
        votes = Counter(filter(None, (TextSample([text])._leader for text in self.texts)))
        return max(votes.values(), default=0) < _MOST * votes.total()


def _ahead_by(lead: float, points: Mapping[str, float]) -> str:
    """Return the language that has this many more points than any other, or "" if none has."""
    best = max(points, key=points.__getitem__, default="")
    second = max((value for code, value in points.items() if code != best), default=0)
    return best if points.get(best, 0) - second >= lead else ""


def find_language(texts: Iterable[str]) -> str | None:
    """Return the code of the language that the texts are in; None where that is unclear."""
    return TextSample(texts).language


@cache
def _letter_model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
