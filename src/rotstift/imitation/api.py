"""`score_imitations`: check the request, and hand each distinct response to the chosen scorer."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path

from rotstift.errors import InputError
from rotstift.imitation.results import ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric, load_rubric
from rotstift.imitation.score import pipeline
from rotstift.imitation.text.stimulus import checked_words
from rotstift.language import codes_with_grammar
from rotstift.language.codes import language_code, language_label
from rotstift.language.items import find_stimulus_languages
from rotstift.messages import Message
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Progress

OWN_SCORERS = ("hybrid", "rules")
SCORER_NAMES = (*OWN_SCORERS, "paper-rules", "neural")
# Raise it with every change that can move a score. Projects and result files record it.
SCORER_VERSION = "3"
_QUOTED_CHARACTERS = 60


def check_scorer(name: str, known: Collection[str] = SCORER_NAMES) -> None:
    if name not in known:
        raise InputError("“{name}” is not a scorer. Choose one of: {names}.", name=name, names=", ".join(known))


def scorable_languages(rubric: Rubric) -> list[str]:
    return [code for code in rubric.languages if code in codes_with_grammar()]


def check_language(rubric: Rubric, language: str) -> str:
    """Return the language's plain code, `de` for `de-AT`, or refuse a language that the rubric cannot score."""
    code = language_code(language)
    if not code:
        raise InputError("The language of the stimuli is not known. Give its name or its code, such as German or de.")
    supported = scorable_languages(rubric)
    if code not in supported:
        raise InputError(
            "The rubric {rubric} cannot score the language {language}. It supports: {supported}.",
            rubric=rubric.name,
            language=language_label(code),
            supported=", ".join(supported) or "–",
        )
    return code


def stimulus_languages(pairs: Iterable[Pair], rubric: str | Path | Rubric = "weit") -> dict[str, str]:
    """Find the language of each stimulus. One that is unclear, or that the rubric cannot score, is refused."""
    rubric = load_rubric(rubric)
    found = find_stimulus_languages(pairs, rubric.languages)
    for stimulus, code in found.items():
        if not code:
            raise InputError(
                'The language of the stimulus “{text}” is unclear. Give the argument language, as in language="de".',
                text=stimulus[:_QUOTED_CHARACTERS],
            )
        try:
            check_language(rubric, code)
        except InputError as error:
            raise InputError(
                "{refusal} That language was found in “{text}”. If it is wrong, give the argument language.",
                refusal=error.message,
                text=stimulus[:_QUOTED_CHARACTERS],
            ) from error
    return found


def scorer_label(scorer: str) -> str:
    """Return a scorer's name and version, as result files give them."""
    return f"{scorer} {SCORER_VERSION}"


def score_imitations(
    pairs: Iterable[Pair],
    rubric: str | Path | Rubric = "weit",
    language: str | None = None,
    scorer: str = "hybrid",
    *,
    model: str | Path | None = None,
    progress: Progress | None = None,
) -> list[ImitationScore]:
    """Score (stimulus, response) pairs by a rubric, given as a name, a path or a `Rubric`.

    Without a `language`, each stimulus's own is found; `stimulus_languages` tells which.
    `hybrid` downloads a language model at first use; `rules` needs none. `model` is the folder for `neural`.
    """
    rubric = load_rubric(rubric)
    named = check_language(rubric, language) if language else ""
    check_scorer(scorer)
    given = [_checked_pair(pair, number) for number, pair in enumerate(pairs, start=1)]
    languages = dict.fromkeys((stimulus for stimulus, _ in given), named)
    for stimulus in languages:
        checked_words(stimulus, rubric)
    if not named:
        languages = stimulus_languages(given, rubric)
    # Stimuli of like length stand together, since the model reads sentences of one length in one pass.
    distinct = sorted(
        {pair for pair in given if len(pair[1]) <= MAX_AUTOMATIC_CHARACTERS}, key=lambda pair: (-len(pair[0]), pair)
    )
    codes = sorted(set(languages.values()))
    if not codes:
        # A scorer checks the request even if there is nothing to score.
        codes = [named] if named else scorable_languages(rubric)[:1]
    scores: dict[Pair, ImitationScore] = {}
    for code in codes:
        share = [pair for pair in distinct if languages[pair[0]] == code]
        advance = partial(_advance, progress, len(scores), len(distinct) - len(share)) if progress else None
        scores.update(zip(share, _score(share, rubric, code, scorer, model, advance), strict=True))
    unscored = _too_long(rubric)
    return [scores.get(pair, unscored) for pair in given]


def _advance(progress: Progress, before: int, others: int, done: int, total: int) -> None:
    """Report one language's progress as a part of that of all."""
    progress(before + done, others + total)


def _score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str,
    scorer: str,
    model: str | Path | None,
    progress: Progress | None,
) -> list[ImitationScore]:
    """Score pairs of one language. A baseline is imported only once it is chosen, since it needs heavy libraries."""
    if scorer == "neural":
        from rotstift.imitation.baselines import neural

        return neural.score(pairs, rubric, language, model, progress)
    if model is not None:
        raise InputError("Only the scorer “neural” takes a model. Choose that scorer, or leave out the model.")
    if scorer == "paper-rules":
        from rotstift.imitation.baselines import paper_rules

        return paper_rules.score(pairs, rubric, language, progress)
    use_models = scorer == "hybrid"
    if rubric.method == "meaning":
        from rotstift.imitation import oral

        return oral.score(pairs, rubric, language, use_models, progress)
    judge = pipeline.judge_for(rubric, language) if use_models else None
    return pipeline.score(pairs, rubric, language, judge, progress)


def _checked_pair(pair: Sequence[object], number: int) -> Pair:
    match pair:
        case (stimulus, response) if isinstance(stimulus, str) and isinstance(response, str):
            return stimulus, response
    raise InputError(
        'Pair {number} is not two texts. Give a stimulus and a response; a blank one is "".', number=number
    )


def _too_long(rubric: Rubric) -> ImitationScore:
    rule = Message(
        "The response has more than {most} characters. A person must score it.", most=MAX_AUTOMATIC_CHARACTERS
    )
    return ImitationScore(None, 0.0, (1 / len(rubric.scale),) * len(rubric.scale), (), rule, None)
