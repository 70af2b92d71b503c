"""The language of each item of a test: given, or found from its own texts and from the other items."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from rotstift.language.codes import code_if_known, language_code, language_label
from rotstift.language.detection import TextSample
from rotstift.messages import Message
from rotstift.records import Item, Kind, Response

_ITEMS_NAMED, _QUOTED_CHARACTERS = 8, 40
Key = TypeVar("Key")


class _ItemTexts:
    """The texts that tell an item's language, and the languages to expect (`among`).

    `own` texts are in the language tested. `beside` ones need not be, so they only settle a doubt.
    """

    def __init__(self, own: Iterable[str], beside: Iterable[str], among: Collection[str] = ()) -> None:
        self.own, self._beside, self.among = TextSample(own), beside, among

    @cached_property
    def beside(self) -> TextSample:
        return TextSample(self._beside)


def find_answer_language(question: str, references: Iterable[str], answers: Iterable[str]) -> str | None:
    """Find a short-answer item's language. A question in another one does not outvote the answers."""
    return _find({"": _ItemTexts(chain(references, answers), [question])})[""] or None


def find_stimulus_languages(pairs: Iterable[tuple[str, str]], among: Collection[str]) -> dict[str, str]:
    """Find the language of each stimulus, or "". `among` are the languages to expect for a very short one."""
    responses = _grouped(pairs)
    return _find({stimulus: _ItemTexts([stimulus], texts, among) for stimulus, texts in responses.items()})


def find_item_languages(
    items: Iterable[Item], responses: Iterable[Response], among: Collection[str] = ()
) -> dict[str, str]:
    """Find each item's language by its id; "" where the texts are unclear. `among` is for short stimuli."""
    texts = _grouped((response.item, response.text) for response in responses)
    return _find(
        {
            item.id: _ItemTexts([item.stimulus], texts[item.id], among)
            if item.stimulus
            else _ItemTexts([*item.references, *texts[item.id]], [item.question])
            if item.kind is Kind.SHORT_ANSWER
            # Halves of words and options such as `True` show no language.
            else _ItemTexts([item.passage or item.question], [])
            for item in items
        }
    )


def _grouped(pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    groups = defaultdict(list)
    for key, text in pairs:
        groups[key].append(text)
    return groups


def _find(items: Mapping[str, _ItemTexts]) -> dict[str, str]:
    """Find the items' languages. The plain ones come first, since an item that fits theirs needs no slower look."""
    found = {key: code for key, texts in items.items() if (code := texts.own.plain_language)}
    agreed = _agreed(found)
    for key, texts in items.items():
        if key in found or (agreed and texts.own.fits(agreed)):
            continue
        if texts.own.language:
            found[key] = texts.own.language
    thin = {key: texts for key, texts in items.items() if key not in found}
    if not thin:
        return found
    agreed = _agreed(found) if found else _together(thin.values())
    for key, texts in thin.items():
        found[key] = _settled(texts, agreed)
    return {key: found[key] for key in items}


def _agreed(found: Mapping[str, str]) -> str | None:
    """Return the language that all these items have, if there is one."""
    codes = set(found.values())
    return codes.pop() if len(codes) == 1 else None


def _together(items: Collection[_ItemTexts]) -> str | None:
    """Find the language of items that are each too thin to tell, such as gaps, from a share of each."""
    turns = zip_longest(*(texts.own.texts for texts in items), fillvalue="")
    return TextSample(chain.from_iterable(turns)).language if len(items) > 1 else None


def _settled(texts: _ItemTexts, agreed: str | None) -> str:
    """Find the language of an item whose own texts are too thin, given the one on which the other items agree."""
    if agreed and texts.own.fits(agreed):
        return agreed
    if texts.beside.language and texts.own.fits(texts.beside.language):
        return texts.beside.language
    if code := texts.own.best_among(texts.among):
        return code
    if agreed and not texts.own.rules_out(agreed):
        return agreed
    # Thin answers and a thin question may be enough together.
    code = TextSample([*texts.own.texts, *texts.beside.texts]).language
    if code and texts.own.fits(code):
        return code
    # Only a stimulus has languages to expect. Unlike answers, it is a sentence without typos.
    return (texts.own.likeliest() or "") if texts.among else ""


class LanguageGroup(NamedTuple):
    """Items that have one language for the same reason. `code` is "" where it is unclear."""

    code: str
    found: bool
    items: Sequence[str]

    @property
    def heading(self) -> Message:
        shown = [f"“{item[:_QUOTED_CHARACTERS]}”" for item in self.items[:_ITEMS_NAMED]]
        if len(self.items) > _ITEMS_NAMED:
            shown.append("…")
        if len(shown) == 1:
            return Message("Language of item {item}", item=shown[0])
        return Message("Language of the items {items}", items=", ".join(shown))

    @property
    def taken(self) -> Message:
        if self.found:
            return Message("{language}, found from the texts", language=language_label(self.code))
        return Message("{language}, as given", language=language_label(self.code))


@dataclass(frozen=True, slots=True)
class Languages:
    """Each item's language by its id, "" where it is unclear. `found` holds the items for which none was given."""

    codes: Mapping[str, str]
    found: Collection[str]

    @property
    def unclear(self) -> list[str]:
        return [item for item, code in self.codes.items() if not code]

    def of(self, items: Iterable[str]) -> "Languages":
        return Languages({item: self.codes[item] for item in items}, self.found)

    def groups(self) -> list[LanguageGroup]:
        groups = _grouped(((code, item in self.found), item) for item, code in self.codes.items())
        return [LanguageGroup(*key, items) for key, items in groups.items()]

    def notes(self) -> list[Message]:
        """Return a sentence for each language that was found or given. Items are named where they differ."""
        return [
            Message("Language: {taken}.", taken=group.taken)
            if len(group.items) == len(self.codes)
            else Message("{heading}: {taken}.", heading=group.heading, taken=group.taken)
            for group in self.groups()
            if group.code
        ]


def stored_languages(items: Iterable[Item], given: str = "") -> Languages:
    """Return each item's own language, else the one `given` for all, else its `found_language`."""
    named = {item.id: (code_if_known(item.language) or code_if_known(given), item.found_language) for item in items}
    codes = {item: code or found for item, (code, found) in named.items()}
    return Languages(codes, {item for item, (code, _) in named.items() if not code})


def choose_languages(
    items: Sequence[Item], responses: Iterable[Response], given: str = "", *, among: Collection[str] = ()
) -> Languages:
    """Return the `stored_languages`, and find the missing ones from the texts. `among` is for short stimuli."""
    languages = stored_languages(items, language_code(given))
    if not languages.unclear:
        return languages
    found = find_item_languages(items, responses, among)
    return Languages({item: code or found[item] for item, code in languages.codes.items()}, languages.found)
