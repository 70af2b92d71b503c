"""The `Language` class, whose rules are the neutral ones that suit any language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Self

import regex

from rotstift.language import lexicon, text
from rotstift.language.entries import VERBS, CaseChange, ChangedPhrase, Familiarity, LexicalEntry, ListedWord, WordClass
from rotstift.language.numbers import NumberNames
from rotstift.language.segmenting import dictionary_words, has_loose_spacing
from rotstift.language.sentence import Sentence
from rotstift.language.spelling import without_accents

_NEGATING_SIGNS = ("-", "≠")
_OPPOSITE_SIGNS = (("+", "-"), ("+", "–"), ("<", ">"), ("≤", "≥"), ("×", "/"))
# A syllable is a run of Latin or Greek vowels, a Cyrillic vowel, or a character of a syllabic script.
_NUCLEUS = (
    "[aeiouyà-æè-ïò-öø-ýāăąēėęěīįıōőœūůűųơưạ-ỹαεηιουωάέήίόύώ]+|[аеёиоуыэюяіїє]"
    "|(?![ゃゅょっんャュョッン])[ぁ-ゖァ-ヺ一-鿿가-힣]"
)
# Other scripts leave vowels unwritten, or write them as marks.
_LETTERS_PER_SYLLABLE = 2
_APOSTROPHES = "'’‘´`′ʼ"
# Where no list has a language's function words, those from one in a thousand words on are taken for them.
_FUNCTION_WORD_ZIPF = 6.0
_SYLLABLES_PER_DIGIT = 2
_SHORTEST_STEM = 3
_DOUBLED_LETTER = re.compile(r"(.)(?=\1)")
# The dictionary also holds names and rarities. A learner who types one has most likely misspelt another word.
_COMMON_FORM_ZIPF = 3.7
_COMMON_LEMMA_ZIPF = 4.0
# A word that is five times as frequent in English is taken for an English one.
_ENGLISH_LEAD_ZIPF = 0.7
_REMEMBERED_WORDS = 1 << 16


class Language:
    """Splits texts into words, looks words up and classifies them. Get one from `get_language`.

    `data` holds the settings from the language's folder, of which any may be missing. A key is a word in lower case
    and without apostrophes. A language with rules of its own overrides methods in a subclass.
    """

    def __init__(self, code: str, data: Mapping[str, Any]) -> None:
        def listing(setting: str) -> tuple[str, ...]:
            return tuple(data.get(setting, "").split())

        def table(setting: str) -> Iterable[tuple[str, str]]:
            return dict(data.get(setting, {})).items()

        self.code = code
        self._data = data
        # By interface language.
        self.names = dict(table("names"))
        self.keyboard: str = data.get("keyboard", "qwerty")
        # From each number word to its digits.
        self.numerals = {word: str(number) for number, word in enumerate(listing("numerals")) if word != "_"}
        self.negations = frozenset((*listing("negations"), *listing("negations_in_imitations"), *_NEGATING_SIGNS))
        self._negating = regex.compile(data.get("negating", "(?!)"))
        # Words that negate along with another, and go on doing so where speech drops that: `(ne) … plus`.
        self.negation_partners = frozenset(listing("negation_partners"))
        # Whether two negations in a sentence are one, as in `ne … pas`.
        self.negative_concord: bool = data.get("negative_concord", True)
        # One that begins with a hyphen is an ending.
        self.negations_in_answers = (*listing("negations"), *listing("negations_in_answers"))
        self.remarks: tuple[str, ...] = tuple(data.get("remarks", ()))
        self.endings = tuple(sorted(listing("endings"), key=len, reverse=True))
        self.noun_endings = listing("noun_endings")
        self.infinitives = listing("infinitives")
        self.capitalised_nouns: bool = data.get("capitalised_nouns", False)
        self.either_capital = frozenset(listing("either_capital"))
        self.optional_conjunctions = frozenset(listing("optional_conjunctions"))
        # The short form of each word that can be fused to the one before it: s for is.
        self.clitics = {word: short for short, words in table("clitics") for word in words.split()}
        self.contractions = {word: tuple(parts.split()) for word, parts in table("contractions")}
        # The ways to say each sign, as their words.
        self.signs = {sign: [tuple(name.split()) for name in names.split(",")] for sign, names in table("signs")}
        self.listed = _listed_words(data)
        self._opposites = _opposites(listing("opposites"), self.signs)
        self._syllable = re.compile(data.get("syllable", _NUCLEUS))
        self.fillers, self.fillers_before_pause = listing("fillers"), listing("fillers_before_pause")
        self.contrasts: tuple[str, ...] = tuple(data.get("contrasts", ()))
        self.numbers = NumberNames(code, data)
        self.accents_heard: bool = data.get("accents_heard", False)
        self._elided = frozenset(listing("elided"))
        self._same_letters = str.maketrans(dict(table("same_letters")))
        # Groups of spellings of one word.
        self.spellings = [group.lower().split("/") for group in listing("spellings")]
        self._spelling_rules: Sequence[tuple[str, str]] = data.get("spelling_rules", ())
        self.has_spelling_rules = bool(self._spelling_rules)
        self._sound_alike: Sequence[tuple[str, str]] = data.get("sound_alike", ())
        self._verb_endings = [(re.compile(end), frozenset(cells.split())) for end, cells in table("verb_endings")]
        # Learners use the same few words thousands of times.
        self.lemmas = lru_cache(_REMEMBERED_WORDS)(self._lemmas)
        self.look_up = lru_cache(_REMEMBERED_WORDS)(self._look_up)
        self.standard_spelling = lru_cache(_REMEMBERED_WORDS)(self._standard_spelling)

    def with_lists(self, lists: Mapping[str, Sequence[str]]) -> Self:
        """Return the language with a user's further words in the lists of these names."""
        data = dict(self._data)
        for name, words in lists.items():
            entries = [text.normalise(word).lower() for word in words]
            if name in ("remarks", "contrasts"):
                data[name] = [*data.get(name, ()), *entries]
            else:
                data[name] = " ".join([data.get(name, ""), *entries]).replace("'", "")
        return type(self)(self.code, data)

    # Splitting

    def words(self, normalised: str) -> list[str]:
        """Split a normalised text into its words and numbers."""
        return text.words(normalised)

    def typed_word_spans(self, raw: str) -> list[tuple[int, int]]:
        """Return where the words and numbers are in a text as it was typed. `l'école` is two words."""
        spans = []
        for start, end in text.typed_word_spans(raw):
            for at in range(start, end) if self._elided else ():
                if raw[at] in _APOSTROPHES and raw[start:at].lower() in self._elided and at + 1 < end:
                    spans.append((start, at + 1))
                    start = at + 1
            spans.append((start, end))
        return spans

    def fold(self, word: str) -> str:
        """Write a word without the differences that its writers are free to make, such as `ё` for `е`."""
        return word.translate(self._same_letters)

    def divide(self, unspaced: str) -> list[str]:
        """Divide a run of a script without spaces into words."""
        return dictionary_words(unspaced)

    def may_follow_word(self, rest: str) -> bool:
        """Tell whether a word is sure to end before these letters, though `divide` finds no boundary there."""
        return False

    def expand(self, keys: Iterable[str]) -> list[str]:
        """Take the contractions among these words apart: `beim` gives `bei` and `dem`."""
        return [part for key in keys for part in self.contractions.get(key, (key,))]

    # Looking up

    def _lemmas(self, word: str) -> tuple[str, ...]:
        """Return the word's lemmas whatever its capitals, that of the form as written first."""
        forms = dict.fromkeys((word, word.lower(), word.capitalize()))
        found = [lexicon.listed_lemma(form, self.code) for form in forms]
        return tuple(dict.fromkeys(filter(None, found)))

    def lemma(self, word: str) -> str:
        """Return the dictionary form, or the word itself where there is none."""
        return next(iter(self.lemmas(word)), word)

    def base_form(self, key: str) -> str:
        """Return what the forms of a word in an imitation have in common."""
        return self.lemma(key).lower()

    def negates(self, key: str) -> bool:
        """Tell whether a word is a negation, or has one as its prefix or ending."""
        return key in self.negations or self._negating.search(key) is not None

    def is_word(self, word: str) -> bool:
        return bool(self.lemmas(word))

    def zipf(self, word: str) -> float:
        """Return log10 of the word's occurrences in a billion words; 0 for one rarer than one in a million."""
        return lexicon.zipf(word, self.code)

    def are_opposites(self, first: LexicalEntry, second: LexicalEntry) -> bool:
        return not self._opposites.isdisjoint(product(first.names, second.names))

    # Spelling and sound

    def syllables(self, key: str) -> int:
        nuclei = len(list(self._syllable.finditer(key)))
        if not nuclei and not key.isascii():
            nuclei = sum(map(str.isalpha, key)) // _LETTERS_PER_SYLLABLE
        return max(1, nuclei + _SYLLABLES_PER_DIGIT * sum(map(str.isdigit, key)))

    def sound(self, key: str) -> str:
        """Return a rough transcription that is equal for spellings that a learner may hear as the same."""
        heard = without_accents(key)
        for letters, replacement in self._sound_alike:
            heard = heard.replace(letters, replacement)
        return _DOUBLED_LETTER.sub("", heard) or key

    def _standard_spelling(self, key: str) -> str:
        """Return a spelling that is the same for the variants of a word, such as `colour` and `color`."""
        for pattern, replacement in self._spelling_rules:
            key = re.sub(pattern, replacement, key)
        return key

    def with_digraphs(self, key: str) -> str:
        """Spell a word with the letter pairs that stand for special letters on a keyboard without them."""
        return key

    def respellings(self, key: str, *, digraphs: bool, sharp_s: bool) -> list[str]:
        """Return the key, and then what it may stand for if it was typed on a keyboard without the special letters."""
        return [key]

    # Word forms

    def split_ending(self, key: str) -> tuple[str, str]:
        """Return the stem, and the longest inflectional ending that leaves enough of it."""
        for ending in self.endings:
            if key.endswith(ending) and len(key) - len(ending) >= _SHORTEST_STEM:
                return key.removesuffix(ending), ending
        return key, ""

    def differ_in_ending(self, first: str, second: str) -> bool:
        endings = ("", *self.endings)
        return not set(map(first.removesuffix, endings)).isdisjoint(map(second.removesuffix, endings))

    def differ_in_gender(self, first: str, second: str) -> bool:
        """Tell whether one is the feminine noun that is derived from the other."""
        return False

    def adds_participle_prefix(self, right: str, typed: str) -> bool:
        """Tell whether a verb was typed with a participle's prefix that it does not take."""
        return False

    def compound_head(self, key: str) -> LexicalEntry | None:
        """Return the last part of a word that is made of two others, in a language that joins words freely."""
        return None

    # Classifying

    def cells(self, entry: LexicalEntry, word_class: WordClass) -> frozenset[str]:
        """Return the places in a paradigm that a word fits, if it is taken to be of this class."""
        if word_class in VERBS and not entry.listed:
            return next((cells for ending, cells in self._verb_endings if ending.search(entry.key)), frozenset())
        wanted = VERBS if word_class in VERBS else {WordClass.DETERMINER, word_class}
        return frozenset(cell for reading in entry.listed if reading.word_class in wanted for cell in reading.cells)

    def parse(self, words: Sequence[str], entries: Sequence[LexicalEntry], punctuation: Sequence[str]) -> Sentence:
        """Find the word classes, noun phrases and clauses of a sentence."""
        return Sentence(words, entries, punctuation)

    def check_case(self, phrase: ChangedPhrase) -> CaseChange:
        """Tell whether a changed noun phrase is still in a case that its place allows."""
        return CaseChange.NO_OBJECTION

    def keywords_among(self, content_words: list[str]) -> list[str]:
        """Choose the words that carry a reference answer, from its content words as they are written."""
        return content_words

    def unless_obscure_noun(self, entry: LexicalEntry) -> LexicalEntry:
        """Return the entry, as an unknown word if it is only a noun that next to nobody uses."""
        if entry.classes != (WordClass.NOUN,) or any(map(self.zipf, entry.names)) or self.compound_head(entry.key):
            return entry
        return replace(entry, familiarity=Familiarity.UNKNOWN)

    def _look_up(self, key: str) -> LexicalEntry:
        """Return all that is known about a word without its sentence."""
        if key in self.listed:
            return self._closed_class_entry(key)
        lemmas = self._open_class_lemmas(key)
        classes = tuple(dict.fromkeys(self._open_class(key, lemma) for lemma in lemmas)) or (WordClass.MODIFIER,)
        if not self._lists_function_words and self.zipf(key) >= _FUNCTION_WORD_ZIPF:
            classes = (WordClass.ADVERB,)
        families = frozenset({key, *map(str.lower, lemmas)})
        return LexicalEntry(key, self.sound(key), self._familiarity(key, lemmas), classes, families, ())

    @cached_property
    def _lists_function_words(self) -> bool:
        return "classes" in self._data

    def _closed_class_entry(self, key: str) -> LexicalEntry:
        listed, lemmas = self.listed[key], self.lemmas(key)
        classes = tuple(dict.fromkeys(reading.word_class for reading in listed))
        families = {f"{reading.word_class}:{reading.family}" for reading in listed}
        # The dictionary lumps pronouns together, and can take a determiner for a form of a verb: `seine` of `sein`.
        for lemma in lemmas[:1]:
            is_verb = any(reading.word_class in VERBS for reading in self.listed.get(lemma, ()))
            if classes[0] in VERBS or (key.startswith(lemma) and not is_verb and classes[0] is not WordClass.PRONOUN):
                families.add(lemma)
        if classes[0] is WordClass.ADVERB and any(map(self._is_noun, lemmas)):
            classes = (*classes, WordClass.NOUN)
        return LexicalEntry(key, self.sound(key), Familiarity.COMMON, classes, frozenset(families), listed)

    def _open_class_lemmas(self, key: str) -> tuple[str, ...]:
        return self.lemmas(key)

    def _is_noun(self, lemma: str) -> bool:
        """Tell whether the lemma alone shows a noun. In most languages only the sentence does."""
        return False

    def _open_class(self, key: str, lemma: str) -> WordClass:
        if self._is_noun(lemma):
            return WordClass.NOUN
        if not lemma.endswith(self.infinitives):
            return WordClass.MODIFIER
        if key != lemma:
            return WordClass.VERB
        # A word only looks like an infinitive if its stem takes no ending: `oben`.
        forms = {lemma[:-cut] + ending for cut in (1, 2) for ending in self.endings} - {lemma}
        return WordClass.VERB if any(lemma in self.lemmas(form) for form in forms) else WordClass.MODIFIER

    def _familiarity(self, key: str, lemmas: Sequence[str]) -> Familiarity:
        if not key[0].isalpha():
            return Familiarity.COMMON
        if not lexicon.has_lemma_list(self.code):
            # Where a character is a syllable, another character is another word rather than a slip.
            return Familiarity.COMMON if self.zipf(key) or has_loose_spacing(key) else Familiarity.UNKNOWN
        if not lemmas:
            return Familiarity.UNKNOWN
        frequency = self.zipf(key)
        if frequency == 0 or lexicon.zipf(key, "en") > frequency + _ENGLISH_LEAD_ZIPF:
            return Familiarity.RARE
        if frequency >= _COMMON_FORM_ZIPF or max(map(self.zipf, lemmas)) >= _COMMON_LEMMA_ZIPF:
            return Familiarity.COMMON
        return Familiarity.RARE


def _listed_words(data: Mapping[str, Any]) -> dict[str, tuple[ListedWord, ...]]:
    """Return the readings of each closed-class word."""
    readings = defaultdict(list)
    for paradigm in data.get("paradigms", ()):
        word_class, forms = WordClass(paradigm["class"]), paradigm["forms"]
        for stem in paradigm.get("stems", "").split() or [""]:
            family = stem + next(iter(forms))
            for ending, cells in forms.items():
                readings[stem + ending].append(ListedWord(word_class, family, frozenset(cells.split())))
    for name, words in data.get("classes", {}).items():
        # The forms of one word are joined by slashes.
        for forms in (group.split("/") for group in words.split()):
            for word in forms:
                readings[word].append(ListedWord(WordClass(name), forms[0], frozenset()))
    for word in data.get("function_words", "").split():
        readings[word].append(ListedWord(WordClass.ADVERB, word, frozenset()))
    for word, parts in data.get("contractions", {}).items():
        readings[word].append(ListedWord(WordClass.PREPOSITION, parts.split()[0], frozenset()))
    return {word: tuple(found) for word, found in readings.items()}


def _opposites(listed: Iterable[str], signs: Mapping[str, Sequence[tuple[str, ...]]]) -> set[tuple[str, ...]]:
    """Return the pairs of opposite words, signs and names of signs, each in both orders."""

    def spellings(sign: str) -> list[str]:
        return [sign, *map(" ".join, signs.get(sign, ()))]

    pairs = {tuple(pair.split("/")) for pair in listed}
    for first, second in _OPPOSITE_SIGNS:
        pairs.update(product(spellings(first), spellings(second)))
    return pairs | {pair[::-1] for pair in pairs}
