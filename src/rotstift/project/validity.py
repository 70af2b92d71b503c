"""A project's machine scores beside its people's, for the validity report and for adapting a rubric."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.imitation.adaptation import Adaptation, compare_with_raters
from rotstift.messages import Message
from rotstift.models import sentence_encoder
from rotstift.project import double_rating
from rotstift.project.decisions import Act
from rotstift.project.exports import gather
from rotstift.project.project import Project
from rotstift.project.sheet import Answer, Row, Sheet
from rotstift.report.ratings import Ratings


class Rated(NamedTuple):
    item: str
    stimulus: str
    response: str
    score: float


def ratings(project: Project) -> Ratings:
    """Compare with the file's scores where it has them, else with blind ratings, else with all single decisions."""
    with project.lock:
        gathered, names = gather(project), project.raters.names()
        places, results = gathered.places, gathered.results
        answers = [(sheet, sheet.by_text.get(row.text)) for sheet, row in places]
        distinct = [(sheet, answer) for sheet in project.included for answer in sheet.answers]
        rated = {answer: double_rating.ratings(sheet, answer) for sheet, answer in distinct}
        blind = {answer for answer, given in rated.items() if any(d.act is not Act.GRADE for d in given)}
        human: dict[str, list[float | None]] = defaultdict(lambda: [None] * len(places))
        for at, (_, answer) in enumerate(answers):
            for decision in rated[answer] if answer else ():
                human[names[decision.rater]][at] = decision.grade
        gold = [_usable_gold(sheet, row) for sheet, row in places]
        if any(score is not None for score in gold):
            note = Message("The machine's grades are compared with the scores that came with the imported file.")
        else:
            gold = [_decided(sheet, a) if a and (a in blind or not blind) else None for sheet, a in answers]
            note = _BLIND if blind else _CHOSEN
        return Ratings(
            machine=[sheet.suggestion(answer) if answer else None for sheet, answer in answers],
            human=dict(human),
            gold=gold,
            final=[grade.value for grade in results.grades],
            students=[response.student for response in results.responses],
            items=[response.item for response in results.responses],
            deviations=[s.deviations if (s := gathered.scores.get(at)) else () for at in range(len(places))],
            scales={sheet.item.id: sheet.scale for sheet in project.included},
            weights={item.id: item.weight for item in results.items},
            source=project.settings.title,
            settings=list(_settings(project)),
            notes=[note, _BEFORE, *([_SIMULATED] if project.settings.simulated else [])],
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


def _usable_gold(sheet: Sheet, row: Row) -> float | None:
    return row.gold if row.gold in sheet.scale.grades else None


def _decided(sheet: Sheet, answer: Answer) -> float | None:
    return sheet.values[answer.index] if sheet.verdict(answer).single else None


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
