"""`score_imitations`: check the request, and hand each distinct response to the chosen scorer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rotstift.errors import InputError
from rotstift.imitation.results import ImitationScore, Pair
from rotstift.imitation.rubric.model import RUBRIC_NAMES, Rubric, load_rubric
from rotstift.imitation.score import pipeline
from rotstift.imitation.text.stimulus import checked_words
from rotstift.imitation.unmeasured import with_caveat
from rotstift.language.codes import language_code, language_label
from rotstift.language.items import find_stimulus_languages
from rotstift.messages import Message
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Item, Progress, Target

OWN_SCORERS = ("hybrid", "rules")
SCORER_NAMES = (*OWN_SCORERS, "paper-rules", "neural")
# Raise it with every change that can move a score. Projects and result files record it.
SCORER_VERSION = "4"
_QUOTED_CHARACTERS = 60
_NO_TARGET = Message("Not scored: the item has no target structure.")

# A stimulus and a response, and for the rubric `structure` the target; None stands for a filler item.
Imitation = Pair | tuple[str, str, Target | None]


def check_scorer(name: str, known: Collection[str] = SCORER_NAMES) -> None:
    if name not in known:
        raise InputError("“{name}” is not a scorer. Choose one of: {names}.", name=name, names=", ".join(known))


def scorable_languages(rubric: Rubric) -> list[str]:
    """Return the languages that a rubric is limited to, or else the likeliest of all that it scores."""
    return list(filter(rubric.scores, rubric.languages))


def rubrics_for(languages: Collection[str]) -> list[str]:
    """Return the names of the shipped rubrics that score all of these languages."""
    return [name for name in RUBRIC_NAMES if all(map(load_rubric(name).scores, languages))]


def fitting_rubric(items: Iterable[Item], languages: Collection[str], *, spoken: bool = False) -> str:
    """Return the name of the shipped rubric to offer for these items, whose stimuli are in these languages."""
    if any(item.target for item in items):
        return "structure"
    return "ortega" if spoken else rubrics_for(list(filter(None, languages)))[0]


def check_language(rubric: Rubric, language: str) -> str:
    """Return the language's plain code, `de` for `de-AT`, or refuse a language that the rubric cannot score."""
    code = language_code(language)
    if not code:
        raise InputError("The language of the stimuli is not known. Give its name or its code, such as German or de.")
    if rubric.scores(code):
        return code
    values = {
        "rubric": rubric.name,
        "language": language_label(code),
        "supported": ", ".join(scorable_languages(rubric)) or "–",
        "others": ", ".join(rubrics_for([code])),
    }
    if replace(rubric, lists_languages=False).scores(code):
        raise InputError(
            "The rubric {rubric} cannot score the language {language}. It lists only: {supported}. Remove the line "
            "“languages” from its file, or choose one of these as they come with Rotstift now: {others}.",
            **values,
        )
    raise InputError(
        "The rubric {rubric} cannot score the language {language}. It supports: {supported}, which have a grammar "
        "judge. Choose one of these rubrics instead: {others}.",
        **values,
    )


def check_target(stimulus: str, target: Target, rubric: Rubric, language: str, item: str = "") -> None:
    """Refuse a target that does not fit its stimulus. The error names the `item`, or else the stimulus."""
    from rotstift.imitation.structure.marking import mark

    try:
        mark(stimulus, target, rubric, language)
    except InputError as error:
        name = item or f"“{stimulus[:_QUOTED_CHARACTERS]}”"
        raise InputError("Item {item}: {problem}", item=name, problem=error.message) from error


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
    pairs: Iterable[Imitation],
    rubric: str | Path | Rubric = "weit",
    language: str | None = None,
    scorer: str = "hybrid",
    *,
    model: str | Path | None = None,
    progress: Progress | None = None,
) -> list[ImitationScore]:
    """Score (stimulus, response) pairs by a rubric, given as a name, a path or a `Rubric`.

    The rubric `structure` takes each pair's `Target` as a third value, which the others pass over.
    Without a `language`, each stimulus's own is found; `stimulus_languages` tells which.
    `hybrid` downloads a language model at first use; `rules` needs none. `model` is the folder for `neural`.
    """
    rubric = load_rubric(rubric)
    named = check_language(rubric, language) if language else ""
    check_scorer(scorer)
    given = [_checked(pair, number, rubric) for number, pair in enumerate(pairs, start=1)]
    languages = dict.fromkeys((stimulus for (stimulus, _), _ in given), named)
    for stimulus in languages:
        checked_words(stimulus, rubric)
    if not named:
        languages = stimulus_languages((pair for pair, _ in given), rubric)
    for stimulus, target in dict.fromkeys((pair[0], target) for pair, target in given):
        if target:
            check_target(stimulus, target, rubric, languages[stimulus])
    shares = _shares(given, languages, rubric)
    if not shares:
        # A scorer checks the request even if there is nothing to score.
        shares = {(code, None): [] for code in ([named] if named else scorable_languages(rubric)[:1])}
    total = sum(map(len, shares.values()))
    scores: dict[tuple[Pair, Target | None], ImitationScore] = {}
    for (code, target), share in shares.items():
        advance = partial(_advance, progress, len(scores), total - len(share)) if progress else None
        found = _score(share, target, rubric, code, scorer, model, advance)
        for pair, score in zip(share, found, strict=True):
            scores[pair, target] = with_caveat(score, rubric, code)
    return [scores.get(one) or _unscored(rubric, one[1]) for one in given]


def _shares(
    given: Iterable[tuple[Pair, Target | None]], languages: Mapping[str, str], rubric: Rubric
) -> dict[tuple[str, Target | None], list[Pair]]:
    """Return the distinct pairs that can be scored, by their language and target."""
    shares = defaultdict(list)
    for pair, target in dict.fromkeys(given):
        if len(pair[1]) <= MAX_AUTOMATIC_CHARACTERS and (target or rubric.method != "structure"):
            shares[languages[pair[0]], target].append(pair)
    # Stimuli of like length stand together, since the model reads sentences of one length in one pass.
    return {key: sorted(share, key=lambda pair: (-len(pair[0]), pair)) for key, share in shares.items()}


def _advance(progress: Progress, before: int, others: int, done: int, total: int) -> None:
    """Report one language's progress as a part of that of all."""
    progress(before + done, others + total)


def _score(
    pairs: Sequence[Pair],
    target: Target | None,
    rubric: Rubric,
    language: str,
    scorer: str,
    model: str | Path | None,
    progress: Progress | None,
) -> list[ImitationScore]:
    """Score pairs of one language. A baseline is imported only once it is chosen, since it needs heavy libraries."""
    if rubric.method == "structure" and scorer not in OWN_SCORERS:
        raise InputError("The papers' scorers know no target structures. Choose the scorer hybrid or rules.")
    if scorer == "neural":
        from rotstift.imitation.baselines import neural

        return neural.score(pairs, rubric, language, model, progress)
    if model is not None:
        raise InputError("Only the scorer “neural” takes a model. Choose that scorer, or leave out the model.")
    if scorer == "paper-rules":
        from rotstift.imitation.baselines import paper_rules

        return paper_rules.score(pairs, rubric, language, progress)
    if rubric.method == "structure":
        from rotstift.imitation import structure

        return structure.score(pairs, target, rubric, language, progress) if target else []
    use_models = scorer == "hybrid"
    if rubric.method == "meaning":
        from rotstift.imitation import oral

        return oral.score(pairs, rubric, language, use_models, progress)
    judge = pipeline.judge_for(rubric, language) if use_models else None
    return pipeline.score(pairs, rubric, language, judge, progress)


def _checked(pair: Sequence[object], number: int, rubric: Rubric) -> tuple[Pair, Target | None]:
    """Return a pair, with its target if the rubric has a use for one."""
    by_target = rubric.method == "structure"
    match pair:
        case (str() as stimulus, str() as response, Target() | None as target):
            return (stimulus, response), target if by_target else None
        case (str() as stimulus, str() as response) if not by_target:
            return (stimulus, response), None
        case (str(), str(), *_) if by_target:
            raise InputError(
                "Pair {number} has no target. The rubric {rubric} takes a stimulus, a response and a rotstift.Target, "
                'as in Target("love", "loves", grammatical=False).',
                number=number,
                rubric=rubric.name,
            )
    raise InputError(
        'Pair {number} is not two texts. Give a stimulus and a response; a blank one is "".', number=number
    )


def _unscored(rubric: Rubric, target: Target | None) -> ImitationScore:
    rule = Message(
        "The response has more than {most} characters. A person must score it.", most=MAX_AUTOMATIC_CHARACTERS
    )
    if rubric.method == "structure" and target is None:
        rule = _NO_TARGET
    return ImitationScore(None, 0.0, (1 / len(rubric.scale),) * len(rubric.scale), (), rule, None)
