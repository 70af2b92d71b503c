"""The entrance: check the request, score each distinct response once, and hand it to the chosen scorer."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path

from rotstift.errors import InputError
from rotstift.imitation import scorers
from rotstift.imitation.results import ImitationScore
from rotstift.imitation.rubric import Rubric, load_rubric
from rotstift.imitation.scorers import Pair, Progress
from rotstift.imitation.stimulus import checked_words
from rotstift.language.lexicon import language_code
from rotstift.language.profile import profile_codes
from rotstift.messages import Message
from rotstift.records import MAX_AUTOMATIC_CHARACTERS

Model = str | Path | None
Scorer = Callable[[Sequence[Pair], Rubric, str, Model, Progress | None], Sequence[ImitationScore]]


def _own(use_models: bool) -> Scorer:
    def score(
        pairs: Sequence[Pair], rubric: Rubric, language: str, model: Model, progress: Progress | None
    ) -> Sequence[ImitationScore]:
        if model is not None:
            raise InputError("Only the scorer “neural” takes a model. Choose that scorer, or leave out the model.")
        if rubric.method == "meaning":
            by_meaning: Sequence[ImitationScore] = import_module("rotstift.imitation.oral").score(
                pairs, rubric, language, use_models, progress
            )
            return by_meaning
        judge = scorers.judge_for(rubric, language) if use_models else None
        return scorers.score(pairs, rubric, language, judge, progress)

    return score


def _baseline(module: str) -> Scorer:
    return lambda *arguments: import_module(f"rotstift.imitation.baselines.{module}").score(*arguments)


_SCORERS: dict[str, Scorer] = {
    "hybrid": _own(use_models=True),
    "rules": _own(use_models=False),
    "paper-rules": _baseline("paper_rules"),
    "neural": _baseline("neural"),
}
SCORER_NAMES = tuple(_SCORERS)
OWN_SCORERS = ("hybrid", "rules")


def check_language(rubric: Rubric, language: str) -> str:
    """The language's plain code: `de` for `de-AT`. A language that the rubric cannot score is refused."""
    code = language_code(language)
    supported = [known for known in rubric.languages if known in profile_codes()]
    if code not in supported:
        raise InputError(
            "The rubric {rubric} cannot score the language “{language}”. It supports: {supported}.",
            rubric=rubric.name,
            language=language[:40],
            supported=", ".join(supported) or "–",
        )
    return code


def score_imitations(
    pairs: Iterable[Pair],
    rubric: str | Path | Rubric = "weit",
    language: str = "de",
    scorer: str = "hybrid",
    *,
    model: Model = None,
    progress: Progress | None = None,
) -> list[ImitationScore]:
    """Score (stimulus, response) pairs by a rubric, given as a name, a path or a `Rubric`.

    `hybrid` downloads a language model at first use; `rules` needs none. `model` is the folder for `neural`.
    """
    rubric = load_rubric(rubric)
    language = check_language(rubric, language)
    if scorer not in _SCORERS:
        raise InputError("“{name}” is not a scorer. Choose one of: {names}.", name=scorer, names=", ".join(_SCORERS))
    given = [_checked_pair(pair, number) for number, pair in enumerate(pairs, start=1)]
    for stimulus in dict.fromkeys(stimulus for stimulus, _ in given):
        checked_words(stimulus, rubric)
    distinct = sorted({pair for pair in given if len(pair[1]) <= MAX_AUTOMATIC_CHARACTERS})
    scores = dict(zip(distinct, _SCORERS[scorer](distinct, rubric, language, model, progress), strict=True))
    unscored = _too_long(rubric)
    return [scores.get(pair, unscored) for pair in given]


def _checked_pair(pair: Sequence[object], number: int) -> Pair:
    match pair:
        case (str(stimulus), str(response)):
            return stimulus, response
    raise InputError(
        'Pair {number} is not two texts. Give a stimulus and a response; a blank one is "".', number=number
    )


def _too_long(rubric: Rubric) -> ImitationScore:
    rule = Message(
        "The response has more than {most} characters. A person must score it.", most=MAX_AUTOMATIC_CHARACTERS
    )
    return ImitationScore(None, 0.0, (1 / len(rubric.scale),) * len(rubric.scale), (), rule, None)
