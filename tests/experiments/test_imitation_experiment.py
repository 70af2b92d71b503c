import json
import subprocess
import sys

import numpy as np
import pytest

from rotstift import read_responses
from rotstift.experiments import imitation, training
from rotstift.experiments.imitation import ImitationExperiment, ScorerRun, run_imitation
from rotstift.experiments.split import Split
from rotstift.imitation import load_rubric
from rotstift.records import Response
from rotstift.report.imitation import imitation_report


def made_up(**runs):
    known, unknown = ([Response("p", "<b>", "", score=score) for score in scores] for scores in ([0, 4], [2, 2, 3]))
    return ImitationExperiment(load_rubric("weit"), "de", Split((), (), tuple(known), tuple(unknown)), runs, ())


@pytest.fixture
def experiment():
    return made_up(
        rules=ScorerRun(np.array([0, 4, 1, 1, 2]), developed_on=("weit_simulated",)),
        neural=ScorerRun(np.array([0, 3, 2, 1, 4])),
    )


def test_the_tables_on_known_figures(experiment):
    assert experiment.accuracy_and_qwk("rules", "known") == (1, 1)
    assert experiment.accuracy_and_qwk("rules", "unknown")[0] == 0
    assert experiment.accuracy_and_qwk("rules")[0] == 0.4
    assert experiment.accuracy_interval("rules") == pytest.approx((0.1176, 0.7693), abs=1e-4)
    assert experiment.overlaps() == {("rules", "neural"): (1, 1, 1, 1, 1)}
    assert experiment.confusion("rules")[2].tolist() == [0, 2, 0, 0, 0]
    assert experiment.per_score("rules", "precision") == pytest.approx([1, 0, 0, np.nan, 1, 0.4, 0.4], nan_ok=True)
    assert experiment.per_score("neural", "recall") == pytest.approx([1, np.nan, 0.5, 0, 0, 0.3, 0.4], nan_ok=True)


def test_the_report_says_what_was_not_unknown_and_why_a_figure_is_missing(experiment):
    report = imitation_report(experiment)
    assert "rules [1]" in report.text()
    assert "neural [" not in report.text()
    assert "not unknown to it" in report.text()
    assert "The scorer never gave this score." in report.text()
    assert "&lt;b&gt;" in report.html()
    json.dumps(experiment.to_json(), allow_nan=False)


def test_our_scorer_is_refitted_without_the_test_set_only_where_it_has_met_it(imitations_file, monkeypatch):
    fitted_on, fit_weights = [], imitation.fit_weights

    def spy(pairs, scores, **options):
        fitted_on.append(pairs)
        return fit_weights(pairs, scores, **options)

    monkeypatch.setattr(imitation, "fit_weights", spy)
    responses = read_responses(imitations_file)
    assert not run_imitation(responses, ["rules"]).runs["rules"].refitted

    met = "Bei einem Praktikum lernt man viel."
    responses = [*responses, Response("p", "met", met, stimulus=met, score=4)]
    shipped = run_imitation(responses, ["rules"], unknown_items=["met"], refit=False)
    assert "its figures are optimistic" in imitation_report(shipped).text()
    refitted = run_imitation(responses, ["rules"], unknown_items=["met"])
    assert "Refitted on the training set" in imitation_report(refitted).text()
    assert fitted_on == [[(response.stimulus, response.text) for response in refitted.split.training]]


def test_one_command_tests_every_scorer_and_keeps_the_models(cli, imitations_file, tiny_encoder, tmp_path, monkeypatch):
    pytest.importorskip("de_core_news_sm")
    trained_on, fine_tune = [], training.fine_tune
    monkeypatch.setattr(training, "fine_tune", lambda *given: trained_on.append(given[:2]) or fine_tune(*given))
    command = ["experiment", imitations_file, "--encoder", tiny_encoder, "--models", tmp_path / "models", "--json"]
    figures = json.loads(cli(*command, "--epochs", 1, "-o", tmp_path / "report.html").stdout)
    assert len(figures["scorers"]) == 6
    assert figures["unknown_items"] == ["1", "4"]
    assert {response.item for parts in trained_on for part in parts for response in part} == {"2", "3", "5"}
    assert figures["scorers"]["paper-rules"]["recall"]["per_score"][::4] == [1, 1]
    assert not figures["scorers"]["hybrid"]["developed_on"]
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<svg") == 8

    again = json.loads(cli(*command, "--epochs", 1, "--scorer", "neural").stdout)
    assert (again["scorers"]["neural"], len(trained_on)) == (figures["scorers"]["neural"], 2)
    cli(*command, "--epochs", 2, "--scorer", "neural")
    assert len(trained_on) == 3


def test_the_base_install_runs_our_scorers_and_names_the_extra_for_the_papers(imitations_file, tmp_path):
    program = """
import sys
from importlib.machinery import PathFinder

find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "transformers", "spacy") else find(name, *rest)

from click.testing import CliRunner
from rotstift.cli import main

def run(command, *options):
    return CliRunner().invoke(main, [command, sys.argv[1], *options], catch_exceptions=False)

assert run("experiment", "--scorer", "rules", "--json").exit_code == 0
for command in ("train -o model", "score --scorer paper-rules -o out.csv", "experiment"):
    result = run(*command.split())
    assert result.exit_code == 1 and 'pip install ".[research]"' in result.stderr, result.stderr
"""
    subprocess.run([sys.executable, "-c", program, imitations_file], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
