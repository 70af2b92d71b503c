"""The report on the experiment of Chifligarov et al. (2025). Tables keep the paper's numbers."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from rotstift.experiments.fine_tuning import Training
from rotstift.experiments.imitation import MEASURES, TEST_SETS, ImitationExperiment, ScorerRun
from rotstift.experiments.settings import SCORERS
from rotstift.language.codes import language_label
from rotstift.messages import Message
from rotstift.records import format_number
from rotstift.report.document import Document
from rotstift.report.page import Block, Bullets, Cell, Number, ReportTable, Section, SideBySide, Text
from rotstift.report.plots import Plot, confusion_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def imitation_report(experiment: ImitationExperiment, subtitle: str = "") -> Document:
    results: list[Block] = [_agreement(experiment)]
    if len(experiment.runs) > 1:
        results.append(_overlaps(experiment))
    results += [_per_score(experiment, measure) for measure in MEASURES]
    labels = list(map(format_number, experiment.rubric.scale))
    matrices = [
        confusion_plot(
            name, experiment.confusion(name), labels, Message("Score in the file"), Message("Scorer's score")
        )
        for name in experiment.runs
    ]
    details = [Section(Message("Confusion matrices of the combined test set"), [SideBySide(matrices)])]
    if trained := [_losses(name, run.training) for name, run in experiment.runs.items() if run.training]:
        details.append(Section(Message("Training"), [SideBySide(trained)]))
    return Document(
        Message("Scoring elicited imitation"),
        subtitle,
        [Section(Message("Results"), results), Section(Message("Method"), _method(experiment))],
        details,
    )


def _named(name: str, run: ScorerRun) -> Cell:
    """Return a scorer's name for Table 3, with a note if it was developed on test stimuli."""
    if not run.developed_on:
        return Cell(name)
    corpora = ", ".join(run.developed_on)
    if run.refitted:
        note = Message(
            "Refitted on the training set, without the test responses. Its rules and starting weights were written "
            "with the corpus {corpora} in view, which has stimuli of this test set: these items were not unknown "
            "to it.",
            corpora=corpora,
        )
        return Cell(name, note=note)
    note = Message(
        "Developed and fitted on the corpus {corpora}, which has stimuli of this test set: these items were not "
        "unknown to it. If this file is that corpus, it has seen the responses too, and its figures are optimistic.",
        corpora=corpora,
    )
    return Cell(name, note=note)


def _marked(name: str, experiment: ImitationExperiment) -> Cell:
    """Return a scorer's name for the later tables, with a pointer to that note."""
    note = Message("The test items were not unknown to it: see Table 3.")
    return Cell(name, note=note if experiment.runs[name].developed_on else None)


def _figure(value: float, why_undefined: Message) -> Cell:
    return Cell(Number(value), note=why_undefined if np.isnan(value) else None)


def _agreement(experiment: ImitationExperiment) -> ReportTable:
    """Return Table 3."""
    constant = Message("QWK is undefined: all scores in this set are the same.")
    rows = []
    for name, run in experiment.runs.items():
        figures = [figure for test_set in TEST_SETS for figure in experiment.accuracy_and_qwk(name, test_set)]
        cells = [_figure(figure, constant) for figure in figures]
        low, high = map(Number, experiment.accuracy_interval(name))
        cells[-2] = Cell(cells[-2].value, Message("{low} to {high}", low=low, high=high))
        rows.append([_named(name, run), *cells])
    headers = [
        Message("Known: accuracy"),
        Message("Known: QWK"),
        Message("Unknown: accuracy"),
        Message("Unknown: QWK"),
        Message("Combined: accuracy"),
        Message("Combined: QWK"),
    ]
    return ReportTable(
        Message("Table 3. Agreement on known and unknown items; the combined accuracy has its 95% interval"),
        [Message("Scorer"), *headers],
        rows,
    )


def _overlaps(experiment: ImitationExperiment) -> ReportTable:
    """Return Table 4."""
    return ReportTable(
        Message("Table 4. Which of two scorers is right, in responses of the combined test set"),
        [
            Message("First"),
            Message("Second"),
            Message("Both"),
            Message("Only first"),
            Message("Only second"),
            Message("Neither, same score"),
            Message("Neither, other scores"),
        ],
        [
            [*(_marked(name, experiment) for name in pair), *(Number(count, 0) for count in counts)]
            for pair, counts in experiment.overlaps().items()
        ],
    )


def _per_score(experiment: ImitationExperiment, measure: str) -> ReportTable:
    """Return the part of Table 5 for one measure."""
    caption, why_undefined = {
        "precision": (Message("Table 5. Precision per score"), Message("The scorer never gave this score.")),
        "recall": (Message("Table 5. Recall per score"), Message("No test response has this score.")),
        "f1": (Message("Table 5. F1 per score"), Message("Neither the file nor the scorer gave this score.")),
    }[measure]
    return ReportTable(
        caption,
        [Message("Scorer"), *map(format_number, experiment.rubric.scale), Message("Macro"), Message("Weighted")],
        [
            [
                _marked(name, experiment),
                *(_figure(value, why_undefined) for value in experiment.per_score(name, measure)),
            ]
            for name in experiment.runs
        ],
    )


def _method(experiment: ImitationExperiment) -> list[Block]:
    split = experiment.split
    counts = [Counter(response.score for response in part) for part in split.parts().values()]
    rows: list[list[Text]] = [
        [format_number(grade), *(Number(count[grade], 0) for count in counts)] for grade in experiment.rubric.scale
    ]
    rows.append([Message("Total"), *(Number(count.total(), 0) for count in counts)])
    headers = [Message("Training"), Message("Validation"), Message("Known items"), Message("Unknown items")]
    return [
        Message(
            "This is the design of Chifligarov et al. (2025), run on this file and not on their data. All responses "
            "to the unknown items are held out: {items}. The known items' test set is a random sample of the other "
            "responses, with equally many of each score. Rubric: {rubric}.",
            items=", ".join(split.unknown_items),
            rubric=experiment.rubric.name,
        ),
        Message("Language: {taken}.", taken=language_label(experiment.language)),
        *experiment.left_out,
        ReportTable(Message("Table 2. Responses per score"), [Message("Score"), *headers], rows),
        Bullets([_described(name, run) for name, run in experiment.runs.items()]),
    ]


def _described(name: str, run: ScorerRun) -> Message:
    about = Message("{name}: {about}", name=name, about=SCORERS[name])
    if name == "paper-rules-tuned":
        return Message("{about} Threshold: {threshold}.", about=about, threshold=Number(run.threshold, 3))
    if run.training is None:
        return about
    settings = run.training.settings
    return Message(
        "{about} Encoder: {encoder}. Learning rate: {rate}. Epsilon: {epsilon}. Batch size: {batch}. Class weights: "
        "{weights}. Epoch kept: {kept} of {epochs}. Seed: {seed}.",
        about=about,
        encoder=settings.encoder,
        rate=f"{settings.learning_rate:g}",
        epsilon=f"{settings.epsilon:g}",
        batch=settings.batch_size,
        weights="; ".join(f"{weight:.2f}" for weight in run.training.class_weights),
        kept=run.training.best.number,
        epochs=len(run.training.epochs),
        seed=settings.seed,
    )


def _losses(name: str, training: Training) -> Plot:
    def draw(axes: "Axes", language: str) -> None:
        numbers = [epoch.number for epoch in training.epochs]
        axes.plot(numbers, [epoch.training_loss for epoch in training.epochs], label=Message("Training").text(language))
        (line,) = axes.plot(
            numbers, [epoch.validation_loss for epoch in training.epochs], label=Message("Validation").text(language)
        )
        axes.plot(training.best.number, training.best.validation_loss, "o", color=line.get_color())
        axes.set_ylim(bottom=0)
        axes.locator_params(axis="x", integer=True)
        axes.legend()

    caption = Message("{name}. The dot marks the epoch that was kept.", name=name)
    return Plot(caption, draw, (3.9, 3), Message("Epoch"), Message("Loss"))
