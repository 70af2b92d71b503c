"""Fetching and caching, with a tiny model and a stand-in for the hub on this machine."""

import errno
import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from safetensors.numpy import save

from rotstift.errors import ModelError
from rotstift.models import MODELS, cache, catalogue, engine, missing_models, model_folder, needed_models
from rotstift.models.cache import converted_folder
from rotstift.models.catalogue import Pretrained
from rotstift.models.hub import copy_model
from rotstift.models.network import Network

WIDTH = 16
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ja"]


def tiny_files():
    random = np.random.default_rng(0)
    rows = {"word": len(VOCABULARY), "position": 8, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (count, WIDTH) for name, count in rows.items()}
    maps = ["attention.self.query", "attention.self.key", "attention.self.value"]
    for name in [*maps, "attention.output.dense", "intermediate.dense", "output.dense"]:
        shapes |= {f"encoder.layer.0.{name}.weight": (WIDTH, WIDTH), f"encoder.layer.0.{name}.bias": WIDTH}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": WIDTH, f"{name}.LayerNorm.bias": WIDTH}
    return {
        "config.json": json.dumps({"num_attention_heads": 2, "vocab_size": len(VOCABULARY)}).encode(),
        "tokenizer_config.json": b"{}",
        "vocab.txt": "\n".join(VOCABULARY).encode(),
        "model.safetensors": save({name: random.random(shape, np.float32) for name, shape in shapes.items()}),
    }


FILES = tiny_files()
DIGEST = hashlib.sha256(FILES["vocab.txt"] + FILES["model.safetensors"]).hexdigest()
TINY = Pretrained("test/tiny", "a" * 40, DIGEST, 1, "is a test", 1, "vocab.txt")
SET_UP = f"""
import os
from rotstift.errors import ModelError
from rotstift.models import MODELS, model_folder
from rotstift.models.catalogue import Pretrained
MODELS["test/tiny"] = {TINY!r}
"""
FETCH = """
def report(done, total):
    {}
try:
    print(model_folder("test/tiny", report))
except ModelError as error:
    print("refused:", error)
"""
MODELS_COMMAND = """
from rotstift.cli import main
from rotstift import models
models.WORKING_MODELS = (MODELS["test/tiny"],)
main(["models", *{}])
"""
KILLED_CONVERSION = """
from rotstift.models import cache
def die(source, target, layers):
    (target / "model.bin").write_bytes(b"half")
    os._exit(9)
cache.convert = die
cache.converted_folder(MODELS["test/tiny"])
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    folder = tmp_path / "modèls" / TINY.folder_name
    folder.mkdir(parents=True)
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    monkeypatch.setitem(MODELS, TINY.name, TINY)
    monkeypatch.setenv("ROTSTIFT_MODELS", str(folder.parent))
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "cache"))
    return folder


@pytest.fixture
def hub():
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, dict(self.headers)))
            content = FILES.get(self.path.rpartition("/")[2], b"")
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", TINY.revision)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, requests
        server.shutdown()


def fetch(port, home, at_progress='print("progress", done == total)', check=True):
    return run_with_hub(port, home, FETCH.format(at_progress), check)


def run_with_hub(port, home, code, check=True):
    """The hub's client reads its settings once, so each fetch gets a process of its own."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "ROTSTIFT_"))}
    settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(home), "HF_TOKEN": "hf_private"}
    settings |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "PYTHONUTF8": "1"}
    settings |= {"ROTSTIFT_HOME": str(home / "data"), "ROTSTIFT_CACHE": str(home / "cache")}
    if os.name == "nt":  # Most accounts may make no links there, and Wine only pretends to.
        settings |= {"HF_HUB_DISABLE_SYMLINKS": "1", "HF_HUB_DISABLE_SYMLINKS_WARNING": "1"}
    command = [sys.executable, "-c", SET_UP + code]
    return subprocess.run(command, env=settings, capture_output=True, encoding="utf-8", check=check, timeout=100)


def test_the_first_use_says_what_it_fetches_and_the_second_asks_nobody(hub, tmp_path):
    port, requests = hub
    first = fetch(port, tmp_path)
    assert "Downloading test/tiny (1 MB)" in first.stderr
    assert "progress True" in first.stdout
    assert {path for path, _ in requests} == {f"/test/tiny/resolve/{TINY.revision}/{name}" for name in FILES}
    assert not any(word in str(requests) for word in ("hf_private", "torch", "agent/"))
    requests.clear()
    second = fetch(port, tmp_path)
    assert (requests, second.stderr, second.stdout.strip()) == ([], "", first.stdout.splitlines()[-1])


def test_without_a_network_the_ways_out_are_offered(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        result = fetch(unanswered.getsockname()[1], tmp_path)
    assert "Retrying" not in result.stderr
    assert all(way in result.stdout for way in ("refused:", "--no-embeddings", "--scorer rules", "ROTSTIFT_MODELS"))


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("os._exit(9)", "Downloading"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        (f"raise OSError({errno.ENOSPC}, 'No space left on device')", "could not be downloaded (No space left"),
    ],
)
def test_a_download_that_breaks_off_is_not_used_and_the_next_one_works(hub, tmp_path, fault, said):
    port, _ = hub
    broken = fetch(port, tmp_path, fault, check=False)
    assert said in broken.stdout + broken.stderr
    assert not list(tmp_path.rglob("model.safetensors"))
    folder = Path(fetch(port, tmp_path).stdout.splitlines()[-1])
    assert {name: (folder / name).read_bytes() for name in FILES} == FILES
    assert not list(tmp_path.rglob("*.incomplete"))


@pytest.mark.parametrize(
    ("name", "options"), [("model.safetensors", []), ("config.json", []), ("vocab.txt", ["--to", "stick"])]
)
def test_the_advice_for_a_damaged_download_works(hub, tmp_path, monkeypatch, name, options):
    monkeypatch.chdir(tmp_path)
    folder = Path(fetch(hub[0], tmp_path).stdout.splitlines()[-1])
    (folder / name).write_bytes(FILES[name][::-1])
    use = "from rotstift.models.network import Network; Network(MODELS['test/tiny']).load()"
    assert "Run “rotstift models”, which" in run_with_hub(hub[0], tmp_path, use, check=False).stderr
    if (folder / name).is_symlink():
        (folder / name).unlink()  # The blob stays, and a plain download would link it again.
    repaired = run_with_hub(hub[0], tmp_path, MODELS_COMMAND.format(options))
    assert "This replaces damaged files" in repaired.stderr
    for place in [folder, *(Path(stick, "tiny") for stick in options[1:])]:
        assert {name: (place / name).read_bytes() for name in FILES} == FILES


def test_a_folder_for_downloads_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "file").touch()
    refusal = fetch(hub[0], tmp_path / "file").stdout
    assert all(part in refusal for part in ("refused:", str(tmp_path / "file"), "HF_HOME"))


def test_a_chosen_folder_is_never_filled_by_a_download(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("ROTSTIFT_MODELS", str(tmp_path))
    assert missing_models() == [catalogue.SENTENCE_MODEL.name, "deepset/gbert-base"]
    with pytest.raises(ModelError, match="rotstift models --to"):
        model_folder(catalogue.SENTENCE_MODEL.name)
    result = cli("models", "--check")
    assert (result.exit_code, catalogue.SENTENCE_MODEL.name in result.output) == (1, True)


def test_only_the_models_of_the_languages_in_use_are_needed(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("ROTSTIFT_MODELS", str(tmp_path))
    sentences, english, spanish = catalogue.SENTENCE_MODEL, catalogue.MASKED_MODELS["en"], catalogue.MASKED_MODELS["es"]
    assert missing_models(["fr"]) == [sentences.name]
    refusal = cli("models", "--check", "--language", "Spanish").output
    assert f"{sentences.name}, {spanish.name}. Run: rotstift models --language es" in refusal
    with pytest.raises(ModelError, match="rotstift models --language es --to FOLDER"):
        model_folder(spanish.name)
    (tmp_path / english.folder_name).mkdir()
    for name in english.files:
        (tmp_path / english.folder_name / name).touch()
    assert needed_models() == [sentences, english]


def test_a_copied_folder_stands_in_for_the_hub(source, tmp_path, monkeypatch):
    copy_model(TINY, tmp_path / "stick")
    monkeypatch.setenv("ROTSTIFT_MODELS", str(tmp_path / "stick"))
    assert model_folder(TINY.name) == tmp_path / "stick" / "tiny"
    network = Network(TINY)
    assert network.run([network.tokens("ja ja")])[0].shape == (4, WIDTH)


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), ModelError)]
)
def test_an_interrupted_conversion_leaves_nothing_behind(source, tmp_path, monkeypatch, fault, raised):
    def break_off(source, target, layers):
        (target / "model.bin").write_bytes(b"half")
        raise fault

    with monkeypatch.context() as patch:
        patch.setattr(cache, "convert", break_off)
        with pytest.raises(raised):
            converted_folder(TINY)
    assert not list((tmp_path / "cache").rglob("model.bin"))
    assert Network(TINY).run([[5]])[0].shape == (1, WIDTH)


def test_a_killed_conversion_is_done_again(source, tmp_path):
    assert subprocess.run([sys.executable, "-c", SET_UP + KILLED_CONVERSION], check=False, timeout=100).returncode == 9
    assert Network(TINY).run([[5]])[0].shape == (1, WIDTH)
    assert [path.parent for path in (tmp_path / "cache").rglob("model.bin")] == [converted_folder(TINY)]


def test_a_cache_that_cannot_be_written_is_named(source, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(ModelError, match=r"could not be prepared in .*cache .*ROTSTIFT_CACHE"):
        Network(TINY).run([[5]])


def test_rivals_convert_only_once(source, monkeypatch):
    calls, real = [], cache.convert
    monkeypatch.setattr(cache, "convert", lambda *arguments: calls.append(real(*arguments)))
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(converted_folder, [TINY] * 3))
    assert (len(calls), len(folders)) == (1, 1)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "vocab.txt"])
def test_a_damaged_file_is_refused(source, name):
    (source / name).write_bytes(FILES[name][:-1])
    with pytest.raises(ModelError, match=r"damaged.*rotstift models --to FOLDER"):
        Network(TINY).run([[5]])


@pytest.mark.parametrize("converted", [False, True])
@pytest.mark.parametrize("error", [FileNotFoundError("Could not find module"), ImportError("DLL load failed")])
def test_a_missing_runtime_on_windows_is_named(source, tmp_path, monkeypatch, error, converted):
    if converted:
        converted_folder(TINY)
    monkeypatch.setattr(engine, "import_module", Mock(side_effect=error))
    monkeypatch.setattr(engine, "sys", Mock(platform="win32"))
    for use in (Network(TINY).load, *[lambda: converted_folder(TINY)] * (not converted)):
        with pytest.raises(ModelError, match=rf"\({error}\)\. It needs the Microsoft Visual C\+\+") as refusal:
            use()
        assert "space" not in str(refusal.value)
    assert len(list(tmp_path.glob("cache/*/model.bin"))) == converted


def test_the_advice_for_a_damaged_cache_works(source):
    folder = converted_folder(TINY)
    (folder / "model.bin").write_bytes(b"\6\0\0\0")
    with pytest.raises(ModelError, match="Delete that folder") as refusal:
        Network(TINY).run([[5]])
    assert str(folder) in str(refusal.value)
    shutil.rmtree(folder)
    assert Network(TINY).run([[5]])[0].shape == (1, WIDTH)


def test_the_command_runs_the_models_of_a_language_and_names_the_others(cli):
    result = cli("models", "--language", "de")
    assert (result.exit_code, result.output.count("Ready: "), missing_models(["de"])) == (0, 2, [])
    assert result.output.count("Left out: ") == 2
