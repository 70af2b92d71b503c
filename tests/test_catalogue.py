import runpy
from pathlib import Path
from string import Formatter

import polib

from rotstift.errors import InputError
from rotstift.messages import Message

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "update_catalogue.py"))
GERMAN = {entry.msgid: entry.msgstr for entry in polib.pofile(SCRIPT["CATALOGUE"]).translated_entries()}


def fields(template):
    return {parts[1:] for parts in Formatter().parse(template) if parts[1]}


def test_every_sentence_is_translated_and_no_other():
    assert set(SCRIPT["sentences"]()) ^ set(GERMAN) == set(), "Run scripts/update_catalogue.py, and translate"


def test_translations_keep_their_values():
    assert [english for english, german in GERMAN.items() if fields(english) != fields(german)] == []


def test_numbers_take_the_readers_notation():
    assert [Message("{a} {b}", a=0.5, b=2.0).text(language) for language in ("en", "de")] == ["0.5 2", "0,5 2"]


def test_values_are_translated_too_but_users_text_is_not():
    error = InputError("Item {item}: {problem}", item="Overview", problem=Message("Saved."))
    assert (str(error), error.message.text("de")) == ("Item Overview: Saved.", "Aufgabe Overview: Gespeichert.")
