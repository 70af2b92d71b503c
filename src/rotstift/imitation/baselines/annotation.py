"""The linguistic annotation of the paper's rule scorer, by spaCy."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from rotstift.errors import ModelError
from rotstift.imitation.baselines.extra import require
from rotstift.records import Progress

SPACY_MODEL = "de_core_news_sm"
_BATCH = 256

Sentence = tuple[str, ...]


class Token(NamedTuple):
    """A word as spaCy annotates it. `head` is the index of the word that it depends on; a missing feature is empty."""

    text: str
    pos: str
    dependency: str
    head: int
    case: str
    gender: str
    number: str


def annotate(sentences: Iterable[Sentence], progress: Progress | None = None) -> dict[Sentence, list[Token]]:
    """Annotate each distinct sentence once, in batches."""
    pipeline, distinct = _pipeline(), list(dict.fromkeys(sentences))
    documents = (require("spacy.tokens").Doc(pipeline.vocab, words=list(sentence)) for sentence in distinct)
    annotated = {}
    for sentence, document in zip(distinct, pipeline.pipe(documents, batch_size=_BATCH), strict=True):
        annotated[sentence] = list(map(_token, document))
        if progress:
            progress(len(annotated), len(distinct))
    return annotated


def _token(token: Any) -> Token:
    features = token.morph.to_dict()
    case, gender, number = (features.get(name, "") for name in ("Case", "Gender", "Number"))
    return Token(token.text, token.pos_, token.dep_, token.head.i, case, gender, number)


@cache
def _pipeline() -> Any:
    spacy = require("spacy")
    try:
        # No rule reads names or lemmas, so these two would only cost time.
        return spacy.load(SPACY_MODEL, exclude=["ner", "lemmatizer"])
    except OSError as error:
        raise ModelError(
            "The scorer “paper-rules” needs spaCy's German model. Run: python -m spacy download {name}",
            name=SPACY_MODEL,
        ) from error
