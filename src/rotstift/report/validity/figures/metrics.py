"""Every figure of the report: its name, its customary limit, and why it can be undefined."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import SupportsFloat

from rotstift.messages import Message
from rotstift.report.page import Cell, Number
from rotstift.stats.arrays import PRECISION

NO_PAIRS = Message("No response has both a human and a machine score.")
NO_SECOND = Message("No response has a machine score and two human scores.")
NO_SCORES = Message("There are no such scores.")
_ALL_EQUAL = Message("Both gave one and the same score throughout, so their agreement cannot be told from chance.")
_ONE_CONSTANT = Message("One of the two gave the same score throughout.")
_HUMAN_CONSTANT = Message("The human scores do not vary.")
_NO_DIFFERENCE = Message("One of the two figures to be compared is undefined.")
_ERROR_CONSTANT = Message("The machine’s error does not vary, or there are too few responses.")
_TOTALS_CONSTANT = Message("This needs three or more people whose totals differ.")


@dataclass(frozen=True, slots=True)
class Metric:
    """How a figure is labelled and written, and the usual reason why it is undefined."""

    label: Message
    undefined: Message = NO_SCORES
    percent: bool = False
    digits: int = 2


@dataclass(frozen=True, slots=True)
class Limit:
    """A customary limit: a figure should reach `least`, or stay `within` this distance of 0."""

    least: float = -math.inf
    within: float = math.inf

    def missed(self, value: float) -> bool:
        value = round(value, PRECISION)
        return value < self.least or abs(value) > self.within


# The limits that RSMTool marks. It credits those on QWK, correlation, SMD and shortfall to Williamson et al. (2012).
LIMITS = {
    "qwk": Limit(least=0.70),
    "correlation": Limit(least=0.70),
    "smd": Limit(within=0.15),
    "share_gap": Limit(within=0.05),
    "rater_accuracy": Limit(least=0.50),
    "rater_adjacent": Limit(least=0.95),
    "rater_qwk": Limit(least=0.70),
    "rater_correlation": Limit(least=0.70),
    "rater_smd": Limit(within=0.15),
    "qwk_shortfall": Limit(least=-0.10),
    "correlation_shortfall": Limit(least=-0.10),
    "disattenuated_correlation": Limit(least=0.90),
    "dsm": Limit(within=0.10),
}

AGREEMENT = {
    "accuracy": Metric(Message("Exact agreement"), percent=True, digits=1),
    "adjacent": Metric(Message("Adjacent agreement"), percent=True, digits=1),
    "kappa": Metric(Message("Cohen’s kappa"), _ALL_EQUAL),
    "qwk": Metric(Message("QWK"), _ALL_EQUAL),
    "correlation": Metric(Message("Correlation"), _ONE_CONSTANT),
    "smd": Metric(Message("SMD"), _HUMAN_CONSTANT),
}
METRICS = {
    **AGREEMENT,
    **{f"rater_{key}": metric for key, metric in AGREEMENT.items()},
    "rmse": Metric(Message("RMSE")),
    "r2": Metric(Message("R²"), _HUMAN_CONSTANT),
    "mean": Metric(Message("Mean")),
    "sd": Metric(Message("SD"), Message("This needs two or more scores.")),
    "minimum": Metric(Message("Lowest")),
    "maximum": Metric(Message("Highest")),
    "human_share": Metric(Message("Human share"), percent=True, digits=1),
    "machine_share": Metric(Message("Machine share"), percent=True, digits=1),
    "share_gap": Metric(Message("Gap"), percent=True, digits=1),
    "precision": Metric(Message("Precision"), Message("The machine never gave this score.")),
    "recall": Metric(Message("Recall"), Message("No response has this as its human score.")),
    "f1": Metric(Message("F1"), Message("Neither gave this score.")),
    "fleiss_kappa": Metric(Message("Fleiss’ kappa"), Message("All raters gave one and the same score throughout.")),
    "accuracy_shortfall": Metric(Message("Shortfall in exact agreement"), _NO_DIFFERENCE, percent=True, digits=1),
    "kappa_shortfall": Metric(Message("Shortfall in kappa"), _NO_DIFFERENCE),
    "qwk_shortfall": Metric(Message("Shortfall in QWK"), _NO_DIFFERENCE),
    "correlation_shortfall": Metric(Message("Shortfall in correlation"), _NO_DIFFERENCE),
    "disattenuated_correlation": Metric(
        Message("Disattenuated correlation"), Message("This needs scores that vary and raters who correlate above 0.")
    ),
    "error_variance": Metric(Message("Variance of raters’ errors"), digits=3),
    "true_variance": Metric(Message("Variance of true scores"), Message("This needs two or more responses."), digits=3),
    "true_mse": Metric(Message("Mean squared error against true scores"), digits=3),
    "prmse": Metric(Message("PRMSE"), Message("The responses differ no more than the raters do among themselves.")),
    "difficulty": Metric(Message("Difficulty")),
    "discrimination": Metric(
        Message("Discrimination"), Message("This needs people who differ on this item and on the rest of the test.")
    ),
    "alpha": Metric(Message("Cronbach’s alpha"), Message("This needs people with several items and different totals.")),
    "totals_correlation": Metric(Message("Correlation of people’s totals"), _TOTALS_CONSTANT, digits=3),
    "totals_rank_correlation": Metric(Message("Rank correlation of people’s totals"), _TOTALS_CONSTANT, digits=3),
    "dsm": Metric(Message("DSM"), _ONE_CONSTANT),
    "squared_error_r2": Metric(Message("Size of the error"), _ERROR_CONSTANT, digits=3),
    "error_r2": Metric(Message("Direction of the error"), _ERROR_CONSTANT, digits=3),
    "conditional_error_r2": Metric(Message("Direction of the error, at equal human score"), _ERROR_CONSTANT, digits=3),
}


@dataclass(frozen=True, slots=True)
class Figure:
    """One value of a metric. Exactly one of `value` and `undefined`, the reason, is None."""

    key: str
    value: float | None
    interval: tuple[float, float] | None = None
    undefined: Message | None = None

    @classmethod
    def of(
        cls, key: str, value: SupportsFloat, interval: tuple[float, float] | None = None, why: Message | None = None
    ) -> "Figure":
        """Make a figure, which is undefined if the value is NaN. `why` then replaces the metric's usual reason."""
        if math.isfinite(value):
            return cls(key, float(value), interval)
        return cls(key, None, undefined=why or METRICS[key].undefined)

    @property
    def label(self) -> Message:
        return METRICS[self.key].label

    @property
    def flagged(self) -> bool:
        return self.value is not None and self.key in LIMITS and LIMITS[self.key].missed(self.value)

    def number(self) -> Number:
        """Return the value for display, with more digits where rounding would make a missed limit look met."""
        metric = METRICS[self.key]
        digits = metric.digits
        shift = 2 if metric.percent else 0
        while self.flagged and not LIMITS[self.key].missed(round(self.value or 0, digits + shift)):
            digits += 1
        return Number(self.value, digits, percent=metric.percent)

    def span(self) -> Message | str:
        if self.interval is None:
            return ""
        low, high = (Number(end, METRICS[self.key].digits, percent=METRICS[self.key].percent) for end in self.interval)
        return Message("{low} to {high}", low=low, high=high)

    def limit(self) -> Message | str:
        if self.key not in LIMITS:
            return ""
        limit, percent = LIMITS[self.key], METRICS[self.key].percent
        digits = 0 if percent else 2
        if math.isfinite(limit.least):
            return Message("at least {limit}", limit=Number(limit.least, digits, percent=percent))
        return Message("within ±{limit}", limit=Number(limit.within, digits, percent=percent))

    def cell(self, *, span: bool = True) -> Cell:
        return Cell(self.number(), self.span() if span else "", self.flagged, self.undefined)


@dataclass(frozen=True, slots=True)
class Figures:
    """The figures of one thing, such as an item or a group, and the number of responses that they rest on."""

    name: str
    size: int
    by_key: Mapping[str, Figure]

    @classmethod
    def of(cls, name: str, size: int, *figures: Figure) -> "Figures":
        return cls(name, size, {figure.key: figure for figure in figures})

    def __getitem__(self, key: str) -> Figure:
        return self.by_key[key]

    def __iter__(self) -> Iterator[Figure]:
        return iter(self.by_key.values())

    def plain(self, language: str) -> dict[str, object]:
        """Return the values by their keys, with intervals, reasons and missed limits, ready for JSON."""
        remarks = {
            "intervals": {figure.key: figure.interval for figure in self if figure.interval},
            "undefined": {figure.key: figure.undefined.text(language) for figure in self if figure.undefined},
            "outside_limits": [figure.key for figure in self if figure.flagged],
        }
        name = {"name": self.name} if self.name else {}
        return name | {"n": self.size} | {figure.key: figure.value for figure in self} | remarks
