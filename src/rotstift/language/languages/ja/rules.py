"""Japanese's own rules for words: a verb or an adjective is one word with its endings, and a particle another."""

import regex

from rotstift.language.base import Language

_HIRAGANA = regex.compile(r"[\p{Hiragana}ー]+")
# ICU cuts these up, and some of their pieces look like particles.
_AUXILIARY = regex.compile(
    "ませんでした|ません|ました|ましょう|ます|(?:では|じゃ)(?:ありません(?:でした)?|な(?:い|かった))"
    "|かな(?:い|かった|くて|ければ)|なかった|なければ|かった|ながら|でした|でしょう|です|でき"
)
_OWN_WORD = ("で", "じ")  # how those among them begin that are no endings
_BEFORE_ENDING = regex.compile(r"(.*[^\p{Hiragana}])\p{Hiragana}+")
_KANA_ENDING = regex.compile(
    r"(.{2,}?)(?:く(?:な|ありま).*|ませ.*|まし.*|ます|な[いかく].*|かった|[っん]?[たてだで]|[いくるう])"
)


class Japanese(Language):
    """The Japanese language. `Language` says what each method is for."""

    def divide(self, unspaced: str) -> list[str]:
        auxiliaries = [found.span() for found in _AUXILIARY.finditer(unspaced)]
        words: list[str] = []
        start = 0
        for piece in super().divide(unspaced):
            within = next((first for first, end in auxiliaries if first <= start < end), None)
            if within is None:
                joins = bool(words) and self._is_ending(piece, words[-1])
            else:
                joins = start > within or (bool(words) and not piece.startswith(_OWN_WORD))
            if joins:
                words[-1] += piece
            else:
                words.append(piece)
            start += len(piece)
        return words

    def _is_ending(self, piece: str, before: str) -> bool:
        if not _HIRAGANA.fullmatch(piece) or before in self.listed:
            return False
        # 読んで is a verb's form.
        return (piece in ("で", "だ") and before.endswith("ん") and not before.endswith("さん")) or (
            piece not in self.listed and not piece.startswith(("お", "ご"))
        )

    def base_form(self, key: str) -> str:
        stem = _BEFORE_ENDING.fullmatch(key) or _KANA_ENDING.fullmatch(key)
        return str(stem[1]) if stem else key

    def _open_class_lemmas(self, key: str) -> tuple[str, ...]:
        return (self.base_form(key),)
