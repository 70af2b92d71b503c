import json

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from rotstift.errors import InputError
from rotstift.experiments import effort
from rotstift.experiments.corpus import graded_corpus
from rotstift.experiments.curves import Curve
from rotstift.experiments.effort import EffortSettings, simulate_effort
from rotstift.experiments.uncertainty import logistic_regression
from rotstift.records import Item, Kind, Response, Scale
from rotstift.tables import read_sitting

ITEM = Item("1", scale=Scale.of([0, 1]))
LEXICAL = EffortSettings(embeddings=False)


def corpus_of(*graded):
    responses = [Response(f"p{number}", "1", text, score=score) for number, (text, score) in enumerate(graded)]
    return graded_corpus(responses, [ITEM], fewest=2)


def test_a_curve_is_read_between_its_points():
    curve = Curve.through([(1, 1), (0.2, 0.8), (0.6, 0.96)])
    assert curve.accuracy_at(0.4) == pytest.approx(0.88)
    assert curve.effort_for(0.9) == pytest.approx(0.45)


def test_effort_is_where_the_accuracy_is_first_reached():
    assert Curve.through([(0.1, 0.9), (0.5, 0.7), (1, 1)]).effort_for(0.9) == pytest.approx(0.1)
    assert Curve.through([(1, 0.8)]).effort_for(0.9) == 1


def test_alike_answers_are_one_with_their_most_frequent_grade():
    corpus = corpus_of(("Bonn.", 0), ("bonn", 1), ("BONN!", 1), ("Köln", 0), ("", 0), ("Ulm", None))
    (question,) = corpus.questions
    assert sorted(zip(question.answers, question.grades, question.counts, strict=True)) == [
        ("Bonn.", 1, 3),
        ("Köln", 0, 1),
    ]
    assert list(map(str, corpus.left_out)) == ["Responses left out because they have no grade: 1."]


def test_what_cannot_be_simulated_names_the_remedy():
    with pytest.raises(InputError, match="--column score=NAME"):
        corpus_of(("Bonn", None))
    with pytest.raises(InputError, match="Lower the limit with --fewest"):
        graded_corpus([Response("p", "1", "Bonn", score=1)], [ITEM])
    with pytest.raises(InputError, match="rotstift experiment"):
        graded_corpus([Response("p", "1", "Der Zug", score=1)], [Item("1", Kind.IMITATION)])


def test_every_method_saves_work_where_answers_fall_into_groups(answers_file):
    sitting = read_sitting(answers_file)
    corpus = graded_corpus(sitting.responses, sitting.items)
    methods = simulate_effort(corpus, ["adaptive", "paper", "paper-40", "uncertainty"], LEXICAL).methods
    for method in methods.values():
        assert method.curve.effort_for(0.95) < 0.45
        assert method.curve.accuracy_at(1) == 1
    assert [name for name, method in methods.items() if method.stop] == ["adaptive", "paper-40"]


@pytest.mark.parametrize("grades", [2, 3])
def test_the_baselines_regression_equals_scikit_learns(grades):
    vectors, classes = csr_array(np.random.default_rng(0).random((30, 8))), np.arange(20) % grades
    expected = LogisticRegression(C=10, tol=1e-8).fit(vectors[:20], classes).predict_proba(vectors)
    assert logistic_regression(vectors[:20], classes, vectors) == pytest.approx(expected, abs=0.01)


def test_progress_moves_within_a_question_and_ends_at_the_total():
    reports = []
    corpus = corpus_of(*((f"antwort {number}", float(number % 2)) for number in range(20)))
    simulate_effort(corpus, ["paper-40", "paper"], LEXICAL, lambda *report: reports.append(report))
    assert reports == [(done, 40) for done in range(1, 41)]


def test_no_method_knows_a_grade_that_it_has_not_asked_for():
    random = np.random.default_rng(0)
    corpus = corpus_of(*((f"antwort {number}", float(random.integers(2))) for number in range(80)))
    for method in simulate_effort(corpus, ["adaptive", "paper", "uncertainty"], LEXICAL).methods.values():
        assert method.curve.accuracy_at(0.2) < 0.75


@pytest.mark.parametrize(("all_responses", "accuracy"), [(False, 1 / 2), (True, 9 / 10)])
def test_the_stop_is_the_first_decision_after_which_the_grader_is_done(monkeypatch, all_responses, accuracy):
    class Hasty(effort.Grader):
        def __init__(self, answers, *arguments, **options):
            super().__init__(answers, *arguments, **options)
            self.first = [answers.index("Bonn")]

        def next(self):
            return self.first.pop() if self.first else super().next()

        def done(self, target):
            return True

    monkeypatch.setattr(effort, "Grader", Hasty)
    corpus = corpus_of(*[("Bonn", 1)] * 9, ("Ulm", 0))
    settings = EffortSettings(embeddings=False, all_responses=all_responses)
    assert simulate_effort(corpus, ["paper-40"], settings).methods["paper-40"].stop == (0.5, accuracy)


def test_simulate_prints_a_table_and_writes_a_page(cli, answers_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("simulate", answers_file)
    assert result.exit_code == 0
    assert "Effort for 90%" in result.stdout
    assert "Where the stop rule stops" in result.stdout
    page = (tmp_path / "answers-effort.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert "<script" not in page


def test_json_is_all_that_is_printed_or_written(cli, answers_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figures = json.loads(cli("simulate", answers_file, "--no-embeddings", "--json", "--method", "adaptive").stdout)
    assert (figures["questions"], figures["distinct_answers"]) == (2, 48)
    assert figures["methods"]["adaptive"]["stop_accuracy"] == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["-o", "report.csv"], "End its name with .html"),
        (["-o", "nowhere/report.html"], "does not exist"),
        (["--orders", "3"], "no effect without --clustering"),
        (["--clustering", "--method", "paper"], "no effect with --clustering"),
    ],
)
def test_bad_options_are_refused_before_the_work(cli, answers_file, options, remedy):
    result = cli("simulate", answers_file, *options)
    assert result.exit_code != 0
    assert remedy in result.stderr
    assert "Read as" not in result.stderr
