"""People's decisions, and which of them stands."""

import secrets
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from rotstift.project.grading.terms import Terms
from rotstift.project.storage.store import now

MAX_COMMENT_CHARACTERS = 2000


class Act(StrEnum):
    """What a decision does."""

    GRADE = "grade"
    GROUP = "group"  # confirmed at a glance, with others
    SECOND = "second"  # a blind rating in the sample that is rated twice
    AUDIT = "audit"
    SETTLE = "settle"  # made in sight of the earlier decisions, which it supersedes
    UNSURE = "unsure"
    PULL_OUT = "pull out"
    APART = "apart"  # makes one spelling an answer of its own
    REJOIN = "rejoin"  # a response gives up its own grade, and takes its answer's again
    OVERRULE = "overrule"  # sets aside an answer's earlier decisions, before it is confirmed in a group anew
    TRANSCRIBE = "transcribe"  # says what a recording holds, and nothing about its grade
    UNDO = "undo"  # takes back the decisions of its batch


UNGRADED_ACTS = frozenset({Act.UNSURE, Act.PULL_OUT, Act.APART, Act.REJOIN, Act.OVERRULE, Act.TRANSCRIBE, Act.UNDO})
_FRESH_STARTS = frozenset({Act.REJOIN, Act.OVERRULE})


class Decision(NamedTuple):
    """A row of the log; storage/formats/ explains the fields."""

    id: str
    batch: str
    act: Act
    rater: str
    time: str
    text: int
    response: int | None = None
    grade: float | None = None
    comment: str = ""
    terms: str = ""
    suggested: float | None = None
    audit: int | None = None
    spellings: str | None = None
    guide: str = ""
    transcript: str | None = None

    @property
    def seen(self) -> frozenset[int]:
        """The ids of the texts that its rater had on the screen."""
        return frozenset([self.text] if self.spellings is None else map(int, self.spellings.split()))

    @property
    def texts(self) -> frozenset[int]:
        """The ids of the texts whose answers it concerns."""
        return self.seen | {self.text}

    def on(self, text: int, seen: Iterable[int]) -> "Decision":
        """Return the same decision on the answer of this text, made in sight of these texts."""
        return self._replace(text=text, spellings=" ".join(map(str, sorted(set(seen)))))


def new_id() -> str:
    return secrets.token_hex(12)


def new(act: Act, rater: str, text: int, grade: float | None, terms: str, comment: str = "") -> Decision:
    """Return a decision on one spelling, made now and in a batch of its own."""
    return Decision(new_id(), new_id(), act, rater, now(), text, None, grade, comment, terms, spellings=str(text))


@dataclass(frozen=True, slots=True)
class Verdict:
    """What people have said of one answer, or of one response that was split from it."""

    opinions: tuple[Decision, ...] = ()  # each rater's latest, the one that stands first
    standing: Decision | None = None  # None without opinions, or where the first no longer counts
    outdated: bool = False  # made under another scale or rubric
    unsure: Decision | None = None  # the one that put the answer off, while nothing has followed it
    pulled_out: bool = False

    @property
    def grade(self) -> float | None:
        return self.standing.grade if self.standing else None

    @property
    def disputed(self) -> bool:
        return len({opinion.grade for opinion in self.opinions}) > 1

    @property
    def single(self) -> bool:
        return self.standing is not None and self.standing.act is not Act.GROUP

    def given_singly_by(self, rater: str) -> bool:
        return any(opinion.rater == rater and opinion.act is not Act.GROUP for opinion in self.opinions)

    @property
    def withheld(self) -> bool:
        """Whether a rater has looked and left no usable grade, so that the machine's must not fill the gap."""
        return self.standing is None and bool(self.unsure or self.pulled_out or self.opinions)


def in_force(history: Sequence[Decision]) -> list[Decision]:
    """Return the decisions that have not been undone."""
    undone = {decision.batch for decision in history if decision.act is Act.UNDO}
    return [decision for decision in history if decision.batch not in undone]


def repeats(decision: Decision, history: Sequence[Decision]) -> bool:
    """Return whether a decision says what the latest one says, as when a page sends a request again."""
    live = in_force(history)
    return bool(live) and _content(live[-1]) == _content(decision)


def _content(made: Decision) -> tuple[object, ...]:
    return made.act, made.rater, made.grade, made.comment, made.terms, made.audit, made.seen


def _since_last(acts: Container[Act], log: Sequence[Decision]) -> Sequence[Decision]:
    """Return the decisions from the last one with such an act on, or all."""
    return log[max((at for at, decision in enumerate(log) if decision.act in acts), default=0) :]


def reach_verdict(history: Sequence[Decision], terms: Terms) -> Verdict:
    """Return what stands of the decisions on one answer.

    Raters never overwrite each other: the first single decision stands until someone settles the matter.
    """
    live = _since_last(_FRESH_STARTS, in_force(history))
    graded = _since_last({Act.SETTLE}, [decision for decision in live if decision.grade is not None])
    current = [decision for decision in graded if decision.terms in terms.same]
    opinions = tuple(sorted(_latest(current or graded), key=lambda decision: decision.act is Act.GROUP))
    # A grade rests while all who gave it have since put the answer off.
    doubters = {decision.rater for decision in takewhile(lambda made: made.act is Act.UNSURE, reversed(live))}
    upheld = any(opinion.rater not in doubters for opinion in opinions)
    return Verdict(
        opinions=opinions,
        standing=opinions[0] if upheld and terms.counts(opinions[0].grade, opinions[0].terms) else None,
        outdated=bool(graded) and not current,
        unsure=live[-1] if doubters else None,
        pulled_out=not graded and any(decision.act in (Act.PULL_OUT, Act.APART) for decision in live),
    )


def _latest(graded: Sequence[Decision]) -> list[Decision]:
    """Return each rater's latest decision, in the place of their first.

    It replaces only those on the same spellings: if a setting merges two answers, one rater's two grades become a
    dispute, not a loss.
    """
    kept: list[Decision] = []
    for new in graded:
        replaced = (new if old.rater == new.rater and old.texts & new.texts else old for old in kept)
        kept = list(dict.fromkeys([*replaced, new]))
    return kept
