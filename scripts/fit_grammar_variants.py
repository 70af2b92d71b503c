"""Changes made by rule to parsed German sentences. The parser errs, so some of their labels are wrong."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from fit_grammar_examples import FINE, GERMAN, UNGRAMMATICAL, WRONG, Example, Words
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from spacy.tokens import Doc, Token

# Word positions and what takes their place.
Rewrite = dict[int, str]
Proposals = Iterator[tuple[Rewrite, str]]

_EIN_STEMS = ("ein", "kein", "mein", "dein", "sein", "ihr", "unser")
_ENDINGS = ("", "e", "en", "em", "er", "es")
_DEFINITE = {"der": "er", "die": "e", "das": "es", "den": "en", "dem": "em", "des": "es"}
_CONTRACTIONS = {"im": "in dem", "am": "an dem", "zum": "zu dem", "zur": "zu der", "beim": "bei dem", "vom": "von dem"}
_CONTRACTIONS |= {"ins": "in das"}
_PRONOUNS = (("mir", "dir", "ihm", "uns", "euch"), ("mich", "dich", "ihn", "uns", "euch"))
_WRONG_CASE = {"mir": "mich", "dir": "dich", "ihm": "ihn", "mich": "mir", "dich": "dir", "ihn": "ihm", "er": "ihn"}
_SUBJECTS = {"ich": ("1", "Sing"), "du": ("2", "Sing"), "er": ("3", "Sing"), "wir": ("1", "Plur")}
_MODALS = ("können", "müssen", "wollen", "sollen", "dürfen")
_PERFECT = {"habe": "bin", "hast": "bist", "hat": "ist", "haben": "sind", "hatte": "war", "hatten": "waren"}
_PERFECT |= {second: first for first, second in _PERFECT.items()}
_STRUCTURAL_TAGS = ("APPR", "APPRART", "PTKZU", "PTKVZ", "KOUS", "PRELS", "VAFIN", "VMFIN", "VVFIN", "KOKOM")
_SAYING = ("sagen", "glauben", "denken", "hoffen", "meinen", "finden", "wissen", "wünschen", "behaupten")
_STRAY_WORDS = ("zu", "ist", "sich", "der", "die", "das", "es", "hat", "von", "für", "sind", "in", "ein", "zu", "ist")


def feature(token: Token, name: str) -> str:
    return "".join(token.morph.get(name, []))


def shape(token: Token) -> tuple[str, ...]:
    """Return a word's grammatical shape. Words of one shape can take each other's place, valency aside."""
    if token.tag_ == "NN":
        dative_plural = token.text.endswith("n") and feature(token, "Number") == "Plur"
        genitive = feature(token, "Case") == "Gen" and token.text.endswith("s")
        return "NN", feature(token, "Gender"), feature(token, "Number"), str(dative_plural), str(genitive)
    if token.tag_ == "ADJA":
        return "ADJA", token.text[-1] if token.text.endswith("e") else token.text[-2:]
    return token.tag_, feature(token, "Person"), feature(token, "Number")


class Forms:
    """The word forms of a parsed corpus."""

    def __init__(self, docs: Iterable[Doc]) -> None:
        shapes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        finite: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for token in (token for doc in docs for token in doc[1:] if token.is_alpha):
            shapes[token.text][shape(token)] += 1
            if token.tag_.endswith("FIN") and feature(token, "Mood") == "Ind":
                finite[GERMAN.lemma(token.text), *_agreement(token), feature(token, "Tense")][token.text] += 1
        self.shapes = {word: counts.most_common(1)[0][0] for word, counts in shapes.items()}
        self.tags = {word: shape[0] for word, shape in self.shapes.items()}
        self.finite = {key: counts.most_common(1)[0][0] for key, counts in finite.items()}
        self.common = [word for word, counts in shapes.items() if counts.total() >= 3]
        self.by_lemma = defaultdict(list)
        for word in self.shapes:
            self.by_lemma[GERMAN.lemma(word)].append(word)

    def others(self, token: Token, *tags: str) -> list[str]:
        return [
            word
            for word in self.by_lemma[GERMAN.lemma(token.text)]
            if word != token.text and self.tags[word].startswith(tags)
        ]


def apply(doc: Doc, rewrite: Rewrite) -> Words:
    first, *rest = " ".join(rewrite.get(token.i, _inner(token)) for token in doc).split()
    return (first[0].upper() + first[1:], *rest)


def _inner(token: Token) -> str:
    return token.text.lower() if token.i == 0 and token.tag_ not in ("NN", "NE") else token.text


def _agreement(verb: Token) -> tuple[str, str]:
    return feature(verb, "Person"), feature(verb, "Number")


def _text(token: Token) -> str:
    return " ".join(map(_inner, token.subtree))


def _without(token: Token) -> Rewrite:
    return dict.fromkeys((word.i for word in token.subtree), "")


def _is_compact(token: Token) -> bool:
    words = list(token.subtree)
    return len(words) == token.right_edge.i - token.left_edge.i + 1 <= 4 and all(word.is_alpha for word in words)


def _determiner(token: Token) -> tuple[str, str] | None:
    """Return a determiner's stem and ending."""
    word = token.text.lower()
    if token.tag_ not in ("ART", "PPOSAT", "PDAT", "PIAT") or token.head.tag_ not in ("NN", "APPR"):
        return None
    if word in _DEFINITE:
        return "d", _DEFINITE[word]
    return next(((s, e) for s in (*_EIN_STEMS, "dies", "jed") for e in _ENDINGS if word == s + e), None)


def drop_modifier(token: Token, forms: Forms) -> Proposals:
    if not _is_compact(token) or token.left_edge.i == 0 or token.doc[token.left_edge.i - 1].is_punct:
        return
    if token.tag_.startswith("P") and token.tag_ != "PROAV":
        return
    has_complement = any(child.dep_ in ("oa", "pd") for child in token.head.children)
    adverb = token.tag_ == "ADV" and token.dep_ == "mo" and token.text not in ("so", "wie", "da", "hier", "dort")
    adjective = token.tag_ == "ADJA" and token.dep_ == "nk" and token.nbor().tag_ == "NN"
    if adverb or adjective or token.dep_ in ("mnr", "ag", "pg") or (token.dep_ == "mo" and has_complement):
        yield _without(token), FINE


def swap_determiner(token: Token, forms: Forms) -> Proposals:
    if not (parts := _determiner(token)):
        return
    stem, ending = parts
    bare_noun, plural = token.nbor().tag_ == "NN", feature(token, "Number") == "Plur"
    endingless = token.text.lower() == "das" or (ending == "er" and feature(token, "Case") == "Nom")
    stems = [other for other in _EIN_STEMS if other != stem and not (plural and other == "ein")]
    if stem in _EIN_STEMS or (stem == "d" and (bare_noun or not endingless)):
        yield {token.i: random.choice(stems) + ("" if endingless and stem == "d" else ending)}, FINE
    if stem == "d":
        yield {token.i: "dies" + ending}, FINE
    elif ending and ending != "es":
        yield {token.i: next(word for word, end in _DEFINITE.items() if end == ending)}, FINE
    if plural and bare_noun and feature(token, "Case") != "Gen":
        yield {token.i: ""}, FINE


def break_determiner(token: Token, forms: Forms) -> Proposals:
    if parts := _determiner(token):
        stem, ending = parts
        choices = list(_DEFINITE)[:5] if stem == "d" else [stem + end for end in _ENDINGS[stem not in _EIN_STEMS :]]
        yield {token.i: random.choice(choices)}, UNGRAMMATICAL
        if feature(token, "Number") == "Sing" and (stem in ("d", "mein") or ending == "en") and random.random() < 0.4:
            yield {token.i: ""}, UNGRAMMATICAL


def break_ending(token: Token, forms: Forms) -> Proposals:
    if token.tag_ == "ADJA" and (ending := shape(token)[1]) in _ENDINGS:
        yield {token.i: _inner(token).removesuffix(ending) + random.choice(("", "e", "en", *_ENDINGS))}, UNGRAMMATICAL
    elif token.tag_ == "NN" and token.i and (_determiner(token.nbor(-1)) or token.nbor(-1).tag_ == "ADJA"):
        ambiguous = token.nbor(-1).text.endswith(("e", "en", "er")) and token.dep_ != "sb"
        if not (ambiguous and feature(token, "Gender") == "Fem") or token.nbor(-1).text in ("eine", "einer", "viele"):
            for other in forms.others(token, "NN"):
                if other not in (token.text + "e", token.text[:-1]) or token.text.endswith("n"):
                    yield {token.i: other}, UNGRAMMATICAL
    elif token.tag_ == "PPER" and token.text in _WRONG_CASE:
        yield {token.i: _WRONG_CASE[token.text]}, UNGRAMMATICAL


def swap_number(token: Token, forms: Forms) -> Proposals:
    if token.tag_ == "NN" and token.dep_ == "oa" and token.i and feature(token, "Number") == "Sing":
        stem, _ = _determiner(token.nbor(-1)) or ("jed", "")
        plurals = [word for word in forms.others(token, "NN") if forms.shapes[word][2] == "Plur"]
        if plurals and stem != "jed":
            article = {"d": "die", "ein": ""}.get(stem, stem + "e")
            yield {token.i - 1: article, token.i: min(plurals, key=len)}, FINE


def _is_third_or_first(verb: Token) -> bool:
    """Tell whether the sentence has no second person, which the parser mistakes for the others."""
    return all(word.text.lower() not in ("du", "ihr") for word in verb.doc)


def swap_verb(token: Token, forms: Forms) -> Proposals:
    base, tense = GERMAN.lemma(token.text), feature(token, "Tense")
    if token.tag_.endswith("FIN") and _is_third_or_first(token):
        for verb in (base, random.choice(_MODALS)) if base in _MODALS else (base,):
            for other_tense in ("Pres", "Past") if base != "werden" else ():
                if other := forms.finite.get((verb, *_agreement(token), other_tense)):
                    yield {token.i: other}, FINE
    subject = next((child for child in token.children if child.dep_ == "sb"), None)
    if subject is not None and subject.text.lower() in _SUBJECTS and all(word.tag_ != "PRF" for word in token.doc):
        pronoun, agreement = random.choice(list(_SUBJECTS.items()))
        if (other := forms.finite.get((base, *agreement, tense))) and token.doc[:].text.count(" und ") == 0:
            yield {subject.i: pronoun, token.i: other}, FINE
            if other != token.text:
                yield {subject.i: pronoun}, UNGRAMMATICAL
    if token.tag_ == "VVPP" and token.head.text in _PERFECT and feature(token.head, "Tense") == "Pres":
        past = forms.finite.get((base, *_agreement(token.head), "Past"))
        if past and not any(child.dep_ in ("cd", "oc") for child in token.children):
            yield {token.head.i: past, token.i: ""}, FINE


def break_verb(token: Token, forms: Forms) -> Proposals:
    if token.tag_.endswith("FIN"):
        person, number = random.choice([("3", "Sing"), ("3", "Sing"), ("3", "Plur"), ("3", "Plur"), ("1", "Sing")])
        other = forms.finite.get((GERMAN.lemma(token.text), person, number, feature(token, "Tense")))
        if other and all(child.text.lower() != "sie" for child in token.children):
            yield {token.i: other}, UNGRAMMATICAL
    elif token.tag_ in ("VVPP", "VVINF", "VAINF", "VVIZU") and (others := forms.others(token, "V")):
        yield {token.i: random.choice(others)}, UNGRAMMATICAL
        if token.tag_ == "VVINF" and token.head.tag_ == "VMFIN":
            yield {token.i: f"zu {token.text}"}, UNGRAMMATICAL


def swap_auxiliary(token: Token, forms: Forms) -> Proposals:
    if token.text in _PERFECT and any(child.tag_ in ("VVPP", "VAPP") for child in token.children):
        yield {token.i: _PERFECT[token.text]}, UNGRAMMATICAL
    if token.tag_ == "VVPP" and token.head.text in _PERFECT and token.head.i == token.i + 1:
        yield {token.head.i: ""}, UNGRAMMATICAL


def drop_reflexive(token: Token, forms: Forms) -> Proposals:
    if token.tag_ == "PRF":
        yield {token.i: ""}, UNGRAMMATICAL


def drop_dass(token: Token, forms: Forms) -> Proposals:
    verb = token.head
    subject = next((child for child in verb.children if child.dep_ == "sb"), None)
    if token.text == "dass" and subject is not None and subject.left_edge.i == token.i + 1 and verb.tag_[-3:] == "FIN":
        last = subject.right_edge
        if GERMAN.lemma(verb.head.text) in _SAYING and last.i + 1 < verb.i and token.nbor(-2).text != "nicht":
            yield {token.i: "", verb.i: "", last.i: f"{last.text} {verb.text}"}, FINE


def reword_genitive(token: Token, forms: Forms) -> Proposals:
    if token.dep_ == "ag" and token.tag_ == "NN" and token.left_edge.i == token.i - 1:
        stem, ending = _determiner(token.left_edge) or ("", "")
        if ending == "es" and GERMAN.lemma(token.text) in (token.text[:-1], token.text[:-2]):
            article = "vom" if stem == "d" else f"von {stem}em"
            yield {token.i - 1: article, token.i: GERMAN.lemma(token.text)}, FINE
        elif ending == "er" and feature(token, "Number") == "Sing":
            yield {token.i - 1: f"von {token.left_edge.text}"}, FINE


def swap_small_word(token: Token, forms: Forms) -> Proposals:
    if token.text in _CONTRACTIONS and token.nbor().tag_ == "NN":
        preposition, article = _CONTRACTIONS[token.text].split()
        possessive = "mein" + {"dem": "em", "der": "er", "das": ""}[article]
        yield {token.i: f"{preposition} {random.choice((article, article, possessive))}"}, FINE
        yield {token.i: preposition}, UNGRAMMATICAL
    for group in _PRONOUNS:
        if token.tag_ == "PPER" and token.text in group[:3]:
            yield {token.i: random.choice(group)}, FINE
    if token.text.lower() == "er":
        yield {token.i: "sie"}, FINE


def front(token: Token, forms: Forms) -> Proposals:
    verb = token.head
    subject = next((child for child in verb.children if child.dep_ == "sb" and _is_compact(child)), None)
    if subject is None or verb.dep_ != "ROOT" or not _is_adverbial(token) or token.doc[-1].text != ".":
        return
    if token.tag_ not in ("ADV", "APPR", "APPRART") or token.text == "aber" or token.doc[verb.i + 1].tag_[:2] == "PP":
        return
    if subject.left_edge.i == 0 and subject.right_edge.i + 1 == verb.i:
        moved = _without(subject) | _without(token)
        yield moved | {verb.i: f"{_text(token)} {verb.text} {_text(subject)}"}, FINE


def reorder(token: Token, forms: Forms) -> Proposals:
    if not token.tag_.endswith("FIN"):
        return
    parts = [child for child in token.children if _is_compact(child)]
    subject = next((part for part in parts if part.dep_ == "sb"), None)
    if subject is None:
        return
    after = next((part for part in token.doc if part.left_edge.i == token.i + 1 and _is_adverbial(part)), None)
    if subject.left_edge.i == 0 and subject.right_edge.i + 1 == token.i and after is not None:
        moved = _without(subject) | _without(after)
        yield moved | {token.i: f"{_text(after)} {_text(subject)} {token.text}"}, UNGRAMMATICAL
        yield moved | {token.i: f"{_text(subject)} {_text(after)} {token.text}"}, UNGRAMMATICAL
    if subject.left_edge.i == token.i + 1 and token.i and token.doc[-1].text == ".":
        yield _without(subject) | {token.i: f"{_text(subject)} {token.text}"}, UNGRAMMATICAL
    if any(part.dep_ == "cp" for part in parts) and subject.right_edge.i + 1 < token.i:
        yield {token.i: "", subject.right_edge.i: f"{subject.right_edge.text} {token.text}"}, UNGRAMMATICAL
    for verb in token.children:
        if verb.tag_ in ("VVPP", "VVINF", "PTKVZ") and verb.i > token.i + 3:
            yield {verb.i: "", token.i: f"{token.text} {verb.text}"}, UNGRAMMATICAL


def _is_adverbial(token: Token) -> bool:
    free = token.dep_ == "mo" and token.head.tag_.startswith("V") and _is_compact(token)
    return free and token.text not in ("sehr", "nur", "auch", "doch", "ja", "gar", "mal", "zu", "so", "noch", "denn")


def reorder_middle(token: Token, forms: Forms) -> Proposals:
    if _is_adverbial(token) and token.left_edge.i > 1 and token.tag_ in ("ADV", "APPR", "APPRART"):
        for other in token.head.children:
            alike = _is_adverbial(other) and other.tag_ == "ADV" and token.tag_ != "ADV"
            movable = alike or (other.dep_ in ("oa", "sb") and other.left_edge.tag_ in ("ART", "PPOSAT", "NE"))
            if movable and _is_compact(other) and other.left_edge.i == token.right_edge.i + 1:
                yield _without(token) | _without(other) | {token.i: f"{_text(other)} {_text(token)}"}, FINE


def break_structure(token: Token, forms: Forms) -> Proposals:
    needed = token.tag_ in _STRUCTURAL_TAGS or (token.tag_ == "PPER" and token.dep_ in ("sb", "ep"))
    if needed or (token.dep_ == "oc" and token.tag_ == "VVPP") or (token.tag_ == "NN" and token.head.tag_ == "APPR"):
        yield {token.i: ""}, UNGRAMMATICAL
    if token.i and token.is_alpha and random.random() < 0.1:
        yield {token.i: f"{random.choice(_STRAY_WORDS)} {token.text}"}, UNGRAMMATICAL


def slip(token: Token, forms: Forms) -> Proposals:
    if token.i and token.is_alpha and random.random() < 0.3:
        near = process.extract(token.text, forms.common, scorer=Levenshtein.distance, score_cutoff=1)
        for word, _, _ in near:
            unrelated = GERMAN.lemma(word).lower() != GERMAN.lemma(token.text).lower()
            if unrelated and not (forms.tags[word] == token.tag_ and token.tag_.startswith("P")):
                yield {token.i: word}, WRONG


# Each rule, and the share of sentences that it is tried on.
RULES: dict[Callable[[Token, Forms], Proposals], float] = {
    drop_modifier: 0.5,
    swap_determiner: 0.35,
    break_determiner: 0.25,
    break_ending: 0.3,
    swap_number: 0.8,
    swap_verb: 0.35,
    break_verb: 0.2,
    swap_auxiliary: 0.25,
    drop_reflexive: 0.25,
    drop_dass: 1.0,
    reword_genitive: 0.7,
    swap_small_word: 0.25,
    front: 0.4,
    reorder: 0.25,
    reorder_middle: 0.8,
    break_structure: 0.25,
    slip: 0.1,
}


def by_rule(doc: Doc, forms: Forms) -> Iterator[Example]:
    words = tuple(token.text for token in doc)
    for rule, share in RULES.items():
        if random.random() < share:
            found = [(apply(doc, rewrite), label) for token in doc[:-1] for rewrite, label in rule(token, forms)]
            if found := [proposal for proposal in found if proposal[0] != words]:
                yield Example(words, *random.choice(found), rule.__name__)
