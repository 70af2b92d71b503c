"""The types of change that the scorer tells apart. `score/weights.toml` says how often each leaves a sentence right."""

from enum import StrEnum

from rotstift.imitation.results import Category


class ChangeType(StrEnum):
    """What a learner did to the stimulus. The value is its key in the weight files, and starts with its group."""

    FORM_DETERMINER_AGREES = "form determiner_agrees"  # another determiner that fits its noun
    FORM_DETERMINER_CLASHES = "form determiner_clashes"
    FORM_PRONOUN_AGREES = "form pronoun_agrees"
    FORM_PRONOUN_CLASHES = "form pronoun_clashes"
    FORM_VERB_TENSE = "form verb_tense"
    FORM_VERB_ACCENT = "form verb_accent"  # differs only in an accent or umlaut: konnte, könnte
    FORM_VERB_SHORTENED = "form verb_shortened"  # hab for habe
    FORM_CLAUSE_TYPE = "form clause_type"  # another conjunction, with the word order that it needs
    FORM_LINKED = "form linked"  # changes that are right only together
    FORM_COMMAND = "form command"
    FORM_VERB_CLASHES = "form verb_clashes"
    FORM_NOUN = "form noun"
    FORM_ADJECTIVE_ENDING = "form adjective_ending"
    FORM_DEGREE = "form degree"
    FORM_ADVERB = "form adverb"
    FORM_MALFORMED = "form malformed"  # no word, and wrongly inflected: gehte
    FORM_MALFORMED_NOUN = "form malformed_noun"
    FORM_CONTRACTION = "form contraction"
    FORM_SEVERAL_ENDINGS = "form several_endings"
    FORM_DETERMINER_WITH_ENDING = "form determiner_with_ending"
    FORM_NOUN_WITH_AGREEMENT = "form noun_with_agreement"
    FORM_COMPOUND_TENSE = "form compound_tense"
    FORM_VERB_WITH_PARTICLE = "form verb_with_particle"
    FORM_SUBJECT_WITH_VERB = "form subject_with_verb"

    PREPOSITION_REPLACED = "preposition replaced"
    PREPOSITION_WITH_PHRASE = "preposition with_phrase"
    PREPOSITION_ARTICLE_FUSED = "preposition article_fused"  # beim for bei
    PREPOSITION_ARTICLE_LOST = "preposition article_lost"  # bei for beim

    REPLACED_CONTENT_WORD = "replaced content_word"
    REPLACED_AUXILIARY_BY_VERB = "replaced auxiliary_by_verb"
    REPLACED_NOUN = "replaced noun"
    REPLACED_VERB = "replaced verb"
    REPLACED_MODIFIER = "replaced modifier"
    REPLACED_ADVERB = "replaced adverb"
    REPLACED_AUXILIARY = "replaced auxiliary"
    REPLACED_MODAL = "replaced modal"
    REPLACED_CONJUNCTION = "replaced conjunction"
    REPLACED_VERB_CLASHES = "replaced verb_clashes"
    REPLACED_VERBS = "replaced verbs"
    REPLACED_OTHER_CLASS = "replaced other_class"
    REPLACED_LOOKALIKE = "replaced lookalike"  # another word, a letter or two away
    REPLACED_SMALL_LOOKALIKE = "replaced small_lookalike"  # the same, for a structural word: seid for seit
    REPLACED_RARE_LOOKALIKE = "replaced rare_lookalike"  # the same, but so rare that it may be a misspelling
    REPLACED_UNKNOWN_WORD = "replaced unknown_word"
    REPLACED_PART_OF_WORD = "replaced part_of_word"
    REPLACED_PART_OF_VERB = "replaced part_of_verb"
    REPLACED_NOUN_WITH_AGREEMENT = "replaced noun_with_agreement"
    REPLACED_WORDING = "replaced wording"  # several words put another way
    REPLACED_REBUILT = "replaced rebuilt"  # the new words of a sentence that is right as a whole

    OMITTED_DETERMINER = "omitted determiner"
    OMITTED_PREPOSITION = "omitted preposition"
    OMITTED_PRONOUN = "omitted pronoun"
    OMITTED_DATIVE_PRONOUN = "omitted dative_pronoun"
    OMITTED_AUXILIARY = "omitted auxiliary"
    OMITTED_MODAL = "omitted modal"
    OMITTED_CONJUNCTION = "omitted conjunction"
    OMITTED_ADVERB = "omitted adverb"
    OMITTED_NOUN = "omitted noun"
    OMITTED_VERB = "omitted verb"
    OMITTED_MODIFIER = "omitted modifier"
    OMITTED_ATTRIBUTE = "omitted attribute"
    OMITTED_OPTIONAL = "omitted optional"  # a conjunction that may go: know (that) he

    ADDED_DETERMINER = "added determiner"
    ADDED_PLURAL_ARTICLE = "added plural_article"  # one that fits a bare plural: von den Häusern
    ADDED_PREPOSITION = "added preposition"
    ADDED_PRONOUN = "added pronoun"
    ADDED_AUXILIARY = "added auxiliary"
    ADDED_MODAL = "added modal"
    ADDED_CONJUNCTION = "added conjunction"
    ADDED_ADVERB = "added adverb"
    ADDED_NOUN = "added noun"
    ADDED_OBJECT = "added object"  # a bare noun before an infinitive: Auto fahren
    ADDED_VERB = "added verb"
    ADDED_MODIFIER = "added modifier"
    ADDED_WORDS = "added words"
    ADDED_OPTIONAL = "added optional"
    ADDED_REPETITION = "added repetition"
    ADDED_UNKNOWN_WORD = "added unknown_word"

    ORDER_EXCHANGE = "order exchange"  # two content words of one class swap places
    ORDER_AROUND_VERB = "order around_verb"  # the words before the verb and after it swap sides
    ORDER_NEGATION = "order negation"
    ORDER_VERB = "order verb"
    ORDER_WITHIN_PHRASE = "order within_phrase"
    ORDER_STRUCTURAL_WORD = "order structural_word"
    ORDER_CONSTITUENTS = "order constituents"
    ORDER_REBUILT = "order rebuilt"  # the new order of a sentence that is right as a whole

    @property
    def is_reordering(self) -> bool:
        return self.startswith("order")

    @property
    def categories(self) -> tuple[Category, Category]:
        """The rubric's category where the sentence stays correct, and the one where it does not."""
        return _CATEGORIES_BY_GROUP[self.partition(" ")[0]]


# One such word spoils a change, whatever else belongs to it.
BEYOND_MENDING = frozenset(
    {
        ChangeType.FORM_MALFORMED,
        ChangeType.REPLACED_UNKNOWN_WORD,
        ChangeType.ADDED_UNKNOWN_WORD,
        ChangeType.ADDED_REPETITION,
    }
)
# Endings that do not fit their phrase.
CLASHES = frozenset(
    {
        ChangeType.FORM_DETERMINER_CLASHES,
        ChangeType.FORM_ADJECTIVE_ENDING,
        ChangeType.FORM_SEVERAL_ENDINGS,
        ChangeType.FORM_MALFORMED_NOUN,
    }
)
_CATEGORIES_BY_GROUP = {
    "form": (Category.GRAMMATICAL_CHANGE, Category.WRONG_FORM),
    "replaced": (Category.REPLACED_WORD, Category.WRONG_WORD),
    "preposition": (Category.GRAMMATICAL_CHANGE, Category.WRONG_PREPOSITION),
    "omitted": (Category.OMITTED_WORD, Category.MISSING_STRUCTURE),
    "added": (Category.ADDED_WORD, Category.EXTRA_STRUCTURE),
    "order": (Category.CHANGED_ORDER, Category.WRONG_ORDER),
}
