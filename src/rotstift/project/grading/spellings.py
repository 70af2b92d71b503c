"""Which of an item's texts are one answer. That follows from the settings and from what raters did with spellings."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from rotstift.language.text import answer_key, spelling_key
from rotstift.project.grading.decisions import Act, Decision, reach_verdict
from rotstift.project.grading.terms import Terms


class Merging(NamedTuple):
    """The rule by which an item's texts are merged into answers.

    `exact`: capitals and punctuation count. `apart` holds the spellings that raters made answers of their own.
    With `marks_stand`, a response that the platform has marked belongs to no answer.
    """

    exact: bool
    fold_sharp_s: bool
    apart: frozenset[str] = frozenset()
    marks_stand: bool = False

    def key(self, text: str) -> str:
        """Return what is compared of a text, unless its spelling is `apart`."""
        return (spelling_key if self.exact else answer_key)(text, fold_sharp_s=self.fold_sharp_s)

    def spelling(self, text: str) -> str:
        return spelling_key(text, fold_sharp_s=self.fold_sharp_s)

    def identify(self, text: str) -> str:
        """Return a key that is equal for the texts of one answer, and empty for a blank."""
        # No key has a line break, so a spelling that is apart cannot be taken for the key of the others.
        return f"\n{self.spelling(text)}" if self.apart and self.spelling(text) in self.apart else self.key(text)


class SpellingLog:
    """Follows an item's decisions spelling by spelling, to tell how its texts are merged."""

    def __init__(self, texts: Mapping[int, str], by_settings: Merging, terms: Terms) -> None:
        self._texts, self._by_settings, self._terms = texts, by_settings, terms
        self._histories: dict[str, dict[str, list[Decision]]] = defaultdict(lambda: defaultdict(list))
        self._pulled: dict[str, str] = {}  # the spelling that each batch set apart
        self._graded_differently: set[str] = set()

    @property
    def merging(self) -> Merging:
        if self._graded_differently:
            return self._by_settings._replace(exact=True)
        return self._by_settings._replace(apart=frozenset(self._pulled.values()))

    def enter(self, decision: Decision) -> None:
        if self._by_settings.exact or decision.response is not None:
            return
        merging, texts = self._by_settings, [self._texts[text] for text in decision.seen if text in self._texts]
        if decision.act is Act.APART:
            self._pulled[decision.batch] = merging.spelling(self._texts[decision.text])
        elif decision.act is Act.UNDO:
            self._pulled.pop(decision.batch, None)
        keys = {merging.spelling(text): merging.key(text) for text in texts}
        for spelling, key in keys.items():
            self._histories[key][spelling].append(decision)
        for key in set(keys.values()):
            self._graded_differently.discard(key)
            if len(self._histories[key]) > 1 and len(self._undisputed_grades(key)) > 1:
                self._graded_differently.add(key)

    def _undisputed_grades(self, key: str) -> set[float | None]:
        verdicts = (reach_verdict(history, self._terms) for history in self._histories[key].values())
        # Outdated grades too: a change of scale must not merge what a rater has told apart.
        return {verdict.opinions[0].grade for verdict in verdicts if verdict.opinions and not verdict.disputed}


def on_texts_left(
    decision: Decision, before: Mapping[int, str], left: Mapping[int, str], merging: Merging
) -> Decision | None:
    """Move a decision from erased texts to those that are spelt alike. None if no one else gave its answer."""
    if decision.texts <= left.keys():
        return decision
    lost = {merging.spelling(before[text]) for text in decision.seen - left.keys() if text in before}
    seen = {text for text, wording in left.items() if text in decision.seen or merging.spelling(wording) in lost}
    identity = merging.identify(before[decision.text])
    heirs = (text for text, wording in left.items() if merging.identify(wording) == identity)
    heir = decision.text if decision.text in left else min(seen, default=None) or next(heirs, None)
    if heir is None or (decision.act is Act.APART and not seen):
        return None
    return decision._replace(text=heir) if decision.spellings is None else decision.on(heir, seen)
