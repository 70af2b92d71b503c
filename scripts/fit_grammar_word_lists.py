"""Changes to correct sentences that need no parser: from a language's word lists, and from a masked model's guesses.

The labels follow from rules of thumb, so some are wrong.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
import wordfreq
from fit_grammar_examples import FINE, UNGRAMMATICAL, WRONG, Example, Words, rewritten
from transformers import AutoModelForMaskedLM, AutoTokenizer

from rotstift.language import Language, LexicalEntry, WordClass
from rotstift.language.entries import STRUCTURAL, VERBS
from rotstift.models import MASKED_MODELS, model_folder

Proposals = Iterator[tuple[dict[int, str], str, str]]  # what takes which word's place, the label, and the origin

_VOCABULARY, _BATCH = 20_000, 32
_COMMON_STRUCTURAL_ZIPF = 6.2
# Log-probabilities of a word in a gap: above the first it fits, below the second it is wrong, below the third absurd.
_LIKELY, _LIKELY_CONTENT, _UNLIKELY, _ABSURD = -3.3, -4.8, -6.5, -15.0
# Adverbs that nearly every sentence can do without, and subjects that the verb's ending makes needless.
_DISPENSABLE = {
    "en": "really very just also always already still often usually actually probably quite even now today only",
    "es": "muy ya también siempre realmente todavía ahora hoy bastante solo casi yo tú nosotros ellos",
}

# Articles and prepositions are what learners most often leave out.
_HOW_OFTEN = {"drop_determiner": 4, "drop_preposition": 2, "stray_word": 1.5, "swap_neighbours": 0.5}


class WordLists:
    """A language's common words, by their lemma and by their class."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.dispensable = _DISPENSABLE[language.code].split()
        common = wordfreq.top_n_list(language.code, _VOCABULARY)
        self.words = [word for word in common if word.replace("'", "").isalpha() and self.entry(word).familiarity]
        self.by_family, self.by_class = defaultdict(list), defaultdict(list)
        for word in self.words:
            entry = self.entry(word)
            for family in sorted(entry.families):
                self.by_family[family].append(word)
            if entry.classes[0] in STRUCTURAL and language.zipf(word) > _COMMON_STRUCTURAL_ZIPF:
                self.by_class[entry.classes[0]].append(word)

    def entry(self, word: str) -> LexicalEntry:
        return self.language.look_up(word.lower().replace("'", ""))

    def other_forms(self, word: str) -> list[str]:
        forms = (form for family in sorted(self.entry(word).families) for form in self.by_family[family])
        return [form for form in dict.fromkeys(forms) if form.replace("'", "") != self.entry(word).key]


def by_lists(words: Words, lists: WordLists) -> Iterator[Example]:
    """Yield up to one correct change of a sentence, and one error of a kind that is drawn at random."""
    by_origin = defaultdict(list)
    for index, word in enumerate(words[:-1]):
        if word[0].isalpha():
            for rewrite, label, origin in _proposals(words, index, lists):
                by_origin[label, origin].append(rewrite)
    for wanted in (FINE, UNGRAMMATICAL):
        if kinds := [kind for kind in by_origin if kind[0] == wanted]:
            (kind,) = random.choices(kinds, [_HOW_OFTEN.get(origin, 1) for _, origin in kinds])
            yield Example(words, rewritten(words, random.choice(by_origin[kind])), *kind)


def _proposals(words: Words, index: int, lists: WordLists) -> Proposals:
    word = words[index].lower()
    entry, following = lists.entry(word), lists.entry(words[index + 1])
    word_class = entry.classes[0]
    before = lists.entry(words[index - 1]).classes[0] if index else None
    if word in lists.dispensable:
        if words[index + 1].isalpha() and before is not WordClass.PREPOSITION:
            yield {index: ""}, FINE, "drop_dispensable"
        return
    if word_class is WordClass.DETERMINER and words[index + 1].isalpha() and not following.listed:
        yield from _other_determiners(word, index, lists)
        if not any(later.endswith("s") for later in words[index + 1 : index + 3]):
            yield {index: ""}, UNGRAMMATICAL, "drop_determiner"
    elif word_class is WordClass.PREPOSITION and words[index + 1].isalpha() and following.classes[0] is not word_class:
        yield {index: ""}, UNGRAMMATICAL, "drop_preposition"
    elif word_class is WordClass.AUXILIARY and index:
        yield {index: ""}, UNGRAMMATICAL, "drop_auxiliary"
    if index and word_class is not WordClass.ADVERB:
        stray_class = random.choice((WordClass.DETERMINER, WordClass.PREPOSITION) * 2 + (WordClass.AUXILIARY,))
        if strays := lists.by_class[stray_class][: 2 if stray_class is WordClass.DETERMINER else 6]:
            yield {index: f"{random.choice(strays)} {words[index]}"}, UNGRAMMATICAL, "stray_word"
        if word_class in STRUCTURAL and words[index + 1].isalpha() and following.classes[0] is not WordClass.ADVERB:
            yield {index: words[index + 1], index + 1: words[index]}, UNGRAMMATICAL, "swap_neighbours"


def _other_determiners(word: str, index: int, lists: WordLists) -> Proposals:
    language = lists.language
    cells = language.cells(lists.entry(word), WordClass.DETERMINER)
    for other in lists.by_class[WordClass.DETERMINER]:
        other_cells = language.cells(lists.entry(other), WordClass.DETERMINER)
        if other != word and cells == other_cells and other not in language.negations and random.random() < 0.1:
            yield {index: other}, FINE, "swap_determiner"
        elif cells.isdisjoint(other_cells):
            yield {index: other}, UNGRAMMATICAL, "break_determiner"


def by_guesses(sentences: Sequence[Words], lists: WordLists) -> Iterator[Example]:
    """Hide one word of each sentence, and put in its place words that the model finds likely, and unlikely."""
    places = []
    for words in sorted(sentences, key=len):
        indices = [index for index, word in enumerate(words) if word.isalpha() and word.islower()]
        if indices:
            weights = [_how_often_hidden(lists.entry(words[index])) for index in indices]
            places.append((words, random.choices(indices, weights)[0]))
    for (words, index), guesses in zip(places, _guesses(places, lists), strict=True):
        for other, label, origin in _replacements(words[index], guesses, lists):
            yield Example(words, rewritten(words, {index: other}), label, origin)


def _how_often_hidden(entry: LexicalEntry) -> float:
    return {WordClass.PREPOSITION: 1.5, WordClass.PRONOUN: 0.4}.get(entry.classes[0], 0.7 if entry.listed else 1.5)


def _replacements(word: str, guesses: dict[str, float], lists: WordLists) -> Iterator[tuple[str, str, str]]:
    entry, forms = lists.entry(word), lists.other_forms(word)
    least = _LIKELY if entry.classes[0] in STRUCTURAL else _LIKELY_CONTENT
    likely = [other for other, fit in guesses.items() if fit > (_LIKELY if other in forms else least) and other != word]
    if entry.classes[0] in (*VERBS, WordClass.DETERMINER):  # The model is often wrong about agreement.
        own = lists.language.cells(entry, entry.classes[0])
        likely = [other for other in likely if own & lists.language.cells(lists.entry(other), entry.classes[0])]
    if likely:
        yield random.choice(likely), FINE, "likely_word"
    # A rare form is unlikely anywhere, so a form is wrong only if it fits far worse than the word itself.
    most = min(_UNLIKELY, guesses.get(word, -99) + _UNLIKELY / 2)
    cells = lists.language.cells(entry, WordClass.VERB) - {"participle", "infinitive"}
    if entry.classes[0] in VERBS:  # Another tense may be unlikely, but it is no error.
        forms = [form for form in forms if cells.isdisjoint(lists.language.cells(lists.entry(form), WordClass.VERB))]
    if wrong := [form for form in forms if guesses.get(form, 0) < most]:
        yield random.choice(wrong[:4]), UNGRAMMATICAL, "unlikely_form"
    if entry.classes[0] is WordClass.PREPOSITION:
        if wrong := [other for other in lists.by_class[WordClass.PREPOSITION] if guesses.get(other, 0) < most]:
            yield max(random.choices(wrong, k=2), key=guesses.__getitem__), UNGRAMMATICAL, "unlikely_preposition"
    elif not entry.listed and random.random() < 0.25:
        alike = [other for other in lists.words[300:3000] if other[-1] == word[-1] and guesses.get(other, 0) < _ABSURD]
        if alike:
            yield random.choice(alike), WRONG, "absurd_word"


@torch.no_grad()
def _guesses(places: Sequence[tuple[Words, int]], lists: WordLists) -> Iterator[dict[str, float]]:
    """Yield for each gap the log-probability of every common word that is one token."""
    folder = model_folder(MASKED_MODELS[lists.language.code].name)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForMaskedLM.from_pretrained(folder)
    pieces = tokenizer([f" {word}" for word in lists.words], add_special_tokens=False)["input_ids"]
    whole = {word: own[0] for word, own in zip(lists.words, pieces, strict=True) if len(own) == 1}
    numbers = torch.tensor(list(whole.values()))
    for start in range(0, len(places), _BATCH):
        texts = [
            " ".join(rewritten(words, {index: tokenizer.mask_token})[:-1]).replace(" ,", ",") + words[-1]
            for words, index in places[start : start + _BATCH]
        ]
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        gaps = model.base_model(**inputs).last_hidden_state[inputs["input_ids"] == tokenizer.mask_token_id]
        for row in model.lm_head(gaps).log_softmax(1)[:, numbers].tolist():
            yield dict(zip(whole, row, strict=True))
