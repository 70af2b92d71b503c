"""Large word lists, kept as tries in the user's cache folder.

simplemma and wordfreq take longer to import and load than a few thousand imitations take to analyse. An index opens
in milliseconds, without them.
"""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from marisa_trie import BytesTrie

from rotstift.errors import OutputError
from rotstift.files import cache_folder, clear_leftovers, replacing

_log = logging.getLogger(__name__)


class WordIndex:
    """A word list that `load` gives at first use, and a file in the cache folder from then on."""

    def __init__(self, name: str, load: Callable[[], Mapping[str, str]]) -> None:
        path = cache_folder() / f"{name}.trie"
        try:
            # The trie reads from these bytes without owning them, so they must live as long as it does.
            self._content = path.read_bytes()
            self._trie = BytesTrie().map(self._content)
        except (OSError, RuntimeError) as error:
            if isinstance(error, RuntimeError):
                _log.warning("The word index %s is damaged, and is built again.", path)
            self._trie = BytesTrie((word, value.encode()) for word, value in load().items())
            self._save(path)

    def __len__(self) -> int:
        return len(self._trie)

    def get(self, word: str) -> str:
        """Return the word's value, or "" if the list lacks it."""
        try:
            values: list[bytes] | None = self._trie.get(word)
        except UnicodeEncodeError:  # Half a surrogate pair is in no list.
            return ""
        return values[0].decode() if values else ""

    def _save(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            clear_leftovers()
            with replacing(path) as scratch:
                scratch.write_bytes(self._trie.tobytes())
        except (OSError, OutputError):
            _log.warning("The word index %s cannot be saved. Set ROTSTIFT_CACHE to a folder you can write to.", path)
