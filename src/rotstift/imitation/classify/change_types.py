"""Step 3, naming: the kind of each change, such as "form verb_tense" or "omitted determiner".

The first word says what happened and decides the rubric's categories. `weights.toml` says how often each kind is right.
"""

from collections.abc import Sequence

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.cases import check_case
from rotstift.imitation.classify.edits import Edit
from rotstift.imitation.results import Category
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.language import Familiarity, Language, LexicalEntry, WordClass
from rotstift.language.entries import CONTENT, STRUCTURAL, VERBS, CaseChange
from rotstift.language.spelling import without_accents

# The category where the sentence stays correct, and the one where it does not.
_CATEGORIES = {
    "form": (Category.GRAMMATICAL_CHANGE, Category.WRONG_FORM),
    "replaced": (Category.REPLACED_WORD, Category.WRONG_WORD),
    "preposition": (Category.GRAMMATICAL_CHANGE, Category.WRONG_PREPOSITION),
    "omitted": (Category.OMITTED_WORD, Category.MISSING_STRUCTURE),
    "added": (Category.ADDED_WORD, Category.EXTRA_STRUCTURE),
    "order": (Category.CHANGED_ORDER, Category.WRONG_ORDER),
}
# One such word spoils a change, whatever else belongs to it.
_FATAL = ("form malformed", "replaced unknown_word", "added unknown_word", "added repetition")
_CLASHES = ("form determiner_clashes", "form adjective_ending")
_DECLINED = (WordClass.DETERMINER, WordClass.PRONOUN)
_TAKES_OBJECT = (WordClass.PREPOSITION, WordClass.CONJUNCTION)
_NON_FINITE = frozenset({"participle", "zu", "gerund", "infinitive"})


def categories(kind: str) -> tuple[Category, Category]:
    return _CATEGORIES[kind.partition(" ")[0]]


def change_kind(edits: Sequence[Edit], stimulus: Stimulus) -> str:
    """Learners make the same changes, so each is named once, whatever else its responses hold."""
    change = tuple([(edit.step.action, edit.step.stimulus_index, edit.found, edit.word_class) for edit in edits])
    if (kind := stimulus.kinds.get(change)) is None:
        kind = stimulus.kinds[change] = _kind(edits, stimulus)
    return kind


def _kind(edits: Sequence[Edit], stimulus: Stimulus) -> str:
    kind = _kind_by_words(edits, stimulus)
    case = CaseChange.NO_OBJECTION if kind in _FATAL else check_case(edits, stimulus)
    if case is CaseChange.OTHER_NUMBER:
        return "form determiner_agrees"
    if case is CaseChange.PERHAPS_OTHER_NUMBER:
        return "form noun"
    if case is CaseChange.NO_OBJECTION or kind in _CLASHES:
        return kind
    return "form determiner_clashes" if len(edits) == 1 else "form several_endings"


def _kind_by_words(edits: Sequence[Edit], stimulus: Stimulus) -> str:
    if contraction := _contraction_kind(edits, stimulus.language):
        return contraction
    kinds = [_edit_kind(edit, stimulus) for edit in edits]
    if len(edits) == 1:
        return kinds[0]
    if fatal := next((kind for kind in kinds if kind in _FATAL), None):
        return fatal
    if all(edit.expected is None for edit in edits):
        return "added words"
    if edits[0].phrase is not None and all(edit.phrase == edits[0].phrase for edit in edits):
        return _phrase_kind(edits, kinds)
    if any(edit.word_class in VERBS for edit in edits):
        return _predicate_kind(edits)
    return "replaced wording"


def _phrase_kind(edits: Sequence[Edit], kinds: Sequence[str]) -> str:
    last = edits[-1]
    if last.word_class is WordClass.NOUN and not last.inflected:
        if last.replaced and edits[0].step.action is Action.PAIRED and edits[0].word_class is not WordClass.PREPOSITION:
            return "replaced noun_with_agreement"
        return "replaced wording"
    if edits[0].word_class is WordClass.PREPOSITION or (
        edits[0].found and WordClass.PREPOSITION in edits[0].found.classes
    ):
        return "preposition with_phrase"
    if last.word_class is WordClass.NOUN:
        return "form noun_with_agreement"
    return "form several_endings" if kinds[0] in _CLASHES else "form determiner_with_ending"


def _predicate_kind(edits: Sequence[Edit]) -> str:
    classes = {edit.word_class for edit in edits}
    if classes <= VERBS:
        return "form compound_tense" if any(edit.inflected for edit in edits) else "replaced verbs"
    if classes <= {*VERBS, WordClass.PREPOSITION}:
        return "form verb_with_particle"
    return "form subject_with_verb" if any(edit.inflected for edit in edits) else "replaced wording"


def _contraction_kind(edits: Sequence[Edit], language: Language) -> str | None:
    """Judge `beim` for `bei einem` as `bei dem` for `bei einem`."""
    sides = [edit.expected.key for edit in edits if edit.expected], [edit.found.key for edit in edits if edit.found]
    if not any(keys and keys[0] in language.contractions for keys in sides):
        return None
    above, below = ([part for key in keys for part in language.contractions.get(key, (key,))] for keys in sides)
    if above[:1] != below[:1] or max(len(above), len(below)) > 2:
        return None
    if len(above) != len(below):
        return "preposition article_fused" if len(below) == 2 else "preposition article_lost"
    first, second = (
        {cell for reading in language.listed.get(keys[1], ()) for cell in reading.cells} for keys in (above, below)
    )
    return "form contraction" if first & second else "form determiner_clashes"


def _edit_kind(edit: Edit, stimulus: Stimulus) -> str:
    expected, found = edit.expected, edit.found
    if found is None:
        return _omission_kind(edit, stimulus)
    unknown = found.familiarity is Familiarity.UNKNOWN and not stimulus.language.compound_head(found.key)
    if expected is None:
        before = max(edit.step.stimulus_index - 1, 0)
        if found.key in stimulus.keys[before : edit.step.stimulus_index + 1] and not stimulus.punctuation[before]:
            return "added repetition"
        if found.key in stimulus.language.optional_conjunctions and _opens_clause(edit.step.stimulus_index, stimulus):
            return "added optional"
        return "added unknown_word" if unknown else f"added {edit.word_class}"
    relation = edit.step.match.relation
    if relation is Relation.MALFORMED:
        return "form malformed_noun" if edit.word_class is WordClass.NOUN else "form malformed"
    if relation is Relation.RARE:
        return "replaced rare_lookalike"
    if relation is Relation.FORM:
        return _form_kind(edit, expected, found, stimulus)
    if unknown:
        return "replaced unknown_word"
    return _replacement_kind(edit, expected, found, stimulus.language)


def _opens_clause(index: int, stimulus: Stimulus) -> bool:
    """Whether a subject pronoun follows a content word, as in `think he is`."""
    if not 0 < index < len(stimulus.keys) - 1 or stimulus.punctuation[index - 1]:
        return False
    cells = stimulus.language.cells(stimulus.entries[index], WordClass.PRONOUN)
    return stimulus.classes[index - 1] in CONTENT and bool(cells) and all(cell.startswith("nom") for cell in cells)


def _is_optional(index: int, stimulus: Stimulus) -> bool:
    """`that` may go where a subject of its own follows: `know that he`, but not `dog that barks` or `like that car`."""
    if stimulus.keys[index] not in stimulus.language.optional_conjunctions or index == 0:
        return False
    if any(stimulus.punctuation[index - 1 : index + 2]) or stimulus.classes[index - 1] in _TAKES_OBJECT:
        return False
    following = stimulus.classes[index + 1 :]
    # The shortest clause is a pronoun and a verb, or a determiner, a noun and a verb.
    return WordClass.PRONOUN in following[:-1][:1] or WordClass.DETERMINER in following[:-2][:1]


def _omission_kind(edit: Edit, stimulus: Stimulus) -> str:
    if _is_optional(edit.step.stimulus_index, stimulus):
        return "omitted optional"
    if edit.word_class is WordClass.MODIFIER and edit.phrase is not None:
        return "omitted attribute"
    if edit.word_class is WordClass.PRONOUN and stimulus.language.cells(
        stimulus.entries[edit.step.stimulus_index], edit.word_class
    ) == {"dat"}:
        return "omitted dative_pronoun"
    return f"omitted {edit.word_class}"


def _agrees(word_class: WordClass, expected: LexicalEntry, found: LexicalEntry, language: Language) -> bool:
    return not language.cells(expected, word_class).isdisjoint(language.cells(found, word_class))


def _form_kind(edit: Edit, expected: LexicalEntry, found: LexicalEntry, stimulus: Stimulus) -> str:
    word_class, language = edit.word_class, stimulus.language
    agrees = _agrees(word_class, expected, found, language)
    if word_class in VERBS:
        return _verb_form_kind(edit, expected, found, stimulus)
    if word_class in _DECLINED:
        return _declined_kind(edit, agrees)
    if word_class is WordClass.NOUN:
        return "form noun"
    if word_class is WordClass.PREPOSITION:
        return "preposition replaced"
    if word_class is WordClass.MODIFIER and language.differ_in_ending(expected.key, found.key):
        return "form adjective_ending"
    return "form degree" if word_class is WordClass.MODIFIER else "form adverb"


def _verb_form_kind(edit: Edit, expected: LexicalEntry, found: LexicalEntry, stimulus: Stimulus) -> str:
    word_class, language = edit.word_class, stimulus.language
    if (
        stimulus.opens_sentence(edit.step.stimulus_index)
        and word_class is WordClass.VERB
        and "?" not in stimulus.punctuation
    ):
        return "form command"
    persons = (language.cells(expected, word_class) & language.cells(found, word_class)) - _NON_FINITE
    if not persons or not stimulus.is_finite(edit.step.stimulus_index):
        return "form verb_clashes"
    if not found.listed and any(found.key + ending in expected.families for ending in language.infinitives):
        return "form verb_shortened" if persons == {"1s"} else "form verb_clashes"
    return "form verb_accent" if without_accents(expected.key) == without_accents(found.key) else "form verb_tense"


def _declined_kind(edit: Edit, agrees: bool) -> str:
    """An article with no noun after it stands as a pronoun, and its gender is then not given."""
    word_class = WordClass.PRONOUN if edit.phrase is None else edit.word_class
    return f"form {word_class}_{'agrees' if agrees else 'clashes'}"


def _replacement_kind(edit: Edit, expected: LexicalEntry, found: LexicalEntry, language: Language) -> str:
    word_class, relation = edit.word_class, edit.step.match.relation
    same_class = word_class in found.classes or (word_class in VERBS and not VERBS.isdisjoint(found.classes))
    agrees = _agrees(word_class, expected, found, language)
    if word_class in _DECLINED and (same_class or (edit.phrase is None and found.classes[0] in _DECLINED)):
        return _declined_kind(edit, agrees)
    if same_class and word_class is WordClass.PREPOSITION:
        return "preposition replaced"
    if relation is Relation.LOOKALIKE and not (same_class and word_class is WordClass.ADVERB):
        return "replaced lookalike"
    if same_class and word_class in VERBS and not agrees:
        return "replaced verb_clashes"
    if relation is Relation.PART:
        return "replaced part_of_verb" if word_class in VERBS else "replaced part_of_word"
    if word_class is WordClass.AUXILIARY and same_class and not found.listed:
        return "replaced auxiliary_by_verb"
    if same_class or found.familiarity is Familiarity.UNKNOWN:
        return f"replaced {word_class}"
    descriptive = {word_class, found.classes[0]} == {WordClass.ADVERB, WordClass.MODIFIER}
    if descriptive:
        return "replaced modifier"
    return "replaced content_word" if STRUCTURAL.isdisjoint((word_class, found.classes[0])) else "replaced other_class"


def order_kind(steps: Sequence[Step], places: Sequence[int], stimulus: Stimulus) -> str:
    window = steps[places[0] : places[-1] + 1]
    before = [step.stimulus_index for step in window if step.action in (Action.PAIRED, Action.MOVED_FROM)]
    after = [step.stimulus_index for step in window if step.action in (Action.PAIRED, Action.MOVED_TO)]
    classes = stimulus.classes
    if [classes[index] for index in before] == [classes[index] for index in after]:
        swapped = [classes[old] for old, new in zip(before, after, strict=True) if old != new]
        if CONTENT.issuperset(swapped):
            return "order exchange"
    verbs = [index for index in before if classes[index] in VERBS]
    if len(verbs) == 1 and verbs[0] not in (before[0], before[-1], after[0], after[-1]):
        ahead = [set(order[: order.index(verbs[0])]) for order in (before, after)]
        if ahead[0].isdisjoint(ahead[1]):
            return "order around_verb"
    if verbs:
        return "order verb"
    torn = any(
        stimulus.phrases[index] is not None
        and stimulus.phrases[index - 1] == stimulus.phrases[index]
        and after[max(place - 1, 0)] != index - 1
        for place, index in enumerate(after)
        if index
    )
    if torn:
        return "order within_phrase"
    if any(stimulus.keys[index] in stimulus.language.negations for index in before):
        return "order negation"
    loose = any(classes[index] in STRUCTURAL and stimulus.phrases[index] is None for index in before)
    return "order structural_word" if loose else "order constituents"
