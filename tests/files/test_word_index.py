import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from rotstift.language.stored import read_only_uri, stored

ON_THE_NETWORK = PureWindowsPath(r"\\server\home\a b\de.sqlite")


def test_a_network_path_gives_a_uri_that_sqlite_takes():
    # In this mode SQLite reads the URI, and looks for no file.
    with pytest.raises(sqlite3.OperationalError, match="invalid uri authority"):
        sqlite3.connect(f"{ON_THE_NETWORK.as_uri()}?mode=memory", uri=True)
    uri = read_only_uri(ON_THE_NETWORK)
    assert uri == "file:////server/home/a%20b/de.sqlite?mode=ro&immutable=1"
    with closing(sqlite3.connect(uri.replace("mode=ro", "mode=memory"), uri=True)) as database:
        assert database.execute("SELECT 1").fetchone() == (1,)


def test_an_index_in_an_oddly_named_folder_is_used_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "Jörg #1 100%"))
    stored("list", lambda: {"a": "b"})
    assert stored("list", dict)("a") == "b"
