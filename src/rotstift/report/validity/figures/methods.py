"""The methods paragraph: what was done, with which versions and settings, and whom to cite."""

import platform
from dataclasses import dataclass
from importlib.metadata import version

from rotstift.messages import Message
from rotstift.report.page import Number, Text
from rotstift.report.validity.figures.sample import Sample
from rotstift.stats import resampling

_WILLIAMSON = (
    "Williamson, D. M., Xi, X., & Breyer, F. J. (2012). A framework for evaluation and use of automated scoring. "
    "Educational Measurement: Issues and Practice, 31(1), 2–13."
)
_RSMTOOL = "Educational Testing Service. RSMTool documentation: Evaluation metrics."
_PRMSE = (
    "Loukina, A., Madnani, N., Cahill, A., Yao, L., Johnson, M. S., Riordan, B., & McCaffrey, D. F. (2020). "
    "Using PRMSE to evaluate automated scoring systems in the presence of label noise. Proceedings of the 15th "
    "Workshop on Innovative Use of NLP for Building Educational Applications, 18–29."
)
_WEIT = (
    "Chifligarov, M., Laâguidi, J., Schellenberg, M., Dill, A., Timukova, A., Drackert, A., & Laarmann-Quante, R. "
    "(2025). Automated scoring of a German written elicited imitation test. Proceedings of the 20th Workshop on "
    "Innovative Use of NLP for Building Educational Applications, 237–247."
)


@dataclass(frozen=True, slots=True)
class Methods:
    """The report's account of its methods: sentences, settings, software versions and references."""

    sentences: tuple[Message, ...]
    settings: tuple[tuple[Text, Text], ...]
    versions: tuple[tuple[str, str], ...]
    references: tuple[str, ...]

    @classmethod
    def of(cls, sample: Sample, *, rated_twice: bool, grouped: bool, imitation: bool) -> "Methods":
        libraries = ("rotstift", "numpy", "scipy")
        versions = {name: version(name) for name in libraries} | {"python": platform.python_version()}
        sentences = [
            *sample.ratings.procedure,
            Message(
                "Machine scores were compared with human scores in Rotstift {version} (responses with both: {count}).",
                version=versions["rotstift"],
                count=Number(len(sample.compared), 0),
            ),
            Message("A score of 0 counted as a score; missing scores were left out."),
            Message(
                "Exact and adjacent agreement, Cohen’s kappa, quadratic weighted kappa (QWK) and the standardised mean "
                "difference (SMD) were set against the customary limits, as RSMTool marks them after Williamson et "
                "al. (2012)."
            ),
            _intervals(sample),
        ]
        references = [_RSMTOOL, _WILLIAMSON]
        if rated_twice:
            sentences.append(
                Message(
                    "Responses with several ratings gave the agreement between raters (Cohen’s and Fleiss’ kappa) and "
                    "the proportional reduction in mean squared error for true scores (PRMSE; Loukina et al., 2020)."
                )
            )
            references.append(_PRMSE)
        if grouped:
            sentences.append(Message("Groups were compared by the difference of standardised means (DSM)."))
        if imitation:
            sentences.append(
                Message("Deviations from the stimuli were classified automatically, after Chifligarov et al. (2025).")
            )
            references.append(_WEIT)
        return cls(tuple(sentences), tuple(sample.ratings.settings), tuple(versions.items()), tuple(sorted(references)))

    def paragraph(self, language: str) -> str:
        return " ".join(sentence.text(language) for sentence in self.sentences)


def _intervals(sample: Sample) -> Message:
    if len(set(sample.learners.codes[sample.compared].tolist())) < resampling.MIN_LEARNERS:
        return Message(
            "No intervals are given, because they need {least} or more people.", least=resampling.MIN_LEARNERS
        )
    values = {"resamples": Number(resampling.RESAMPLES, 0), "seed": resampling.SEED}
    if sample.ratings.students is None:
        return Message(
            "Intervals are 95% percentile intervals from {resamples} resamples of single responses (seed {seed}); "
            "they are too narrow if a person gave several.",
            **values,
        )
    return Message(
        "Intervals are 95% percentile intervals from {resamples} resamples of people (seed {seed}).", **values
    )
