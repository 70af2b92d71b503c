"""Steps 1 to 3 for one response: everything that can be said of it before any question of judgement is answered."""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.imitation.align.alignment import IN_RESPONSE, Action, Step, align
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.change_types import change_kind, order_kind
from rotstift.imitation.classify.edits import Edit, changed_sentence, find_edits, group_edits, reorderings
from rotstift.imitation.classify.loss import Loss, chance_of_too_little, find_loss, repeated_words
from rotstift.imitation.results import Category, Measures
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.measures import measure
from rotstift.imitation.text.response import prepare_response
from rotstift.imitation.text.stimulus import Stimulus, read_stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import WordClass

Places = tuple[int, ...]
_NEAR = 2
_SLIP_CATEGORIES = {Relation.TYPO: Category.TYPO, Relation.SPELLING: Category.SPELLING}


class Finding(NamedTuple):
    """A deviation whose category is certain. It counts once, and is shown once for each of its `parts`."""

    category: Category
    parts: tuple[Places, ...]
    detail: str = ""


TOO_MANY_TYPOS = Finding(Category.SPELLING, ())


class Change(NamedTuple):
    """A deviation whose category depends on whether the sentence is still correct."""

    kind: str
    places: Places


class Analysis(NamedTuple):
    """Places index `steps`. `loss` is the evidence that much is lost, `too_little` the chance of that category."""

    stimulus: Stimulus
    response: str
    words: Sequence[Word]
    steps: Sequence[Step]
    findings: Sequence[Finding]
    changes: Sequence[Change]
    loss: Loss | None
    repeated: int
    too_little: float
    measures: Measures

    def changes_are_near(self) -> bool:
        """Whether all changes are in one clause, or few words apart, and so may depend on each other."""
        last = len(self.stimulus.keys) - 1
        starts = [min(self.steps[change.places[0]].stimulus_index, last) for change in self.changes]
        return max(starts) - min(starts) <= _NEAR or len({self.stimulus.clauses[start] for start in starts}) == 1

    def changes_touch(self) -> bool:
        first, second = (change.places for change in self.changes)
        return any(abs(a - b) <= 1 for a in first for b in second)

    def with_changes_linked(self) -> "Analysis":
        places = tuple(sorted({place for change in self.changes for place in change.places}))
        return self._replace(changes=[Change("form linked", places)])

    def sentence_pair(self, change: Change) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The stimulus, and the stimulus with this one change, as a judge needs them."""
        sentence = self.stimulus, self.words, self.steps
        changed = changed_sentence(*sentence, change.places, reordering=change.kind.startswith("order"))
        return changed_sentence(*sentence, ()), changed


def analyse(stimulus_text: str, response: str, rubric: Rubric, language: str) -> Analysis:
    stimulus = read_stimulus(stimulus_text, rubric, language)
    words, typed = prepare_response(response, stimulus)
    steps = align(stimulus, words)
    findings = _slips(stimulus, words, steps)
    by_levels = rubric.method == "levels"
    repeated = repeated_words(steps, stimulus)
    too_little = chance_of_too_little(repeated, stimulus) if by_levels else float(not repeated)
    edits = find_edits(stimulus, words, steps)
    loss = None
    if by_levels and edits:
        omissions = _omissions(edits, stimulus)
        if too_little != 1 and not (omissions and omissions.category is Category.MUCH_LOST):
            loss = find_loss(edits, stimulus)
        if omissions:
            findings.append(omissions)
            edits = [edit for edit in edits if edit.found or edit.absorbed]
    changes = [
        Change(change_kind(group, stimulus), tuple([edit.place for edit in group]))
        for group in group_edits(edits, stimulus)
    ]
    for places in reorderings(steps):
        _add_reordering(changes, Change(order_kind(steps, places, stimulus), tuple(places)))
    count = len([chance for chance in repeated if chance >= 0.5])
    return Analysis(
        stimulus, response, words, steps, findings, changes, loss, count, too_little, measure(stimulus, typed)
    )


def _add_reordering(changes: list[Change], reordering: Change) -> None:
    """A verb that moves because its tense or its clause's conjunction has changed is a part of that change."""
    first, last = reordering.places[0], reordering.places[-1]
    for index, change in enumerate(changes) if len(reordering.places) == 2 else ():
        new_tense = change.kind == "form compound_tense" and (first in change.places or last in change.places)
        new_clause = (
            change.kind.endswith(" conjunction")
            and reordering.kind == "order verb"
            and -1 <= first - change.places[0] <= 3
        )
        if new_tense or new_clause:
            kind = change.kind if new_tense else "form clause_type"
            changes[index] = Change(kind, tuple(sorted({*change.places, first, last})))
            return
    changes.append(reordering)


def _omissions(edits: Sequence[Edit], stimulus: Stimulus) -> Finding | None:
    """Several omitted words are one deviation, whichever they are."""
    rules = stimulus.rubric.loss
    places = [edit.place for edit in edits if edit.found is None and not edit.absorbed]
    much = stimulus.syllables <= rules.short_syllables and len(places) >= rules.much_omitted_short
    if not much and len(places) < rules.several_omitted:
        return None
    parts: list[Places] = []
    for place in places:
        parts.append((*parts.pop(), place) if parts and parts[-1][-1] == place - 1 else (place,))
    return Finding(Category.MUCH_LOST if much else Category.SEVERAL_OMITTED, tuple(parts), "omitted")


def _slips(stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step]) -> list[Finding]:
    """Typos, misspellings and capitals."""
    findings = []
    capitals: list[Places] = []
    for place, step in enumerate(steps):
        if step.action not in IN_RESPONSE:
            continue
        word = words[step.response_index]
        if not word.before and step.response_index:
            previous = next(p for p in range(place - 1, -1, -1) if steps[p].action in IN_RESPONSE)
            category, detail = (Category.GRAMMATICAL_CHANGE, "") if word.note else (Category.TYPO, "space")
            findings.append(Finding(category, ((previous, place),), detail))
            if word.note:
                continue
        if step.action is Action.ADDED or word.text == stimulus.words[step.stimulus_index].text:
            continue
        if slip := _word_slip(word, step, place):
            findings.append(slip)
        if _has_wrong_capital(word, step, stimulus):
            capitals.append((place,))
    if capitals:
        groups = [tuple(capitals)] if stimulus.rubric.counting.capitals_once else [(part,) for part in capitals]
        findings += [Finding(Category.CAPITALS, parts) for parts in groups]
    return [*findings, TOO_MANY_TYPOS] if _has_too_many_typos(findings, stimulus.rubric) else findings


def _has_too_many_typos(findings: Sequence[Finding], rubric: Rubric) -> bool:
    if rubric.method != "levels" or len(findings) <= rubric.typos.tolerated:
        return False
    return sum(finding.category is Category.TYPO for finding in findings) > rubric.typos.tolerated


def _word_slip(word: Word, step: Step, place: int) -> Finding | None:
    if word.note == "fused":
        return Finding(Category.GRAMMATICAL_CHANGE, ((place,),))
    if " " in word.text or "\u00a0" in word.text:
        return Finding(Category.SPELLING, ((place,),), "split")
    if word.note == "cut":
        return Finding(Category.SPELLING, ((place,),), "cut")
    category = _SLIP_CATEGORIES.get(step.match.relation)
    return Finding(category, ((place,),)) if category else None


def _has_wrong_capital(word: Word, step: Step, stimulus: Stimulus) -> bool:
    expected = stimulus.words[step.stimulus_index]
    same_initial = word.text[0].isupper() == expected.text[0].isupper()
    if same_initial and (word.text.isupper() == expected.text.isupper() or len(word.text) == 1):
        return False
    if (
        step.response_index == 0
        or word.key[0].isdigit()
        or expected.key in stimulus.signs
        or expected.key in stimulus.language.either_capital
        or step.match.repeated < 0.9
    ):
        return False
    another_form = step.match.relation is Relation.FORM
    if (stimulus.opens_sentence(step.stimulus_index) or another_form) and stimulus.classes[
        step.stimulus_index
    ] is not WordClass.NOUN:
        return False
    # Phones put a capital after every full stop.
    return same_initial or not (word.text[0].isupper() and any(sign in word.before for sign in ".!?"))
