"""The letters that learners get buttons for, since their keyboards may lack them."""

from collections.abc import Iterable

import regex

from rotstift.project.giving.design import MAX_LETTERS

# All of a language's, so that the buttons say nothing about the sentences.
_SPECIAL = {
    "ar": "ابتثجحخدذرزسشصضطظعغفقكلمنهويءآأؤإئةى",
    "bg": "абвгдежзийклмнопрстуфхцчшщъьюя",
    "ca": "àçèéíïòóúü",
    "cs": "áčďéěíňóřšťúůýž",
    "da": "æøåé",
    "de": "äöüß",
    "el": "αάβγδεέζηήθιίϊΐκλμνξοόπρσςτυύϋφχψωώ",
    "es": "áéíñóúü",
    "fi": "äöå",
    "fr": "àâæçéèêëîïôœùûüÿ",
    "he": "אבגדהוזחטיכךלמםנןסעפףצץקרשת",
    "hr": "čćđšž",
    "hu": "áéíóöőúüű",
    "it": "àèéìòù",
    "nb": "æøåé",
    "nl": "éèëïöü",
    "pl": "ąćęłńóśźż",
    "pt": "áàâãçéêíóôõú",
    "ro": "ăâîșț",
    "ru": "абвгдеёжзийклмнопрстуфхцчшщъыьэюя",
    "sv": "åäöé",
    "tr": "çğıİöşü",
    "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
}
# Of alphabets only: buttons for the characters of a Chinese or Korean test would give its words away.
_ALPHABETIC = regex.compile(r"(?![a-z])(?=\p{L})[\p{Latin}\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}]")


def special_letters(language: str, sentences: Iterable[str]) -> str:
    """Return the language's letters beyond a to z, and then any others that the sentences need."""
    needed = sorted(set(_ALPHABETIC.findall("".join(sentences).lower())))
    return "".join(dict.fromkeys([*_SPECIAL.get(language, ""), *needed]))[:MAX_LETTERS]
