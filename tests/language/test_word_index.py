import pytest

from rotstift.language.word_index import WordIndex


def test_a_list_is_loaded_once_even_in_an_oddly_named_folder(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "Jörg #1 100%"))
    assert WordIndex("list", lambda: {"ä": "b"}).get("ä") == "b"
    index = WordIndex("list", lambda: {"ä": "loaded again"})
    assert (index.get("ä"), index.get("c"), index.get("\ud800"), index.get("\0")) == ("b", "", "", "")
    assert not caplog.text


@pytest.mark.parametrize("kept_bytes", [0, 10, 100, -1])
def test_a_damaged_index_is_reported_and_rebuilt(tmp_path, monkeypatch, caplog, kept_bytes):
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path))
    WordIndex("list", lambda: {"a": "old"})
    file = tmp_path / "list.trie"
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert WordIndex("list", lambda: {"a": "new"}).get("a") == "new"
    assert "damaged" in caplog.text
    assert WordIndex("list", dict).get("a") == "new"


def test_a_cache_that_cannot_be_written_is_reported(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "file"))
    assert WordIndex("list", lambda: {"a": "b"}).get("a") == "b"
    assert "ROTSTIFT_CACHE" in caplog.text
