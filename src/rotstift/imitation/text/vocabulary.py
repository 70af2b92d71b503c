"""What can be said about a word without its sentence: whether it exists, its lemmas, its class."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import product

from rotstift.language.lexicon import is_word, lemmas, zipf
from rotstift.language.profile import ListedWord, Profile, WordClass
from rotstift.language.spelling import sound

# The dictionary also holds names and rarities. A learner who types one has most likely misspelt another word.
_COMMON_ZIPF = 3.7
_COMMON_LEMMA_ZIPF = 4.0
_SHORTEST_PART = 4
_LONGEST_COMPOUND = 40

VERBS = frozenset({WordClass.VERB, WordClass.AUXILIARY, WordClass.MODAL})
CONTENT = frozenset({WordClass.NOUN, WordClass.VERB, WordClass.MODIFIER})
# The small words that open a noun phrase.
FRAME = frozenset({WordClass.PREPOSITION, WordClass.DETERMINER})
STRUCTURAL = frozenset(WordClass) - CONTENT - {WordClass.ADVERB}


class Standing(IntEnum):
    UNKNOWN = 0
    RARE = 1
    COMMON = 2


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """`classes` lists the likeliest first. Two forms of one word share one of their `families`."""

    key: str
    sound: str
    standing: Standing
    classes: tuple[WordClass, ...]
    families: frozenset[str]
    listed: tuple[ListedWord, ...]

    @property
    def names(self) -> frozenset[str]:
        return self.families | {self.key}

    def cells(self, word_class: WordClass, profile: Profile) -> frozenset[str]:
        """The places in a paradigm that the word fits."""
        if word_class in VERBS and not self.listed:
            return profile.verb_cells(self.key)
        wanted = VERBS if word_class in VERBS else {WordClass.DETERMINER, word_class}
        return frozenset().union(*(reading.cells for reading in self.listed if reading.word_class in wanted))


@lru_cache(maxsize=1 << 16)
def look_up(key: str, profile: Profile) -> Entry:
    if listed := profile.listed.get(key):
        classes = tuple(dict.fromkeys(reading.word_class for reading in listed))
        families = {f"{reading.word_class}:{reading.family}" for reading in listed}
        # The dictionary lumps pronouns together, and takes `seine` for a form of the verb `sein`.
        for lemma in lemmas(key, profile.code)[:1]:
            is_verb = any(reading.word_class in VERBS for reading in profile.listed.get(lemma, ()))
            if classes[0] in VERBS or (key.startswith(lemma) and not is_verb and classes[0] is not WordClass.PRONOUN):
                families.add(lemma)
        if classes[0] is WordClass.ADVERB and any(lemma[0].isupper() for lemma in lemmas(key, profile.code)):
            classes = (*classes, WordClass.NOUN) if profile.capitalised_nouns else classes
        return Entry(key, sound(key, profile), Standing.COMMON, classes, frozenset(families), listed)
    found = lemmas(key, profile.code)
    bare = key.removeprefix(profile.participle_prefix)
    # The dictionary files some participles under a noun or under themselves: `gefahren`.
    if key in found and bare != key and bare.endswith(profile.infinitives) and bare in lemmas(bare, profile.code):
        found = (bare, *found)
    classes = tuple(dict.fromkeys(_open_class(key, lemma, profile) for lemma in found)) or (WordClass.MODIFIER,)
    families = {key, *(lemma.lower() for lemma in found)}
    return Entry(key, sound(key, profile), _standing(key, found, profile.code), classes, frozenset(families), ())


def _open_class(key: str, lemma: str, profile: Profile) -> WordClass:
    if profile.capitalised_nouns and lemma[0].isupper():
        return WordClass.NOUN
    # `oben` only looks like an infinitive: its stem takes no ending.
    forms = {lemma[:-cut] + ending for cut in (1, 2) for ending in profile.endings} - {lemma}
    is_verb = lemma.endswith(profile.infinitives) and (
        key != lemma
        or any(lemma in lemmas(form, profile.code) for form in sorted(forms, key=lambda form: (len(form), form)))
    )
    return WordClass.VERB if is_verb else WordClass.MODIFIER


def _standing(key: str, found: tuple[str, ...], language: str) -> Standing:
    if not key[0].isalpha():
        return Standing.COMMON
    if not found:
        return Standing.UNKNOWN
    frequency = zipf(key, language)
    if language != "en" and zipf(key, "en") > frequency + 0.7:
        return Standing.RARE
    common = frequency >= _COMMON_ZIPF or (
        frequency > 0 and any(zipf(lemma, language) >= _COMMON_LEMMA_ZIPF for lemma in found)
    )
    return Standing.COMMON if common else Standing.RARE


@lru_cache(maxsize=1 << 14)
def unless_obscure_noun(entry: Entry, profile: Profile) -> Entry:
    """The entry, or an unknown word if it is only a noun that next to nobody uses: `magi`, the plural of Magus."""
    if entry.classes != (WordClass.NOUN,) or any(zipf(name, profile.code) for name in entry.names):
        return entry
    return entry if compound_head(entry.key, profile) else replace(entry, standing=Standing.UNKNOWN)


@lru_cache(maxsize=1 << 14)
def are_opposites(first: Entry, second: Entry, profile: Profile) -> bool:
    return not profile.opposites.isdisjoint(map(frozenset, product(first.names, second.names)))


@lru_cache(maxsize=1 << 14)
def compound_head(key: str, profile: Profile) -> Entry | None:
    """The last part of a word that the dictionary lacks, if it is made of two that it has."""
    if not profile.capitalised_nouns or len(key) > _LONGEST_COMPOUND:
        return None
    for cut in range(_SHORTEST_PART, len(key) - _SHORTEST_PART + 1):
        first, last = key[:cut], key[cut:]
        if _is_part(last, profile) and (_is_part(first, profile) or _is_part(first.removesuffix("s"), profile)):
            return look_up(last, profile)
    return None


def _is_part(word: str, profile: Profile) -> bool:
    """A short part must be common, since almost any few letters are in the dictionary."""
    return (len(word) > _SHORTEST_PART + 1 or zipf(word, profile.code) > 0) and is_word(word, profile.code)
