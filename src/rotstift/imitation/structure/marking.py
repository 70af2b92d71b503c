"""Finding a target's span in its stimulus, and the correct sentences that its accepted forms give."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.imitation.results import Span
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.text.stimulus import checked_words
from rotstift.imitation.text.tokens import split_pieces
from rotstift.language.segmenting import has_loose_spacing
from rotstift.records import Target

MAX_FORMS = 20
_QUOTED_CHARACTERS = 60
_BETWEEN_FORMS = re.compile(r"[|｜;；\n]|(?<!\d)/")
_BRACKETS = re.compile(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)")


class MarkedSentence(NamedTuple):
    """A sentence, and where the target is in it."""

    sentence: str
    span: Span

    @property
    def form(self) -> str:
        return self.sentence[slice(*self.span)]


class Marked(NamedTuple):
    """A stimulus with its target, and the same sentence with each accepted form."""

    stimulus: MarkedSentence
    accepted: Sequence[MarkedSentence]

    @property
    def grammatical(self) -> bool:
        return self.stimulus in self.accepted


@lru_cache(maxsize=256)
def mark(stimulus: str, target: Target, rubric: Rubric, language: str) -> Marked:
    """Find the target in the stimulus, and refuse one that is not there or contradicts itself."""

    def keys(text: str) -> list[str]:
        return [piece.key for piece in split_pieces(text, rubric.preparation, rubric.language(language))]

    own = MarkedSentence(stimulus, _find_span(stimulus, target.span, rubric, language))
    forms = [form.strip() for form in _BETWEEN_FORMS.split(target.accepted) if form.strip()]
    if len(forms) > MAX_FORMS:
        raise InputError("A target can have at most {most} accepted forms. Keep the likeliest.", most=MAX_FORMS)
    if not all(map(keys, forms)):
        raise _needs_neighbour()
    others = [_with_form(own, form) for form in forms if keys(form) != keys(own.form)]
    for other in others:
        checked_words(other.sentence, rubric, language)
    span, lists_span = own.form[:_QUOTED_CHARACTERS], len(others) < len(forms)
    if target.grammatical is False and (lists_span or not forms):
        raise InputError(
            "The stimulus is marked as ungrammatical. Under “accepted”, give the corrections of “{span}”, "
            "and not those words themselves.",
            span=span,
        )
    if target.grammatical is None and others and not lists_span:
        raise InputError(
            "It is not said whether “{span}” is right as it stands. Under “grammatical”, give yes or no.", span=span
        )
    return Marked(own, others if target.grammatical is False else [own, *others])


def _find_span(stimulus: str, written: str, rubric: Rubric, language: str) -> Span:
    """Find the words of a span. In `saw [the] dog`, those outside the brackets only tell which `the` is meant."""
    bracketed = _BRACKETS.fullmatch(written)
    before, inside, after, pieces = (
        split_pieces(text, rubric.preparation, rubric.language(language))
        for text in (*(bracketed.groups() if bracketed else ("", written, "")), stimulus)
    )
    if not inside:
        raise _needs_neighbour()
    wanted, keys = [piece.key for piece in (*before, *inside, *after)], [piece.key for piece in pieces]
    starts = [at + len(before) for at in range(len(keys)) if keys[at : at + len(wanted)] == wanted]
    values = {"span": written[:_QUOTED_CHARACTERS], "stimulus": stimulus[:_QUOTED_CHARACTERS]}
    if not starts:
        raise InputError(
            "The span “{span}” is not in the stimulus “{stimulus}”. Copy whole words from the stimulus, "
            "with any error that they have.",
            **values,
        )
    if len(starts) > 1:
        raise InputError(
            "The span “{span}” stands more than once in the stimulus “{stimulus}”. Add a neighbouring word, and put "
            "the span itself in square brackets, as in “saw [the] dog”.",
            **values,
        )
    return pieces[starts[0]].span[0], pieces[starts[0] + len(inside) - 1].span[1]


def _needs_neighbour() -> InputError:
    return InputError(
        "A span and each accepted form need a word. For a word that is missing or too many, include its neighbour: "
        "the span “teacher” with the accepted form “a teacher”."
    )


def _with_form(own: MarkedSentence, form: str) -> MarkedSentence:
    before, after = own.sentence[: own.span[0]], own.sentence[own.span[1] :]
    # An elided word has no space after it, which the word in its place may need.
    if not has_loose_spacing(form):
        before += " " * bool(before[-1:].strip())
        after = " " * after[:1].isalnum() + after
    return MarkedSentence(before + form + after, (len(before), len(before) + len(form)))
