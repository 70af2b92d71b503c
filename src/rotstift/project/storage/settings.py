"""The tables of settings and of rubrics."""

import json
from dataclasses import asdict

from rotstift.imitation import Rubric
from rotstift.project.settings import Settings, parsed_rubric
from rotstift.project.storage.store import Store
from rotstift.records import Part


def read_settings(store: Store) -> Settings:
    stored = {name: json.loads(value) for name, value in store.rows("SELECT name, value FROM settings")}
    stored.update(levels=tuple(stored["levels"]), cuts=tuple(stored["cuts"]))
    stored["parts"] = tuple(Part(**part) for part in stored.get("parts", ()))
    return Settings(**stored)


def write_settings(store: Store, settings: Settings) -> None:
    values = ((name, json.dumps(value)) for name, value in asdict(settings).items())
    with store.transaction():
        store.write_many("INSERT OR REPLACE INTO settings VALUES (?, ?)", values)
        store.write("INSERT OR IGNORE INTO rubrics (name, text) VALUES (?, ?)", settings.rubric, settings.rubric_text)


def read_rubrics(store: Store) -> list[Rubric]:
    """Return every rubric that the project has had, the earliest first."""
    return [parsed_rubric(text, name) for name, text in store.rows("SELECT name, text FROM rubrics ORDER BY id")]
