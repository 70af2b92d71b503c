"""A project's machine scores beside its people's, for the validity report and for adapting a rubric."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.imitation.adaptation import Adaptation, compare_with_raters
from rotstift.messages import Message
from rotstift.models import sentence_encoder
from rotstift.project import double_rating
from rotstift.project.decisions import Act, Decision
from rotstift.project.gathering import Gathered
from rotstift.project.given import Row
from rotstift.project.project import Project
from rotstift.project.sheet import Sheet
from rotstift.report.ratings import Ratings


class Rated(NamedTuple):
    item: str
    stimulus: str
    response: str
    score: float


def ratings(project: Project) -> Ratings:
    """Compare with the file's scores where it has them, else with blind ratings, else with all single decisions."""
    with project.lock:
        gathered, names, settings = Gathered(project), project.raters.names(), project.settings
        sheets, described = gathered.sheets, list(_settings(project))
        rated = {s: {at: double_rating.ratings(s, s.answers[at]) for at in s.histories} for s in sheets}
        blind = {s: [at for at, given in rated[s].items() if _any_blind(given)] for s in sheets}
        singly = {s: {answer.index: s.value(answer) for answer in s.having("single")} for s in sheets}
        machine = {sheet: dict(enumerate(map(sheet.suggestion, sheet.answers))) for sheet in sheets}

    def spread(by_answer: Mapping[Sheet, Mapping[int, float | None]]) -> list[float | None]:
        return gathered.by_person([list(map(by_answer[s].get, s.given.row_answers.tolist())) for s in sheets])

    human: dict[str, dict[Sheet, dict[int, float | None]]] = defaultdict(lambda: defaultdict(dict))
    for sheet in sheets:
        for at, given in rated[sheet].items():
            for decision in given:
                human[names[decision.rater]][sheet][at] = decision.grade
    gold = gathered.by_person([[_usable_gold(sheet, row) for row in sheet.rows] for sheet in sheets])
    if any(score is not None for score in gold):
        note = Message("The machine's grades are compared with the scores that came with the imported file.")
    elif any(blind.values()):
        gold, note = spread({sheet: {at: singly[sheet].get(at) for at in blind[sheet]} for sheet in sheets}), _BLIND
    else:
        gold, note = spread(singly), _CHOSEN
    results = gathered.results
    deviations = {at: score.deviations for at, score in gathered.scores.items()}
    return Ratings(
        machine=spread(machine),
        human={name: spread(grades) for name, grades in human.items()},
        gold=gold,
        final=[grade.value for grade in results.grades],
        students=[response.student for response in results.responses],
        items=[response.item for response in results.responses],
        deviations=[deviations.get(at, ()) for at in range(len(gold))],
        scales={sheet.item.id: sheet.scale for sheet in sheets},
        weights={item.id: item.weight for item in results.items},
        source=settings.title,
        settings=described,
        notes=[note, _BEFORE, *([_SIMULATED] if settings.simulated else [])],
    )


_BLIND = Message(
    "The machine's grades are compared with the blind ratings of the audits and of the sample rated twice."
)
_CHOSEN = Message(
    "The machine's grades are compared with the raters' single decisions. Raters see the most doubtful answers first, "
    "so this understates the agreement. An audit or a sample rated twice gives a fair figure."
)
_BEFORE = Message(
    "Where a person graded an answer, the machine's grade is the one it had just before. Blanks are left out."
)
_SIMULATED = Message("These responses are simulated.")


def _any_blind(ratings: Iterable[Decision]) -> bool:
    return any(rating.act is not Act.GRADE for rating in ratings)


def _usable_gold(sheet: Sheet, row: Row) -> float | None:
    return row.gold if row.gold in sheet.scale.grades else None


def _settings(project: Project) -> Iterator[tuple[Message, str]]:
    settings = project.settings
    if not all(sheet.is_imitation for sheet in project.included):
        yield Message("Method for short answers"), settings.method
        if settings.method == "adaptive" and settings.embeddings:
            yield Message("Sentence model"), sentence_encoder().name
        yield Message("Seed"), str(settings.seed)
    if any(sheet.is_imitation for sheet in project.included):
        yield Message("Imitation scorer"), settings.scorer
        yield Message("Rubric"), settings.rubric


def rated_imitations(project: Project) -> list[Rated]:
    """Each distinct imitation that a person scored, in the project or in the imported file."""
    rated = []
    for sheet in project.included:
        for answer in sheet.answers if sheet.is_imitation else ():
            standing = sheet.verdict(answer).standing
            golds = (gold for row in answer.rows if (gold := _usable_gold(sheet, row)) is not None)
            score = standing.grade if standing else next(golds, None)
            if score is not None:
                rated.append(Rated(sheet.item.id, sheet.item.stimulus, answer.text, score))
    return rated


def adapt(project: Project) -> Adaptation:
    """Compare the rubric with the project's raters. The project stays as it is."""
    with project.lock:
        rated, settings = rated_imitations(project), project.settings
        languages = {sheet.language for sheet in project.included if sheet.is_imitation}
    if len(languages) != 1:
        raise InputError("To compare the rubric, the project needs imitation items, all in one language.")
    pairs, scores, items = [(r.stimulus, r.response) for r in rated], [r.score for r in rated], [r.item for r in rated]
    return compare_with_raters(pairs, scores, items, settings.load_rubric(), languages.pop(), settings.scorer)
