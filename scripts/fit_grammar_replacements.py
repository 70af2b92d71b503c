"""Words replaced by one that a masked model finds likely in their place, or by one that it finds absurd."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from fit_grammar_examples import FINE, GERMAN, SENSELESS, UNGRAMMATICAL, WRONG, Example
from fit_grammar_variants import Forms, apply, shape
from spacy.tokens import Doc, Token
from transformers import AutoModelForMaskedLM, AutoTokenizer, PreTrainedTokenizerBase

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
        others = [word for word in by_shape[shape(token)] if GERMAN.lemma(word) != GERMAN.lemma(token.text)]
        log_probabilities = dict(zip(others, guesses[[vocabulary[word] for word in others]].tolist(), strict=True))
        yield from _examples(token, log_probabilities)


def _examples(token: Token, log_probabilities: dict[str, float]) -> Iterator[Example]:
    """Yield a likely and an absurd replacement. Verbs and prepositions govern other words, so must fit better."""
    least = -4 if token.tag_.startswith(("V", "APPR")) else -6
    likely = [word for word, likelihood in log_probabilities.items() if likelihood > least]
    if token.tag_ == "APPR":
        absurd = [
            word for word, likelihood in log_probabilities.items() if likelihood < -7 and word in _COMMON_PREPOSITIONS
        ]
    else:
        absurd = [
            word
            for word, likelihood in log_probabilities.items()
            if likelihood < -12 and not token.tag_.startswith("AD")
        ]
    absurd_label = {"NN": SENSELESS, "APPR": UNGRAMMATICAL}.get(token.tag_, WRONG)
    words = tuple(word.text for word in token.doc)
    for choices, label, share in ((likely, FINE, 0.8), (absurd, absurd_label, 0.4)):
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
