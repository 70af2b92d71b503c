"""Step 3, naming: which differing words belong together as one change, and the stimulus with only that change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from rotstift.imitation.align.alignment import IN_STIMULUS, Action, Step
from rotstift.imitation.align.word_match import SLIPS, Relation
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity, LexicalEntry, WordClass
from rotstift.language.entries import FRAME, STRUCTURAL, VERBS

_INFLECTED = frozenset({Relation.FORM, Relation.MALFORMED})
_UNMATCHED = frozenset({Relation.LOOKALIKE, Relation.PART, Relation.OTHER})

# More words than this, given up for a replacement, are left out rather than put another way.
_MOST_ABSORBED = 2
# A response with more edits is beyond repair, and pairing them all would take long.
_MOST_GROUPED = 30


@dataclass(slots=True, eq=False)
class Edit:
    """A word that is omitted, added, or replaced by another word or form. `place` is its column."""

    place: int
    step: Step
    word_class: WordClass
    expected: LexicalEntry | None
    found: LexicalEntry | None
    phrase: int | None
    clause: int
    inflected: bool = False
    replaced: bool = False
    # Unmatched words side by side share a block.
    block: int | None = None
    absorbed: bool = False


def find_edits(stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step]) -> list[Edit]:
    edits = []
    blocks: list[list[Edit]] = []
    for place, step in enumerate(steps):
        if step.match.relation in SLIPS or step.action is Action.MOVED_TO:
            continue
        edits.append(edit := _edit(stimulus, words, place, step))
        if step.match.relation in _UNMATCHED:
            if not blocks or blocks[-1][-1].place != place - 1:
                blocks.append([])
            blocks[-1].append(edit)
            edit.block = blocks[-1][0].place
    for block in blocks:
        if len(block) > 1:
            _absorb_omissions(block, words)
    for before, edit in pairwise(edits):
        if before.found and before.found.key in stimulus.language.contractions and edit.place == before.place + 1:
            edit.absorbed |= edit.found is None and edit.word_class is WordClass.DETERMINER
    return edits


def _edit(stimulus: Stimulus, words: Sequence[Word], place: int, step: Step) -> Edit:
    index, relation = step.stimulus_index, step.match.relation
    found = None if step.action is Action.OMITTED else stimulus.read(words[step.response_index].key).entry
    if found and found.familiarity is Familiarity.RARE and _shows_no_noun(words[step.response_index], step, stimulus):
        found = stimulus.language.unless_obscure_noun(found)
    if found is None or step.action is not Action.ADDED:
        word_class, phrase, clause = stimulus.classes[index], stimulus.phrases[index], stimulus.clauses[index]
        inflected, replaced = relation in _INFLECTED, relation in _UNMATCHED and step.action is Action.PAIRED
        return Edit(place, step, word_class, stimulus.entries[index], found, phrase, clause, inflected, replaced)
    word_class = found.classes[0]
    if WordClass.NOUN in found.classes and step.response_index and words[step.response_index].text[0].isupper():
        word_class = WordClass.NOUN
    phrase = stimulus.phrases[index] if index < len(stimulus.keys) and word_class in FRAME else None
    return Edit(place, step, word_class, None, found, phrase, stimulus.clauses[max(index - 1, 0)])


def _shows_no_noun(word: Word, step: Step, stimulus: Stimulus) -> bool:
    """Whether a new word has neither a noun's capital nor a noun's place."""
    return step.match.relation is Relation.OTHER and word.text[0].islower() and not _in_nouns_place(step, stimulus)


def _in_nouns_place(step: Step, stimulus: Stimulus) -> bool:
    return step.action is not Action.ADDED and stimulus.classes[step.stimulus_index] is WordClass.NOUN


def _absorb_omissions(block: Sequence[Edit], words: Sequence[Word]) -> None:
    """A few omitted words beside a new one are put another way, not left out."""
    omitted = [edit for edit in block if edit.found is None]
    if not 0 < len(omitted) < len(block):
        return
    breaks_off = omitted[-1].step.response_index == len(words)
    if len(omitted) <= _MOST_ABSORBED - breaks_off and any(
        edit.found and edit.found.familiarity and edit.step.match.relation is not Relation.LOOKALIKE for edit in block
    ):
        for edit in omitted:
            edit.absorbed = not (edit.step.response_index < len(words) and words[edit.step.response_index].follows_gap)


def group_edits(edits: Sequence[Edit], stimulus: Stimulus) -> list[list[Edit]]:
    """Edits that are one change, however many words it touches."""
    groups = [[edit] for edit in edits]
    if not 2 <= len(edits) <= _MOST_GROUPED:
        return groups
    by_phrase = stimulus.rubric.counting.once_per_phrase
    for a, b in combinations(edits, 2):
        if _one_wording(a, b) or (by_phrase and (_one_phrase(a, b) or _one_predicate(a, b, stimulus))):
            joined = [edit for group in groups if a in group or b in group for edit in group]
            joined.sort(key=lambda edit: edit.place)
            groups = [joined if joined[0] in group else group for group in groups if group[0] not in joined[1:]]
    return groups


def _one_wording(a: Edit, b: Edit) -> bool:
    """Several words for one, or one for several: `kürzlich` for `vor Kurzem`, `beim` for `bei einem`."""
    if b.place != a.place + 1:
        return False
    if a.absorbed or b.absorbed:
        return a.block == b.block or (b.absorbed and a.inflected and a.word_class is WordClass.PREPOSITION)
    added = [edit for edit in (a, b) if edit.expected is None]
    if a.block is None or a.block != b.block or not added:
        return False
    return len(added) == 1 or a.word_class in STRUCTURAL or b.word_class in STRUCTURAL


def _one_phrase(a: Edit, b: Edit) -> bool:
    """Within a noun phrase, the small words and the endings all depend on each other."""
    if a.phrase is None or a.phrase != b.phrase:
        return False
    dependent = [edit.inflected or edit.word_class in FRAME for edit in (a, b)]
    return all(dependent) or (dependent[0] and b.replaced and b.word_class is WordClass.NOUN)


def _one_predicate(a: Edit, b: Edit, stimulus: Stimulus) -> bool:
    """The parts of one verb, or a verb that follows its changed subject."""
    return a.clause == b.clause and (_serves(b, a, stimulus) or _serves(a, b, stimulus))


def _serves(other: Edit, verb: Edit, stimulus: Stimulus) -> bool:
    if not (verb.word_class in VERBS and verb.expected and verb.found):
        return False
    if other.word_class in (WordClass.AUXILIARY, WordClass.MODAL):
        return verb.inflected and other.step.action is not Action.PAIRED
    if other.word_class is WordClass.VERB and other.expected is None:
        return verb.word_class is not WordClass.VERB
    if other.word_class is WordClass.PREPOSITION and other.phrase is None and other.step.action is not Action.PAIRED:
        return verb.word_class is WordClass.VERB and (
            verb.step.match.relation is Relation.PART or abs(other.place - verb.place) == 1
        )
    if other.word_class is WordClass.PRONOUN and other.step.action is not Action.PAIRED:
        # A command gains or loses its pronoun: `Warten Sie` for `Warte`.
        return verb.inflected and stimulus.opens_sentence(verb.step.stimulus_index) and other.place == verb.place + 1
    return _is_new_subject(other, stimulus) and verb.step.match.relation is Relation.FORM


def _is_new_subject(edit: Edit, stimulus: Stimulus) -> bool:
    if edit.word_class is WordClass.NOUN:
        governed = edit.phrase is not None and stimulus.classes[edit.phrase] is WordClass.PREPOSITION
        return edit.step.match.relation is Relation.FORM and not governed
    return edit.word_class is WordClass.PRONOUN and all(
        entry and any(cell.startswith("nom") for reading in entry.listed for cell in reading.cells)
        for entry in (edit.expected, edit.found)
    )


def reorderings(steps: Sequence[Step]) -> list[list[int]]:
    """The columns of each change of order. Moves that cross or touch are one change."""
    ends: dict[int, list[int]] = {}
    for place, step in enumerate(steps):
        if step.action is Action.MOVED_FROM or step.action is Action.MOVED_TO:
            ends.setdefault(step.stimulus_index, []).append(place)
    groups: list[list[int]] = []
    for first, last in ends.values():
        if groups and first <= groups[-1][-1]:
            groups[-1] = sorted((*groups[-1], first, last))
        else:
            groups.append([first, last])
    return groups


def changed_sentence(
    stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step], places: Sequence[int], *, reordering: bool = False
) -> tuple[str, ...]:
    """The stimulus's words and punctuation, with the response's words in these columns only."""
    tokens: list[str] = []
    sign = ""
    for token, step, own in _tokens(stimulus, words, steps, frozenset(places), reordering):
        # A word added at the end of a clause comes before the comma, unless the learner put it after.
        if sign and token and (own or sign in words[step.response_index].before):
            tokens.append(sign)
            sign = ""
        if token:
            tokens.append(token if tokens else token[0].upper() + token[1:])
        if own and tokens:
            sign = stimulus.punctuation[step.stimulus_index] or sign
    return (*tokens, sign) if sign else tuple(tokens)


def _tokens(
    stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step], places: frozenset[int], reordering: bool
) -> Iterator[tuple[str, Step, bool]]:
    """Each column's word, and whether the column is one of the stimulus."""
    arrivals = {steps[place].stimulus_index for place in places if steps[place].action is Action.MOVED_TO}
    for place, step in enumerate(steps):
        own = step.action in IN_STIMULUS
        if place not in places:
            token = _as_in_stimulus(stimulus, step.stimulus_index) if own else ""
        elif reordering:
            token = "" if own else _as_in_stimulus(stimulus, step.stimulus_index)
        elif step.action is Action.OMITTED or (own and step.stimulus_index in arrivals):
            token = ""
        elif step.match.relation in SLIPS:
            token = _as_in_stimulus(stimulus, step.stimulus_index)
        else:
            token = _as_in_dictionary(stimulus, words, step)
        yield token, step, own


def _as_in_stimulus(stimulus: Stimulus, index: int) -> str:
    text = stimulus.words[index].text
    return text if index or stimulus.classes[index] is WordClass.NOUN else text[0].lower() + text[1:]


def _as_in_dictionary(stimulus: Stimulus, words: Sequence[Word], step: Step) -> str:
    """The typed word with its umlauts and its right capital, which are not the judge's business."""
    word = words[step.response_index]
    entry = stimulus.read(word.key).entry
    if entry.familiarity is Familiarity.UNKNOWN and stimulus.language.compound_head(entry.key):
        return entry.key.capitalize()
    capital = (
        _in_nouns_place(step, stimulus)
        or (step.response_index > 0 and word.text[0].isupper())
        or len(entry.classes) == 1
    )
    return entry.key.capitalize() if capital and WordClass.NOUN in entry.classes else entry.key
