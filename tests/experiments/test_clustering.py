import json

import numpy as np
import pytest

from rotstift.experiments.clustering import ClusteringExperiment, Runs, mean_of, run_clustering
from rotstift.experiments.corpus import Corpus, graded_corpus
from rotstift.records import Item, Response, Scale
from rotstift.tables import read_sitting


@pytest.fixture(scope="module")
def experiment(answers_file):
    sitting = read_sitting(answers_file)
    return run_clustering(graded_corpus(sitting.responses, sitting.items), orders=2)


def made_up(effort, centroid, random=None, purity=None):
    """One question whose four conditions and two orders all have these figures at the eleven thresholds."""
    rows = [effort, random or centroid, centroid, purity or centroid, *[effort] * 3]
    return ClusteringExperiment(Corpus((None,), ()), 0, Runs(*(np.tile(row, (1, 4, 2, 1)) for row in rows)), ())


def test_the_thresholds_run_from_one_cluster_to_one_per_answer(experiment):
    ends = {name: mean_of(values)[:, [0, -1]] for name, values in experiment.runs._asdict().items()}
    expected = {
        "effort": [1 / 24, 1],
        "random": [0.5, 1],
        "centroid": [0.5, 1],
        "purity": [0.5, 1],
        "inverse_purity": [1, 1 / 12],
        "b_cubed_precision": [0.5, 1],
        "b_cubed_recall": [1, 1 / 12],
    }
    for name, values in expected.items():
        assert ends[name] == pytest.approx(np.tile(values, (4, 1))), name


def test_no_selection_beats_the_oracle():
    random = np.random.default_rng(1)
    texts = [" ".join(random.choice(["rot", "blau", "haus", "baum", "see", "weg"], 3)) for _ in range(40)]
    responses = [Response(str(n), "1", text, score=float(random.integers(3))) for n, text in enumerate(texts)]
    experiment = run_clustering(graded_corpus(responses, [Item("1", scale=Scale.of([0, 1, 2]))]), orders=2)
    runs = experiment.runs
    assert (np.maximum(runs.random, runs.centroid) <= runs.purity + 1e-9).all()
    assert (runs.random < runs.purity).any()
    assert np.isnan(experiment.misgraded[0].observed)


def test_the_tables_take_the_thresholds_that_the_paper_describes():
    effort = [0.01, 0.05, 0.1, 0.2, 0.35, 0.55, 0.6, 0.7, 0.8, 0.9, 1]
    experiment = made_up(effort, [0.5, 0.6, 0.7, 0.8, 0.85, 0.89, 0.9, 0.88, 0.95, 0.99, 1])
    assert experiment.questions_by_effort()[0].tolist() == [0, 0, 0, 1, 0]
    assert [figure[0] for figure in experiment.at_budget(above=True)] == [0.89, 0, 0.55]
    assert [figure[0] for figure in experiment.at_budget(above=False)] == [0.85, 0, 0.35]


def test_the_figures_compare_the_selections():
    experiment = made_up([0.5] * 11, [0.8] * 11, random=[0.7, 0.9, *[0.8] * 9], purity=[0.8, *[0.9] * 10])
    assert experiment.centroid_against_random()[:, 0, :3].tolist() == [[1, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert experiment.gain_over_random()[0, :3] == pytest.approx([0.1, -0.1, 0])
    assert experiment.oracle_reached()[0, :2].tolist() == [1, 0]


def test_errors_that_fall_on_one_learner_are_observed_and_not_assumed():
    # Four answers allow one cluster within the budget, and the odd one is never its central member.
    answers = [("haus am see", 1), ("haus am meer", 1), ("haus am see da", 1), ("xyz", 0)]
    items = [Item(name, scale=Scale.of([0, 1])) for name in "ab"]
    responses = [Response(f"p{n}", i.id, text, score=score) for i in items for n, (text, score) in enumerate(answers)]
    one, two = run_clustering(graded_corpus(responses, items, fewest=2), orders=2).misgraded
    assert one == pytest.approx((1, 7 / 16, 7 / 16, 1 / 4))
    assert two == pytest.approx((2, 1 / 16, 1 / 16, 1 / 4))


def test_the_command_gives_the_papers_tables_and_figures(cli, answers_file, tmp_path):
    page = tmp_path / "report.html"
    figures = json.loads(cli("simulate", answers_file, "--clustering", "--orders", 1, "--json", "-o", page).stdout)
    assert list(figures["conditions"]) == ["KEY- QM-", "KEY+ QM-", "KEY- QM+", "KEY+ QM+"]
    assert figures["conditions"]["KEY+ QM+"]["40_or_less"]["accuracy"] == 1
    html = page.read_text(encoding="utf-8")
    for name in ("Table 1", "Table 2", "Figure 2", "Figure 3", "Figure 4", "Inverse purity", "misgraded"):
        assert name in html
