"""A project's machine scores beside its raters', for the validity report and for adapting a rubric."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rotstift.errors import InputError
from rotstift.imitation.rubric.adaptation import Adaptation, compare_with_raters
from rotstift.messages import Message
from rotstift.project import audits, double_rating
from rotstift.project.grading.decisions import Act, Decision, in_force
from rotstift.project.grading.grades import grade_or_none
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds import KINDS
from rotstift.project.kinds.imitation import IMITATION
from rotstift.project.kinds.imitation.explanation import ScoreExplanation
from rotstift.project.project import Project
from rotstift.project.recordings.status import about_transcripts
from rotstift.project.sending.graded_responses import GradedResponses
from rotstift.project.storage.items import Row
from rotstift.records import Source
from rotstift.report.page import Number
from rotstift.report.ratings import Ratings
from rotstift.tables.summary import quoted


class RatedImitation(NamedTuple):
    """A distinct imitation with the score that a rater gave it."""

    item: str
    stimulus: str
    response: str
    score: float


def ratings(project: Project) -> Ratings:
    """Return the machine's grades beside those to judge them by, for the validity report.

    Those are the file's scores where it has them, else the blind ratings, else all single decisions.
    """
    with project.lock:
        sheets = [sheet for sheet in project.included if not sheet.kind.by_key]
        graded, settings = GradedResponses(project, sheets=sheets), project.settings
        described, procedure = list(_settings(project)), list(_procedure(project, graded))
        audited, compared = list(_audit_notes(project)), list(double_rating.agreement(project).sentences())
        by_doubt = any(audit.design.sequential for audit in project.audits)
        machine = {sheet: dict(enumerate(map(sheet.machine_grade, sheet.answers))) for sheet in sheets}
        singly = {
            sheet: {answer.index: sheet.grades.value(answer) for answer in sheet.graded_singly} for sheet in sheets
        }
        blind = {sheet: dict(_blind_pairs(project, sheet, graded.ratings[sheet])) for sheet in sheets}
    gold = graded.by_learner([[_usable_gold(sheet, row) for row in sheet.rows] for sheet in sheets])
    if any(score is not None for score in gold):
        notes = [_FILE, _BEFORE]
    elif any(blind.values()):
        for sheet in sheets:
            machine[sheet] |= {at: pair.unchecked for at, pair in blind[sheet].items()}
        gold = graded.spread({sheet: {at: pair.rated for at, pair in blind[sheet].items()} for sheet in sheets})
        notes = [_BLIND, *([_BY_DOUBT] if by_doubt else []), _UNCHECKED]
    else:
        gold, notes = graded.spread(singly), [_CHOSEN, _BEFORE]
    notes.append(_BY_RESPONSE)
    if settings.simulated:
        notes.append(_SIMULATED)
    results = graded.results
    deviations = {
        at: one.score.deviations for at, one in graded.explanations.items() if isinstance(one, ScoreExplanation)
    }
    return Ratings(
        machine=graded.spread(machine),
        human=graded.by_rater(),
        gold=gold,
        final=[grade.value for grade in results.grades],
        students=[response.student for response in results.responses],
        items=[response.item for response in results.responses],
        deviations=[deviations.get(at, ()) for at in range(len(gold))],
        scales={sheet.item.id: sheet.scale for sheet in sheets},
        weights={item.id: item.weight for item in results.items},
        source=settings.title,
        settings=described,
        procedure=[*procedure, *audited],
        notes=[*audited, *compared, *notes],
    )


_FILE = Message("The machine's grades are compared with the scores that came with the imported file.")
_BLIND = Message(
    "The machine's grades are compared with the blind ratings of the audits and of the sample rated twice."
)
_BY_DOUBT = Message(
    "An audit draws frequent and doubtful answers more often than others. "
    "Its bound allows for that; these figures do not."
)
_CHOSEN = Message(
    "The machine's grades are compared with the raters' single decisions. Raters see the most doubtful answers first, "
    "so this understates the agreement. An audit or a sample rated twice gives a fair figure."
)
_BEFORE = Message(
    "Where a person graded an answer, the machine's grade is the one it had just before. Blanks are left out."
)
_UNCHECKED = Message(
    "The machine's grade is the one that an answer had before anyone graded it singly: inferred, scored automatically "
    "or confirmed as a group. Blanks are left out."
)
_BY_RESPONSE = Message(
    "All figures count responses, so an answer that ten learners gave counts ten times. The page Raters counts it once."
)
_SIMULATED = Message("These responses are simulated.")


class _BlindPair(NamedTuple):
    """An answer's grade before any single decision on it, and the blind rating to judge that by."""

    unchecked: float | None
    rated: float | None


def _blind_pairs(
    project: Project, sheet: Sheet, rated: Mapping[int, Sequence[Decision]]
) -> Iterator[tuple[int, _BlindPair]]:
    """Yield the index and the pair of grades of each answer that was rated blind."""
    designs = {audit.id: audit.design for audit in project.audits}
    for at, given in rated.items():
        blind = next((rating for rating in given if rating.act is not Act.GRADE), None)
        if blind is None:
            continue
        answer, standing = sheet.answers[at], sheet.verdicts[at].standing
        unchecked = sheet.machine_grade(answer)
        if sheet.kind.learns:
            groups = [decision.grade for decision in in_force(sheet.histories[at]) if decision.act is Act.GROUP]
            unchecked = groups[0] if groups else unchecked
            if blind is given[0] and blind.audit in designs:
                frozen, _ = designs[blind.audit].frozen_for(list(blind.texts))
                unchecked = grade_or_none(np.fmax.reduce(frozen))  # ignores the texts that were not under audit
        yield at, _BlindPair(unchecked, standing.grade if standing and standing.act is Act.SETTLE else blind.grade)


def _procedure(project: Project, graded: GradedResponses) -> Iterator[Message]:
    """Yield the sentences that tell a report's reader how the responses were graded."""
    sources = Counter(grade.source for grades in graded.grades for grade in grades)
    for kind in dict.fromkeys(sheet.kind for sheet in graded.sheets):
        yield from kind.report_procedure(project.settings)
    yield from about_transcripts(project)
    yield Message(
        "Of the responses, raters graded {singly} singly and confirmed {grouped} in groups; {machine} kept the "
        "machine's grade, {blank} were blank and {ungraded} have no grade.",
        singly=Number(sources[Source.RATER], 0),
        grouped=Number(sources[Source.GROUP], 0),
        machine=Number(sources[Source.INFERRED] + sources[Source.AUTOMATIC], 0),
        blank=Number(sources[Source.BLANK], 0),
        ungraded=Number(sources[Source.UNGRADED], 0),
    )
    if keyed := sum(int((~sheet.audited_rows).sum()) for sheet in project.included):
        yield Message(
            "Left out are {n} responses that a key or the platform graded, gaps and closed questions among them.",
            n=Number(keyed, 0),
        )
    if carried := sources[Source.CARRIED]:
        yield Message(
            "Another {n} took the grade that a rater had given the same answer in an earlier sitting.",
            n=Number(carried, 0),
        )
    sample = double_rating.sample(project)
    drawn = (graded.ratings[project.sheets[answer.item]].get(answer.index, ()) for answer in sample)
    if twice := [given for given in drawn if len(given) > 1]:
        yield Message(
            "A random sample of the distinct answers was rated twice, neither rater seeing the other's grade "
            "(answers: {answers}; raters: {raters}). The machine's grade was hidden too, except where the first "
            "rating had been made in ordinary grading (answers: {ordinary}).",
            answers=len(twice),
            raters=len({rating.rater for given in twice for rating in given}),
            ordinary=sum(given[0].act is Act.GRADE for given in twice),
        )


def _audit_notes(project: Project) -> Iterator[Message]:
    for claim in reversed(audits.claims(project)):
        design, outcome = claim.audit.design, claim.audit.outcome
        if outcome and outcome.bound is not None:
            yield Message(
                "A blind audit checked a random sample of the responses that no one had graded singly (items: {items}; "
                "checked: {size}; wrong: {errors}). With 95% confidence, at least {share} of all responses to these "
                "items have the right grade.",
                items=len(design.items),
                size=Number(claim.audit.size, 0),
                errors=outcome.errors,
                share=Number.at_least(min(outcome.bound, claim.bound_now), 1),
            )
    if sheets := audits.not_checked(project):
        yield Message(
            "These items are scored, not checked: {items}. No blind sample has shown yet that their automatic scores "
            "reach the target of {target}.",
            items=quoted([sheet.item.id for sheet in sheets]),
            target=Number.exact_percent(project.settings.target),
        )


def _usable_gold(sheet: Sheet, row: Row) -> float | None:
    """Return the response's score from the imported file, if it is on the item's scale."""
    return row.gold if row.gold in sheet.scale.grades else None


def _settings(project: Project) -> Iterator[tuple[Message, str]]:
    for kind in KINDS.values():
        if sheets := [sheet for sheet in project.included if sheet.kind is kind]:
            scorers = {version for sheet in sheets for version in sheet.scorer_versions}
            yield from kind.report_settings(project.settings, scorers)


def rated_imitations(project: Project) -> list[RatedImitation]:
    """Return each distinct imitation that a rater scored, in the project or in the imported file."""
    rated = []
    for sheet in project.included:
        if sheet.kind is not IMITATION:
            continue
        for answer in sheet.answers:
            standing = sheet.verdict(answer).standing
            golds = (row.gold for row in answer.rows if row.gold in sheet.scale.grades)
            score = standing.grade if standing else next(golds, None)
            if score is not None and not (answer.spoken and answer.spoken.lack):
                rated.append(RatedImitation(sheet.item.id, sheet.item.stimulus, answer.text, score))
    return rated


def adapt(project: Project) -> Adaptation:
    """Compare the rubric with the project's raters. The project stays as it is."""
    with project.lock:
        rated, settings = rated_imitations(project), project.settings
        languages = {sheet.language for sheet in project.included if sheet.kind is IMITATION}
    if len(languages) != 1:
        raise InputError("To compare the rubric, the project needs imitation items, all in one language.")
    pairs = [(imitation.stimulus, imitation.response) for imitation in rated]
    scores, items = [imitation.score for imitation in rated], [imitation.item for imitation in rated]
    return compare_with_raters(pairs, scores, items, settings.load_rubric(), languages.pop(), settings.scorer)
