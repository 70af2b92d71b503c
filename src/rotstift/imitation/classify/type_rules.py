"""The rules that give each change its `ChangeType`."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.cases import check_case
from rotstift.imitation.classify.change_types import BEYOND_MENDING, ChangeType
from rotstift.imitation.classify.edits import Edit, is_nominative, may_be
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.language import Familiarity, Language, LexicalEntry, WordClass
from rotstift.language.entries import CONTENT, STRUCTURAL, VERBS, CaseChange
from rotstift.language.spelling import without_accents

_ADDED = {
    WordClass.DETERMINER: ChangeType.ADDED_DETERMINER,
    WordClass.PRONOUN: ChangeType.ADDED_PRONOUN,
    WordClass.PREPOSITION: ChangeType.ADDED_PREPOSITION,
    WordClass.CONJUNCTION: ChangeType.ADDED_CONJUNCTION,
    WordClass.AUXILIARY: ChangeType.ADDED_AUXILIARY,
    WordClass.MODAL: ChangeType.ADDED_MODAL,
    WordClass.ADVERB: ChangeType.ADDED_ADVERB,
    WordClass.NOUN: ChangeType.ADDED_NOUN,
    WordClass.VERB: ChangeType.ADDED_VERB,
    WordClass.MODIFIER: ChangeType.ADDED_MODIFIER,
}
_OMITTED = {
    WordClass.DETERMINER: ChangeType.OMITTED_DETERMINER,
    WordClass.PRONOUN: ChangeType.OMITTED_PRONOUN,
    WordClass.PREPOSITION: ChangeType.OMITTED_PREPOSITION,
    WordClass.CONJUNCTION: ChangeType.OMITTED_CONJUNCTION,
    WordClass.AUXILIARY: ChangeType.OMITTED_AUXILIARY,
    WordClass.MODAL: ChangeType.OMITTED_MODAL,
    WordClass.ADVERB: ChangeType.OMITTED_ADVERB,
    WordClass.NOUN: ChangeType.OMITTED_NOUN,
    WordClass.VERB: ChangeType.OMITTED_VERB,
    WordClass.MODIFIER: ChangeType.OMITTED_MODIFIER,
}
_REPLACED = {
    # One of its own class in such a word's place is a change of form, so what is left is of another class.
    WordClass.DETERMINER: ChangeType.REPLACED_OTHER_CLASS,
    WordClass.PRONOUN: ChangeType.REPLACED_OTHER_CLASS,
    WordClass.PREPOSITION: ChangeType.REPLACED_OTHER_CLASS,
    WordClass.CONJUNCTION: ChangeType.REPLACED_CONJUNCTION,
    WordClass.AUXILIARY: ChangeType.REPLACED_AUXILIARY,
    WordClass.MODAL: ChangeType.REPLACED_MODAL,
    WordClass.ADVERB: ChangeType.REPLACED_ADVERB,
    WordClass.NOUN: ChangeType.REPLACED_NOUN,
    WordClass.VERB: ChangeType.REPLACED_VERB,
    WordClass.MODIFIER: ChangeType.REPLACED_MODIFIER,
}
_CLASHES = (ChangeType.FORM_DETERMINER_CLASHES, ChangeType.FORM_ADJECTIVE_ENDING)
_DECLINED = (WordClass.DETERMINER, WordClass.PRONOUN)
_TAKES_OBJECT = (WordClass.PREPOSITION, WordClass.CONJUNCTION)
# Cells of a paradigm, as the languages' files write them.
_NON_FINITE = frozenset({"participle", "zu", "gerund", "infinitive"})
_FIRST_SINGULAR, _DATIVE, _PLURAL = "1s", "dat", (".p", "plural")


def change_type(edits: Sequence[Edit], stimulus: Stimulus) -> ChangeType:
    """Return the type of the change that these edits make up."""
    known = _known_types(stimulus)
    key = tuple([(edit.step.action, edit.step.stimulus_index, edit.found, edit.word_class) for edit in edits])
    if key not in known:
        known[key] = _type_in_context(edits, stimulus)
    return known[key]


@lru_cache(maxsize=8)
def _known_types(stimulus: Stimulus) -> dict[Hashable, ChangeType]:
    """Return the types found so far for a stimulus. Learners make the same changes, so this saves a tenth of a run."""
    return {}


def _type_in_context(edits: Sequence[Edit], stimulus: Stimulus) -> ChangeType:
    """Return the type that the words suggest, unless the case of their phrase overrules it."""
    by_words = _type_by_words(edits, stimulus)
    case = CaseChange.NO_OBJECTION if by_words in BEYOND_MENDING else check_case(edits, stimulus)
    if case is CaseChange.OTHER_NUMBER:
        return ChangeType.FORM_DETERMINER_AGREES
    if case is CaseChange.PERHAPS_OTHER_NUMBER:
        return ChangeType.FORM_NOUN
    if case is CaseChange.NO_OBJECTION or by_words in _CLASHES:
        return by_words
    return ChangeType.FORM_DETERMINER_CLASHES if len(edits) == 1 else ChangeType.FORM_SEVERAL_ENDINGS


def _type_by_words(edits: Sequence[Edit], stimulus: Stimulus) -> ChangeType:
    if contraction := _contraction_type(edits, stimulus.language):
        return contraction
    types = [_edit_type(edit, stimulus) for edit in edits]
    if len(edits) == 1:
        return types[0]
    for edit_type in types:
        if edit_type in BEYOND_MENDING:
            return edit_type
    if all(edit.expected is None for edit in edits):
        return ChangeType.ADDED_WORDS
    if edits[0].phrase is not None and all(edit.phrase == edits[0].phrase for edit in edits):
        return _phrase_type(edits, types)
    if any(edit.word_class in VERBS for edit in edits):
        return _predicate_type(edits)
    return ChangeType.REPLACED_WORDING


def _phrase_type(edits: Sequence[Edit], types: Sequence[ChangeType]) -> ChangeType:
    """Return the type of several edits within one noun phrase."""
    last = edits[-1]
    if last.word_class is WordClass.NOUN and not last.inflected:
        if last.replaced and edits[0].step.action is Action.PAIRED and edits[0].word_class is not WordClass.PREPOSITION:
            return ChangeType.REPLACED_NOUN_WITH_AGREEMENT
        return ChangeType.REPLACED_WORDING
    if edits[0].word_class is WordClass.PREPOSITION or (
        edits[0].found and WordClass.PREPOSITION in edits[0].found.classes
    ):
        return ChangeType.PREPOSITION_WITH_PHRASE
    if last.word_class is WordClass.NOUN:
        return ChangeType.FORM_NOUN_WITH_AGREEMENT
    return ChangeType.FORM_SEVERAL_ENDINGS if types[0] in _CLASHES else ChangeType.FORM_DETERMINER_WITH_ENDING


def _predicate_type(edits: Sequence[Edit]) -> ChangeType:
    """Return the type of several edits that involve a verb."""
    classes = {edit.word_class for edit in edits}
    if classes <= VERBS:
        return ChangeType.FORM_COMPOUND_TENSE if any(edit.inflected for edit in edits) else ChangeType.REPLACED_VERBS
    if classes <= {*VERBS, WordClass.PREPOSITION}:
        return ChangeType.FORM_VERB_WITH_PARTICLE
    return ChangeType.FORM_SUBJECT_WITH_VERB if any(edit.inflected for edit in edits) else ChangeType.REPLACED_WORDING


def _contraction_type(edits: Sequence[Edit], language: Language) -> ChangeType | None:
    """Return the type of a change to a contracted article, or None. `beim` for `bei einem` counts as `bei dem`."""
    expected = [edit.expected.key for edit in edits if edit.expected]
    found = [edit.found.key for edit in edits if edit.found]
    if not any(key in language.contractions for key in expected[:1] + found[:1]):
        return None
    expected, found = language.expand(expected), language.expand(found)
    if expected[:1] != found[:1] or max(len(expected), len(found)) > 2:
        return None
    if len(expected) != len(found):
        return ChangeType.PREPOSITION_ARTICLE_FUSED if len(found) == 2 else ChangeType.PREPOSITION_ARTICLE_LOST
    shared = _listed_cells(expected[1], language) & _listed_cells(found[1], language)
    return ChangeType.FORM_CONTRACTION if shared else ChangeType.FORM_DETERMINER_CLASHES


def _listed_cells(key: str, language: Language) -> set[str]:
    return {cell for reading in language.listed.get(key, ()) for cell in reading.cells}


def _edit_type(edit: Edit, stimulus: Stimulus) -> ChangeType:
    expected, found = edit.expected, edit.found
    if found is None:
        return _omission_type(edit, stimulus)
    unknown = found.familiarity is Familiarity.UNKNOWN and not stimulus.language.compound_head(found.key)
    if expected is None:
        before = max(edit.step.stimulus_index - 1, 0)
        if found.key in stimulus.keys[before : edit.step.stimulus_index + 1] and not stimulus.punctuation[before]:
            return ChangeType.ADDED_REPETITION
        if found.key in stimulus.language.optional_conjunctions and _opens_clause(edit.step.stimulus_index, stimulus):
            return ChangeType.ADDED_OPTIONAL
        if _is_plural_article(edit, found, stimulus):
            return ChangeType.ADDED_PLURAL_ARTICLE
        if not unknown and _is_object(edit, stimulus):
            return ChangeType.ADDED_OBJECT
        return ChangeType.ADDED_UNKNOWN_WORD if unknown else _ADDED[edit.word_class]
    relation = edit.step.match.relation
    if relation is Relation.MALFORMED:
        return ChangeType.FORM_MALFORMED_NOUN if edit.word_class is WordClass.NOUN else ChangeType.FORM_MALFORMED
    if relation is Relation.RARE:
        # The dictionary files the genders of a rare adjective as two words: `bronceado`, `bronceada`.
        if not stimulus.language.capitalised_nouns and stimulus.language.differ_in_ending(expected.key, found.key):
            return ChangeType.FORM_NOUN if edit.word_class is WordClass.NOUN else ChangeType.FORM_ADJECTIVE_ENDING
        return ChangeType.REPLACED_RARE_LOOKALIKE
    if relation is Relation.FORM:
        return _form_type(edit, expected, found, stimulus)
    if unknown:
        return ChangeType.REPLACED_UNKNOWN_WORD
    return _replacement_type(edit, expected, found, stimulus.language)


def _is_plural_article(edit: Edit, found: LexicalEntry, stimulus: Stimulus) -> bool:
    """Tell whether a determiner that can be plural is added to a plural noun that had none."""
    if edit.word_class is not WordClass.DETERMINER or edit.phrase is None:
        return False
    phrase = [index for index, own in enumerate(stimulus.phrases) if own == edit.phrase]
    noun = stimulus.words[phrase[-1]].text
    is_bare = all(stimulus.classes[index] is not WordClass.DETERMINER for index in phrase)
    is_plural = any(cell.endswith(_PLURAL) for cell in stimulus.language.cells(found, WordClass.DETERMINER))
    return is_bare and is_plural and stimulus.language.lemma(noun).lower() != noun.lower()


def _is_object(edit: Edit, stimulus: Stimulus) -> bool:
    """Tell whether a known noun is added before an infinitive whose clause has no noun."""
    index = edit.step.stimulus_index
    if edit.word_class is not WordClass.NOUN or stimulus.classes[index : index + 1] != [WordClass.VERB]:
        return False
    beside = [own for own, clause in zip(stimulus.classes, stimulus.clauses, strict=True) if clause == edit.clause]
    return not stimulus.is_finite(index) and WordClass.NOUN not in beside[1:]


def _opens_clause(index: int, stimulus: Stimulus) -> bool:
    """Tell whether this word is a subject pronoun after a content word, as in `think he is`."""
    if not 0 < index < len(stimulus.keys) - 1 or stimulus.punctuation[index - 1]:
        return False
    cells = stimulus.language.cells(stimulus.entries[index], WordClass.PRONOUN)
    return stimulus.classes[index - 1] in CONTENT and bool(cells) and all(map(is_nominative, cells))


def _is_optional(index: int, stimulus: Stimulus) -> bool:
    """Tell whether this word is a conjunction that may be left out.

    `that` may go where a subject of its own follows: `know that he`, but not `dog that barks` or `like that car`.
    """
    if stimulus.keys[index] not in stimulus.language.optional_conjunctions or index == 0:
        return False
    if any(stimulus.punctuation[index - 1 : index + 2]) or stimulus.classes[index - 1] in _TAKES_OBJECT:
        return False
    following = stimulus.classes[index + 1 :]
    # The shortest clause is a pronoun and a verb, or a determiner, a noun and a verb.
    if len(following) >= 2 and following[0] is WordClass.PRONOUN:
        return True
    return len(following) >= 3 and following[0] is WordClass.DETERMINER


def _omission_type(edit: Edit, stimulus: Stimulus) -> ChangeType:
    if _is_optional(edit.step.stimulus_index, stimulus):
        return ChangeType.OMITTED_OPTIONAL
    if edit.word_class is WordClass.MODIFIER and edit.phrase is not None:
        return ChangeType.OMITTED_ATTRIBUTE
    entry = stimulus.entries[edit.step.stimulus_index]
    if edit.word_class is WordClass.PRONOUN and stimulus.language.cells(entry, WordClass.PRONOUN) == {_DATIVE}:
        return ChangeType.OMITTED_DATIVE_PRONOUN
    return _OMITTED[edit.word_class]


def _agrees(word_class: WordClass, expected: LexicalEntry, found: LexicalEntry, language: Language) -> bool:
    """Tell whether both words fit one place of their paradigm, such as the dative plural."""
    return not language.cells(expected, word_class).isdisjoint(language.cells(found, word_class))


def _form_type(edit: Edit, expected: LexicalEntry, found: LexicalEntry, stimulus: Stimulus) -> ChangeType:
    word_class, language = edit.word_class, stimulus.language
    agrees = _agrees(word_class, expected, found, language)
    if word_class in VERBS:
        return _verb_form_type(edit, expected, found, stimulus)
    if word_class in _DECLINED:
        return _declined_type(edit, agrees)
    if word_class is WordClass.NOUN:
        return ChangeType.FORM_NOUN
    if word_class is WordClass.PREPOSITION:
        return ChangeType.PREPOSITION_REPLACED
    if word_class is WordClass.MODIFIER and language.differ_in_ending(expected.key, found.key):
        return ChangeType.FORM_ADJECTIVE_ENDING
    return ChangeType.FORM_DEGREE if word_class is WordClass.MODIFIER else ChangeType.FORM_ADVERB


def _verb_form_type(edit: Edit, expected: LexicalEntry, found: LexicalEntry, stimulus: Stimulus) -> ChangeType:
    word_class, language = edit.word_class, stimulus.language
    if (
        stimulus.opens_sentence(edit.step.stimulus_index)
        and word_class is WordClass.VERB
        and "?" not in stimulus.punctuation
    ):
        return ChangeType.FORM_COMMAND
    persons = (language.cells(expected, word_class) & language.cells(found, word_class)) - _NON_FINITE
    if not persons or not stimulus.is_finite(edit.step.stimulus_index):
        return ChangeType.FORM_VERB_CLASHES
    if not found.listed and any(found.key + ending in expected.families for ending in language.infinitives):
        return ChangeType.FORM_VERB_SHORTENED if persons == {_FIRST_SINGULAR} else ChangeType.FORM_VERB_CLASHES
    same_letters = without_accents(expected.key) == without_accents(found.key)
    return ChangeType.FORM_VERB_ACCENT if same_letters else ChangeType.FORM_VERB_TENSE


def _declined_type(edit: Edit, agrees: bool) -> ChangeType:
    """Return the type of a changed determiner or pronoun."""
    # An article with no noun after it stands as a pronoun, and its gender is then not given.
    if edit.phrase is None or edit.word_class is WordClass.PRONOUN:
        return ChangeType.FORM_PRONOUN_AGREES if agrees else ChangeType.FORM_PRONOUN_CLASHES
    return ChangeType.FORM_DETERMINER_AGREES if agrees else ChangeType.FORM_DETERMINER_CLASHES


def _replacement_type(edit: Edit, expected: LexicalEntry, found: LexicalEntry, language: Language) -> ChangeType:
    word_class, relation = edit.word_class, edit.step.match.relation
    same_class = may_be(found, word_class, language) or (word_class in VERBS and not VERBS.isdisjoint(found.classes))
    agrees = _agrees(word_class, expected, found, language)
    if word_class in _DECLINED and (same_class or (edit.phrase is None and found.classes[0] in _DECLINED)):
        return _declined_type(edit, agrees)
    if same_class and word_class is WordClass.PREPOSITION:
        return ChangeType.PREPOSITION_REPLACED
    # Neither another adverb nor the noun of the other gender, `hermano` for `hermana`, is a misspelling.
    is_kindred = word_class is WordClass.ADVERB or (
        word_class is WordClass.NOUN
        and not language.capitalised_nouns
        and language.differ_in_ending(expected.key, found.key)
    )
    if relation is Relation.LOOKALIKE and not (same_class and is_kindred):
        is_small = word_class in STRUCTURAL and not same_class
        return ChangeType.REPLACED_SMALL_LOOKALIKE if is_small else ChangeType.REPLACED_LOOKALIKE
    if same_class and word_class in VERBS and not agrees:
        return ChangeType.REPLACED_VERB_CLASHES
    if relation is Relation.PART:
        return ChangeType.REPLACED_PART_OF_VERB if word_class in VERBS else ChangeType.REPLACED_PART_OF_WORD
    if word_class is WordClass.AUXILIARY and same_class and not found.listed:
        return ChangeType.REPLACED_AUXILIARY_BY_VERB
    if same_class or found.familiarity is Familiarity.UNKNOWN:
        return _REPLACED[word_class]
    classes = {word_class, found.classes[0]}
    if classes == {WordClass.ADVERB, WordClass.MODIFIER}:
        return ChangeType.REPLACED_MODIFIER
    return ChangeType.REPLACED_CONTENT_WORD if STRUCTURAL.isdisjoint(classes) else ChangeType.REPLACED_OTHER_CLASS


def order_type(steps: Sequence[Step], places: Sequence[int], stimulus: Stimulus) -> ChangeType:
    """Return the type of the change of order whose moves are at these places."""
    window = steps[places[0] : places[-1] + 1]
    before = [step.stimulus_index for step in window if step.action in (Action.PAIRED, Action.MOVED_FROM)]
    after = [step.stimulus_index for step in window if step.action in (Action.PAIRED, Action.MOVED_TO)]
    classes = stimulus.classes
    if [classes[index] for index in before] == [classes[index] for index in after]:
        swapped = [classes[old] for old, new in zip(before, after, strict=True) if old != new]
        if CONTENT.issuperset(swapped):
            return ChangeType.ORDER_EXCHANGE
    verbs = [index for index in before if classes[index] in VERBS]
    if len(verbs) == 1 and verbs[0] not in (before[0], before[-1], after[0], after[-1]):
        ahead = [set(order[: order.index(verbs[0])]) for order in (before, after)]
        if ahead[0].isdisjoint(ahead[1]):
            return ChangeType.ORDER_AROUND_VERB
    if verbs:
        return ChangeType.ORDER_VERB
    if _tears_phrase(after, stimulus):
        return ChangeType.ORDER_WITHIN_PHRASE
    if any(stimulus.keys[index] in stimulus.language.negations for index in before):
        return ChangeType.ORDER_NEGATION
    loose = any(classes[index] in STRUCTURAL and stimulus.phrases[index] is None for index in before)
    return ChangeType.ORDER_STRUCTURAL_WORD if loose else ChangeType.ORDER_CONSTITUENTS


def _tears_phrase(order: Sequence[int], stimulus: Stimulus) -> bool:
    """Tell whether, in this order of the stimulus's words, one no longer follows its neighbour in a noun phrase."""
    for position, index in enumerate(order):
        phrase = stimulus.phrases[index]
        continues_phrase = index > 0 and phrase is not None and stimulus.phrases[index - 1] == phrase
        if continues_phrase and (position == 0 or order[position - 1] != index - 1):
            return True
    return False
