import shutil
from dataclasses import replace

import pytest

from rotstift import read_responses, score_imitations
from rotstift.errors import InputError, ModelError, OutputError
from rotstift.experiments import fine_tuning
from rotstift.experiments.fine_tuning import Training, class_weights
from rotstift.experiments.settings import TrainingSettings
from rotstift.experiments.training import train

torch = pytest.importorskip("torch")

PAIRS = [("Der Zug kommt heute später.", "Der Zug kommt heute später."), ("Der Zug kommt heute später.", "Der")]


@pytest.fixture(scope="module")
def quick(tiny_encoder):
    return TrainingSettings(str(tiny_encoder), learning_rate=0.003, epsilon=1e-8, epochs=25, patience=25)


@pytest.fixture(scope="module")
def model(imitations_file, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(read_responses(imitations_file), folder, settings=quick)
    return folder


def weights_of(folder):
    return (folder / "model.safetensors").read_bytes()


def test_class_weights_are_the_papers_on_its_counts():
    assert class_weights([1095, 701, 553, 260, 651])[2:4] == pytest.approx((2, 4.5), rel=0.07)
    assert class_weights([8, 0, 2]) == (1, 1, 4)


def test_the_real_encoder_trains_for_a_few_steps_and_then_scores(cli, imitations_file, tmp_path):
    few, folder, out = tmp_path / "few.csv", tmp_path / "model", tmp_path / "scores.csv"
    few.write_text("\n".join(imitations_file.read_text(encoding="utf-8").splitlines()[:13]), encoding="utf-8")
    result = cli("train", few, "-o", folder, "--epochs", 2)
    assert "Epoch 2: training loss" in result.stdout
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}
    assert Training.read(folder).settings == TrainingSettings("distilbert/distilbert-base-german-cased", epochs=2)
    assert cli("score", few, "--scorer", "neural", "--model", folder, "-o", out).exit_code == 0
    assert len(out.read_text(encoding="utf-8").splitlines()) == 13


def test_the_model_learns(model):
    exact, hardly = score_imitations(PAIRS, scorer="neural", model=model)
    assert exact.score >= 3
    assert hardly.score == 0
    assert hardly.confidence == max(hardly.probabilities) > 0.8


def test_a_score_does_not_depend_on_the_rest_of_the_batch(model):
    alone = score_imitations(PAIRS[1:], scorer="neural", model=model)[0]
    among = score_imitations([*PAIRS, (PAIRS[0][0], "Zug " * 400)], scorer="neural", model=model)[1]
    assert among.probabilities == pytest.approx(alone.probabilities, abs=2e-4)


def test_training_stops_early_and_keeps_the_best_epoch(imitations_file, quick, tmp_path, monkeypatch):
    responses = read_responses(imitations_file)
    for name, epochs in (("stopped", 25), ("short", 2)):
        losses = iter([(3, 0), (1, 0), (2, 0), (1, 0)])
        monkeypatch.setattr(fine_tuning, "_validate", lambda *_, losses=losses: next(losses))
        train(responses, tmp_path / name, settings=replace(quick, epochs=epochs, patience=2))
    stopped = Training.read(tmp_path / "stopped")
    assert (len(stopped.epochs), stopped.best.number) == (4, 2)
    assert weights_of(tmp_path / "stopped") == weights_of(tmp_path / "short")


def test_class_weights_change_what_is_learnt(imitations_file, quick, tmp_path):
    skewed = [response for n, response in enumerate(read_responses(imitations_file)) if response.score or n % 2]
    for weighted in (True, False):
        record = train(skewed, tmp_path / str(weighted), settings=replace(quick, epochs=1, weighted=weighted))
        assert (record.class_weights[0] > 1.5) == weighted
    assert weights_of(tmp_path / "True") != weights_of(tmp_path / "False")


def test_a_folder_in_use_is_never_replaced(imitations_file, quick, model):
    before = weights_of(model)
    with pytest.raises(OutputError, match="new or empty folder"):
        train(read_responses(imitations_file), model, settings=replace(quick, seed=1))
    assert weights_of(model) == before


def test_pickled_weights_are_never_loaded(model, tmp_path, monkeypatch):
    folder = shutil.copytree(model, tmp_path / "pickled")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("a pickle was opened"))
    with pytest.raises(ModelError, match="safetensors"):
        score_imitations(PAIRS, scorer="neural", model=folder)


def test_a_model_that_does_not_fit_is_refused(model, tiny_encoder, tmp_path):
    with pytest.raises(InputError, match="rotstift train"):
        score_imitations(PAIRS, scorer="neural")
    with pytest.raises(ModelError, match="holds no model"):
        score_imitations(PAIRS, scorer="neural", model=tmp_path)
    with pytest.raises(ModelError, match="not trained to give scores"):
        score_imitations(PAIRS, scorer="neural", model=tiny_encoder)
    with pytest.raises(ModelError, match="the rubric binary has 0; 1"):
        score_imitations(PAIRS, "binary", scorer="neural", model=model)
