"""Spanish's own rule: the present subjunctive has the vowel of the other conjugation."""

import re

from rotstift.language.base import Language
from rotstift.language.entries import LexicalEntry, WordClass

_ENDING_IN_E, _ENDING_IN_A = re.compile("e(s|n|mos)?$"), re.compile("(?<!í)a(s|n|mos)?$")
_PAST_IN_E = re.compile("ste$")


class Spanish(Language):
    """The Spanish language. `Language` says what each method is for."""

    def cells(self, entry: LexicalEntry, word_class: WordClass) -> frozenset[str]:
        cells = super().cells(entry, word_class)
        if word_class is not WordClass.VERB or entry.listed or "participle" in cells:
            return cells
        # The moods cannot stand in each other's place, as two tenses can.
        return frozenset(f"subjunctive.{cell}" for cell in cells) if self._is_subjunctive(entry) else cells

    def _is_subjunctive(self, entry: LexicalEntry) -> bool:
        verb = next((lemma for lemma in self.lemmas(entry.key) if lemma.endswith(self.infinitives)), "")
        if verb.endswith("ar"):
            return bool(_ENDING_IN_E.search(entry.key)) and not _PAST_IN_E.search(entry.key)
        return bool(verb and _ENDING_IN_A.search(entry.key))
