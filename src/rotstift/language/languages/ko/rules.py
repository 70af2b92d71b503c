"""Korean's own rules for words: a word is a stem with its particles or endings, as it stands between spaces."""

import unicodedata

from rotstift.language.base import Language

# Endings fuse with a stem's last syllable, so stems are compared letter by letter: 탑니다, 타요 and 탔다 share 타.
_FUSED_CONSONANTS = "\u11ab\u11af\u11b8\u11bb"  # ㄴ ㄹ ㅂ ㅆ at the end of a syllable
_FUSED_VOWELS = str.maketrans("\u116a\u116f\u1167\u116b", "\u1169\u116e\u1175\u116c")  # 봐 is 보, 줘 주, 셔 시, 돼 되
_HONORIFIC = "시"
_TENSES = ("었", "았", "겠")


class Korean(Language):
    """The Korean language. `Language` says what each method is for."""

    def divide(self, unspaced: str) -> list[str]:
        return [unspaced]

    def may_follow_word(self, rest: str) -> bool:
        return rest not in self.noun_endings and rest not in self.endings

    def base_form(self, key: str) -> str:
        return self._open_class_lemmas(key)[0]

    def _open_class_lemmas(self, key: str) -> tuple[str, ...]:
        """Return the stems that the word may have: as a noun, and as a verb."""
        nouns = [key.removesuffix(particle) for particle in self.noun_endings if key[1:].endswith(particle)]
        verbs = [_verb_stem(key.removesuffix(ending)) for ending in self.endings if key[1:].endswith(ending)]
        return (*sorted(nouns, key=len), *verbs) or (key,)


def _verb_stem(stem: str) -> str:
    if stem[1:].endswith(_TENSES):
        stem = stem[:-1]
    last = unicodedata.normalize("NFD", stem[-1]).rstrip(_FUSED_CONSONANTS).translate(_FUSED_VOWELS)
    stem = stem[:-1] + unicodedata.normalize("NFC", last).replace("해", "하")
    return stem[0] + stem[1:].removesuffix(_HONORIFIC) + "다"
