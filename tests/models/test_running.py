from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rotstift.errors import ModelError
from rotstift.models import MASKED_MODELS, masked_model, model_folder, sentence_encoder
from rotstift.models.catalogue import SENTENCE_MODEL
from rotstift.models.masked import MAX_WORDS

TEXTS = ["Der Hund schläft im Garten.", "The dog sleeps in the garden.", "Steuern sind fällig.", "कुत्ता सो रहा है", ""]


def cosines(first, second):
    return (first * second).sum(axis=-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def test_translations_lie_closer_than_other_sentences():
    vectors = sentence_encoder().encode(TEXTS)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.9 > 0.3 > vectors[0] @ vectors[2]


def test_vectors_do_not_depend_on_the_batch_or_the_thread():
    texts = TEXTS + [f"Er kauft {number} Äpfel." for number in range(60)]
    steps = []
    together = sentence_encoder().encode(texts, lambda *step: steps.append(step))
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: sentence_encoder().encode([text])[0], texts))
    assert np.array_equal(together, alone)
    assert steps[-1] == (len(texts), len(texts))


def test_any_text_can_be_read():
    assert sentence_encoder().encode([]).shape == (0, 384)
    assert np.isfinite(sentence_encoder().encode(["Wort " * 5000, "\ud800", "\0"])).all()
    odd, longest = masked_model("de").word_states([["", "\ud800", "\u200b"], ["qxz-" * 20] * MAX_WORDS])
    assert (len(odd), len(longest)) == (5, MAX_WORDS + 2)
    assert np.isfinite(odd).all()


def test_a_language_without_a_masked_model_is_refused():
    with pytest.raises(ModelError, match="--scorer rules"):
        masked_model("fi")


def test_the_models_agree_with_transformers():
    transformers = pytest.importorskip("transformers")

    def hidden_states(model, tokenizer, text, network=transformers.BertModel):
        folder = model_folder(model.name)
        inputs = tokenizer.from_pretrained(folder)(text, return_tensors="pt")
        outputs = network.from_pretrained(folder)(**inputs, output_hidden_states=True)
        return outputs.hidden_states[model.layers][0].detach().numpy()

    expected = hidden_states(SENTENCE_MODEL, transformers.AutoTokenizer, TEXTS[0]).mean(axis=0)
    assert cosines(sentence_encoder().encode(TEXTS[:1])[0], expected) > 0.995
    sentence = "Die Straße führt über den Fluss ."
    expected = hidden_states(MASKED_MODELS["de"], transformers.BertTokenizer, sentence)
    assert cosines(masked_model("de").word_states([sentence.split()])[0], expected).min() > 0.97
    expected = hidden_states(
        MASKED_MODELS["en"], transformers.AutoTokenizer, " We walk, I think.", transformers.AutoModel
    )
    found = masked_model("en").word_states([["We", "walk", ",", "I", "think", "."]])[0]
    # All of this model's vectors point much the same way, so their differences are compared.
    assert cosines(np.diff(found, axis=0), np.diff(expected, axis=0)).min() > 0.85
