"""Words replaced by one that a masked model finds likely in their place, or by one that it finds absurd."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from fit_grammar_examples import FINE, SENSELESS, UNGRAMMATICAL, WRONG, Example
from fit_grammar_variants import Forms, apply, shape
from spacy.tokens import Doc, Token
from transformers import AutoModelForMaskedLM, AutoTokenizer, PreTrainedTokenizerBase

from rotstift.language import get_language
from rotstift.models import model_folder
from rotstift.models.catalogue import TRAINING_MODEL

_REPLACEABLE = ("NN", "VVFIN", "VVINF", "VVPP", "ADJA", "ADJD", "ADV", "APPR")
_COMMON_PREPOSITIONS = ("in", "an", "auf", "zu", "für", "von", "mit", "bei", "nach", "über", "aus", "um", "vor")
_BATCH = 64


def replace_words(docs: Sequence[Doc], forms: Forms) -> Iterator[Example]:
    tokenizer = AutoTokenizer.from_pretrained(model_folder(TRAINING_MODEL.name))
    vocabulary = tokenizer.get_vocab()
    by_shape = defaultdict(list)
    for word in filter(vocabulary.__contains__, forms.common):
        by_shape[forms.shapes[word]].append(word)
    open_words = (
        [t for t in doc[1:] if t.tag_ in _REPLACEABLE and t.is_alpha and len(by_shape[shape(t)]) > 5] for doc in docs
    )
    # Read backwards, these changes bring in a rare word that fits. Without them, rare would pass for senseless.
    drawn = (random.choices(words, [1 if t.text in vocabulary else 8 for t in words]) for words in open_words if words)
    places = sorted((token for (token,) in drawn), key=lambda token: len(token.doc))
    for token, guesses in zip(places, _guesses(places, tokenizer), strict=True):
        others = [
            word
            for word in by_shape[shape(token)]
            if get_language("de").lemma(word) != get_language("de").lemma(token.text)
        ]
        chances = dict(zip(others, guesses[[vocabulary[word] for word in others]].tolist(), strict=True))
        yield from _examples(token, chances)


def _examples(token: Token, chances: dict[str, float]) -> Iterator[Example]:
    """`chances` are log-probabilities. Verbs and prepositions govern other words, so they must fit better."""
    least = -4 if token.tag_.startswith(("V", "APPR")) else -6
    likely = [word for word, chance in chances.items() if chance > least]
    if token.tag_ == "APPR":
        absurd = [word for word, chance in chances.items() if chance < -7 and word in _COMMON_PREPOSITIONS]
    else:
        absurd = [word for word, chance in chances.items() if chance < -12 and not token.tag_.startswith("AD")]
    fault = {"NN": SENSELESS, "APPR": UNGRAMMATICAL}.get(token.tag_, WRONG)
    words = tuple(word.text for word in token.doc)
    for choices, label, share in ((likely, FINE, 0.8), (absurd, fault, 0.4)):
        if choices and random.random() < share:
            yield Example(words, apply(token.doc, {token.i: random.choice(choices)}), label, "replace_word")


@torch.no_grad()
def _guesses(places: Sequence[Token], tokenizer: PreTrainedTokenizerBase) -> Iterator[torch.Tensor]:
    model = AutoModelForMaskedLM.from_pretrained(model_folder(TRAINING_MODEL.name), dtype=torch.bfloat16)
    for start in range(0, len(places), _BATCH):
        texts = [
            " ".join(tokenizer.mask_token if word == token else word.text for word in token.doc)
            for token in places[start : start + _BATCH]
        ]
        inputs = tokenizer(texts, padding=True, return_token_type_ids=False, return_tensors="pt")
        yield from model(**inputs).logits[inputs["input_ids"] == tokenizer.mask_token_id].float().log_softmax(1)
