"""A project: making one, importing into it, and changing its items and settings."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from rotstift.errors import ProjectError
from rotstift.files import replacing
from rotstift.language.codes import language_code
from rotstift.project.deciding import DecidingProject
from rotstift.project.imports.changes import Changes
from rotstift.project.imports.importing import Import
from rotstift.project.imports.languages import with_found_languages
from rotstift.project.imports.score_column import scores_as_decisions
from rotstift.project.kinds import KINDS
from rotstift.project.raters import OWNER, UNNAMED_OWNER, Raters, Role
from rotstift.project.recordings.arriving import with_oral_rubric, without_stimulus
from rotstift.project.sending.cuts import check_cuts
from rotstift.project.settings import Settings
from rotstift.project.storage import audio, audit_log, import_log
from rotstift.project.storage import items as item_table
from rotstift.project.storage.settings import write_settings
from rotstift.project.storage.store import Store
from rotstift.records import Item
from rotstift.tables import Sitting


class Project(DecidingProject):
    """A sitting with every decision on it, in one file. Threads that share a project hold `lock`."""

    @classmethod
    def create(
        cls,
        path: str | Path,
        sitting: Sitting | None,
        *,
        name: str = "",
        scores_from: str = "",
        owner: str = "",
        **settings: Any,
    ) -> Self:
        """Make the file, whole or not at all. `settings` are fields of `Settings`; for the others, see `add`."""
        path = Path(path)
        if path.exists():
            raise ProjectError("{file} exists already. Open it, or choose another name.", file=path)
        settings = with_oral_rubric(sitting, settings) if sitting else settings
        chosen = Settings(title=path.stem, origin=secrets.token_hex(16)).changed(**settings)
        with replacing(path) as scratch:
            with Store(scratch, new=True) as store:
                write_settings(store, chosen)
                Raters(store).add(owner or UNNAMED_OWNER.text(), Role.OWNER)
                if sitting:
                    checked = Import(store, sitting)
                    checked.store_audio()
                    with store.transaction():
                        checked.write(chosen, name)
            if sitting and scores_from:
                with cls(scratch, shared=True) as project:
                    project.add(sitting, scores_from=scores_from)
        return cls(path)

    def add(
        self, sitting: Sitting, *, name: str = "", scores_from: str = "", redefine: bool = False, again: bool = False
    ) -> Changes:
        """Import a sitting, or a later export of it, as an entry of this `name` in the log. No decision is touched.

        With `scores_from`, the file's scores count as decisions under that name. With `redefine`, what the sitting
        newly says about its items replaces the user's edits too, and may change their kind, scale and weight.
        With `again`, a file that was imported before takes back what later imports have changed.
        """
        with self.lock:
            try:
                checked = Import(self.store, sitting, redefine=redefine, again=again)
                checked.store_audio()
                with self.store.transaction():
                    changes, entry, scored = checked.write(self.settings, name)
                    if scores_from:
                        self.reload()
                        rater = self.raters.get(self.raters.for_file(scores_from))
                        files = {found.id for found in self.raters.all().values() if found.role is Role.FILE}
                        for sheet in self.included:
                            log = list(scores_as_decisions(sheet, scored, rater, files, sitting.confirmed_in_groups))
                            self.append(log)
                            import_log.add_score_batches(self.store, entry, (made.batch for made in log))
            finally:
                self._redefined(responses=True)
                audio.sweep(self.store)
        return changes

    def preview(self, sitting: Sitting, *, redefine: bool = False, again: bool = False) -> Changes:
        """Return what `add` would change."""
        return Import(self.store, sitting, redefine=redefine, again=again).changes

    def last_reading(self) -> dict[str, Any]:
        """Return the options by which the latest import was read. A later export needs the same."""
        return import_log.last_reading(self.store)

    def configure(self, *, owner: str | None = None, **changes: Any) -> None:
        """Change fields of `Settings` and the owner's name, all or none. Decisions stay, but may need another look."""
        with self.lock:
            settings = self.settings.changed(**changes)
            if owner is None and settings == self.settings:
                return
            if (settings.cuts, settings.parts) != (self.settings.cuts, self.settings.parts):
                check_cuts(self.included, settings)
            with self.store.transaction():
                if owner is not None:
                    self.raters.rename(OWNER, owner)
                write_settings(self.store, settings)
                self._write_items([sheet.item for sheet in self.sheets.values()], settings)
            self._redefined()

    def define(self, items: Iterable[Item], assignees: Mapping[str, str | None] | None = None) -> None:
        """Replace the definitions of items, and give items (by id) to raters. Decisions stay."""
        with self.lock:
            with self.store.transaction():
                self._write_items(
                    [replace(item, language=language_code(item.language)) for item in items], self.settings
                )
                for key, rater in (assignees or {}).items():
                    item_table.assign(self.store, key, rater and self.raters.get(rater).id)
            self._redefined()

    def _write_items(self, items: Sequence[Item], settings: Settings) -> None:
        recorded = {sheet.item.id for sheet in self.sheets.values() if sheet.spoken}
        for item in with_found_languages(items, self.sheets.values(), settings):
            if item.id in recorded and item.included and not KINDS[item.kind].has_rubric:
                raise without_stimulus(item.id)
            KINDS[item.kind].check(item, settings)
            item_table.write_definition(self.store, item)

    def _redefined(self, *, responses: bool = False) -> None:
        """Reload, and give up a running audit of which an item is now left out or graded on other terms."""
        self.reload(responses=responses)
        same = {sheet.number: sheet.in_force.same for sheet in self.included}
        for design in (audit.design for audit in self.audits if audit.outcome is None):
            if any(terms not in same.get(item, ()) for item, terms in zip(design.items, design.terms, strict=True)):
                audit_log.end(self.store, audit_log.Outcome())
                self.reload(responses=False)
