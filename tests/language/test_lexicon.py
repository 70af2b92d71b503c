import pytest

from rotstift.language.lexicon import is_word, lemma, lemmas, zipf
from rotstift.language.stored import stored


def test_lemmas():
    assert (lemma("Häusern", "de"), lemma("häusern", "de-AT"), lemma("went", "en")) == ("Haus", "Haus", "go")
    assert lemmas("Fahrt", "de") == ("Fahrt", "fahren")
    assert is_word("Katze", "de")
    assert not is_word("Katye", "de")
    assert zipf("und", "de") > zipf("Katze", "de") > zipf("Katye", "de") == 0


@pytest.mark.parametrize("language", ["zz", "", "../de", "日本"])
def test_a_language_without_a_dictionary(language):
    assert (lemma("Häuser", language), is_word("Häuser", language), zipf("und", language)) == ("Häuser", False, 0)


def test_a_list_is_loaded_once_and_rebuilt_when_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "a cache #1"))
    assert stored("list", lambda: {"ä": "b"})("ä") == "b"
    look_up = stored("list", lambda: {"ä": "loaded again"})
    assert (look_up("ä"), look_up("c"), look_up("\ud800")) == ("b", None, None)
    (tmp_path / "a cache #1" / "damaged.sqlite").write_bytes(b"SQLite format 3\0 and nothing more")
    assert stored("damaged", lambda: {"a": 1.5})("a") == 1.5
    assert stored("damaged", dict)("a") == 1.5


def test_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "file"))
    assert stored("list", lambda: {"a": "b"})("a") == "b"
