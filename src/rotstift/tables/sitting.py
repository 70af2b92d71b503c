"""From files to a sitting: its learners, items and responses, and a summary of how they were read."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import compress, repeat
from os.path import realpath
from pathlib import Path
from typing import Any

from rotstift.errors import InputError
from rotstift.files import FilePath, digest
from rotstift.language.codes import language_code
from rotstift.messages import Message
from rotstift.records import Item, Kind, Person, Response, Scale
from rotstift.tables.formats.jatos_archives import RESULT_FILES
from rotstift.tables.formats.opening import ENCODINGS, SUFFIXES, unreadable
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.planning import TableGroup, check_readable, no_typed_answers, plan_tables, whole_plan
from rotstift.tables.reading.attempts import ATTEMPT_RULES, settle_attempts
from rotstift.tables.reading.draft import Draft, repeaters
from rotstift.tables.reading.engine import apply_plan
from rotstift.tables.reading.items import guess_choices, item_order, note_ungraded, settle_boxes, settle_language_column
from rotstift.tables.reading.items_table import apply_items_table
from rotstift.tables.reading.marks import settle_maxima
from rotstift.tables.reading.plan import Plan, Preview
from rotstift.tables.reading.refusals import ReadingError
from rotstift.tables.reading.roles import OWN_ROLES, Columns
from rotstift.tables.reading.scales import settle_scales
from rotstift.tables.reading.table import read_table
from rotstift.tables.recordings import Recordings, missing_recordings, with_audio
from rotstift.tables.sources import OpenFile, open_file, with_marks
from rotstift.tables.summary import Summary, listed, quoted

_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")


@dataclass(frozen=True, slots=True)
class Sitting:
    """What one test's files hold.

    `anonymous` is true where the learners are only rows, so that a later file cannot be matched to them.
    """

    responses: Sequence[Response]
    items: Sequence[Item]
    people: Sequence[Person]
    summary: Summary
    anonymous: bool = False
    digests: tuple[str, ...] = ()  # of the files that it was read from
    confirmed_in_groups: Set[tuple[str, str]] = frozenset()  # the items and texts that no rater scored singly
    plan: Plan = field(default_factory=Plan)  # by which it was read
    previews: Sequence[Preview] = ()  # one for each of the plan's tables


def read_responses(*paths: FilePath, **options: Any) -> Sequence[Response]:
    """Return the responses in files or folders. The options are those of `read_sitting`."""
    return read_sitting(*paths, **options).responses


def read_sitting(
    *paths: FilePath,
    plan: Plan | None = None,
    items: FilePath | None = None,
    columns: Columns | None = None,
    scale: Scale | str | Iterable[float] | None = None,
    **parts: Any,
) -> Sitting:
    """Read exports as they came, or by a plan. Raise a ReadingError, which has the choices if several are likely.

    `items` is a table that describes the items. `columns` names the header of a role, as in {"response": "Eingabe"}.
    `scale` holds for every item that has none of its own. `parts` set any other field of the plan, such as `attempts`.
    A response's `score` is a person's: a column `human_score` is preferred, and Rotstift's own scores are passed over.
    """
    plan, groups = plan or Plan(), list[TableGroup]()
    draft = Draft()
    try:
        given = {name: value for name, value in (parts | {"columns": columns}).items() if value}
        plan = plan.changed(**given) if given else plan
        if plan.attempts not in ("", *ATTEMPT_RULES):
            rules = ", ".join(ATTEMPT_RULES)
            raise InputError(
                "“{rule}” is not a rule for attempts. Choose from: {rules}.", rule=plan.attempts, rules=rules
            )
        recordings = Recordings(paths, items)
        files = recordings.without_items_table(_files(paths, items, recordings, draft))
        items = recordings.items
        opened = recordings.in_tables(with_marks(_opened(files, plan, draft)), plan)
        if recordings.files and not files:
            opened, files = [recordings.by_name()], [file for file in recordings.files if file.is_file()]
        recordings.note_unused(opened, draft)
        groups = plan_tables(opened, plan)
        plan = whole_plan(groups, plan)
        check_readable(opened, groups, plan)
        _apply(opened, groups, draft)
        sitting = _settled(draft, plan, listed([Path(path).name for path in paths]), items, scale)
    except InputError as error:
        refusal = (
            error if isinstance(error, ReadingError) else ReadingError(error.message.template, **error.message.values)
        )
        refusal.plan, refusal.previews = plan, [group.preview() for group in groups]
        raise refusal from error.__cause__
    return replace(
        sitting,
        digests=tuple(map(digest, [*files, Path(items)] if items else files)),
        plan=plan,
        previews=[group.preview() for group in groups],
    )


def _opened(files: Sequence[Path], plan: Plan, draft: Draft) -> list[OpenFile]:
    """Open the files. Among several, one without responses is reported and the others are read."""
    opened = []
    for file in files:
        try:
            opened.append(open_file(file, plan))
        except NoAnswers as error:
            if len(files) == 1:
                raise
            draft.omissions.add_file(file.name, error.message)
    return opened


def _apply(files: Sequence[OpenFile], groups: Sequence[TableGroup], draft: Draft) -> None:
    """Read every table by its plan, in the order of the files."""
    planned = {
        id(one): (group, table) for group in groups for one, table in zip(group.members, group.tables, strict=True)
    }
    encodings = defaultdict(list)
    for file in files:
        for one in file.tables:
            group, table = planned[id(one)]
            if not table.rows and one.proposal.table.rows:
                if len(planned) == 1:
                    raise no_typed_answers(table.file)
                draft.omissions.add_file(table.file, no_typed_answers(table.file).message)
                continue
            worksheet = file.worksheets[one.worksheet - 1] if file.worksheets else file.path.stem
            apply_plan(table, group.plan, {"file": file.path.stem, "worksheet": worksheet}, draft)
            draft.platforms.append(group.name)
            if own := [column.header for column in group.plan.columns if column.role in OWN_ROLES]:
                draft.notes.append(Message("Kept as your own columns: {names}.", names=quoted(own)))
            draft.notes += [*one.proposal.notes, *group.notes]
            for entry in one.proposal.left_out:
                draft.omissions.add(*entry)
        read = {one.worksheet for one in file.tables}
        draft.omissions.add_worksheets(
            file.path.name, [name for at, name in enumerate(file.worksheets, 1) if at not in read]
        )
        if file.encoding and not file.encoding.lower().startswith(("utf", "ascii")):
            encodings[ENCODINGS.get(file.encoding, file.encoding)].append(file.path.name)
    for encoding, names in encodings.items():
        draft.notes.append(
            Message(
                "Read in the encoding {encoding}: {files}. If letters look wrong, choose another.",
                encoding=encoding,
                files=listed(names),
            )
        )


def _settled(
    draft: Draft, plan: Plan, where: Message, items: FilePath | None, scale: Scale | str | Iterable[float] | None
) -> Sitting:
    """Settle what no single table can say."""
    settle_boxes(draft)
    settle_attempts(draft, plan.attempts)
    draft.texts = ["" if text.isspace() else text for text in draft.texts]
    if not draft.texts:
        raise NoAnswers("No answers were found in {files}. Choose an export that holds the answers.", files=where)
    if items is not None:
        apply_items_table(draft, read_table(items))
    if split := [name for name, texts in draft.versions.items() if len(texts) > 1]:
        draft.notes.append(
            Message(
                "These items have several texts, and each text is an item of its own: {items}.", items=quoted(split)
            )
        )
    draft.notes += draft.score_reader.notes()
    settle_language_column(draft, language_code(plan.language) if plan.language else "")
    guess_choices(draft)
    default = None if scale is None else _as_scale(scale)
    settle_maxima(draft, default)
    settle_scales(draft, default)
    note_ungraded(draft)
    _check_learners(draft, where)
    return _finished(draft)


def lookalike_ids(ids: Iterable[str]) -> list[tuple[str, ...]]:
    """Return the groups of ids that a spreadsheet may have made from one another, such as `0042` and `42.0`."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(ids):
        plain = unicodedata.normalize("NFKC", name).lower()
        number = re.fullmatch(r"'?(\d+)([.,]0+)?", plain)
        groups[number[1].lstrip("0") if number else plain].append(name)
    return [tuple(group) for group in groups.values() if len(group) > 1]


def folder_entries(path: Path) -> list[Path] | None:
    """Return what a folder holds, sorted, or None for a file."""
    try:
        return sorted(path.iterdir()) if path.is_dir() else None
    except OSError as error:
        raise unreadable(path, error) from error


def _as_scale(scale: Scale | str | Iterable[float]) -> Scale:
    return Scale.parse(scale) if isinstance(scale, str) else Scale.of(map(float, scale))


def _files(paths: Sequence[FilePath], items: FilePath | None, recordings: Recordings, draft: Draft) -> list[Path]:
    """Return the files to read, each once: those given, and the tables in folders except the items table."""
    if not paths:
        raise InputError("Give at least one file or folder with answers.")
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if (inside := folder_entries(path)) is None:
            if not recordings.holds(path):
                files.setdefault(realpath(path), path)
            continue
        inside = sorted(path.glob(RESULT_FILES)) or [
            entry for entry in inside if not entry.name.startswith((".", "~$"))
        ]
        tables = {realpath(entry): entry for entry in inside if entry.suffix.lower() in SUFFIXES and entry.is_file()}
        if others := [entry.name for entry in inside if realpath(entry) not in tables and not recordings.holds(entry)]:
            draft.omissions.add(listed(others), Message("not a table."))
        if items is not None:
            tables.pop(realpath(items), None)
        files |= tables
    return list(files.values())


def _check_learners(draft: Draft, where: Message) -> None:
    """Refuse ids that a spreadsheet has rounded, and report lookalikes and repeated responses."""
    if rounded := next(filter(_ROUNDED_BY_SPREADSHEET.match, draft.learners), None):
        raise InputError(
            "{files}: a spreadsheet has rounded the id “{id}”, so people cannot be told apart. "
            "Use the export as it was downloaded.",
            files=where,
            id=rounded,
        )
    if alike := [name for group in lookalike_ids(draft.learners) for name in group]:
        draft.notes.append(
            Message(
                "These ids look alike but are kept apart. Check whether a spreadsheet changed them: {ids}.",
                ids=quoted(alike),
            )
        )
    if repeating := repeaters(draft.learner_ids, draft.item_ids):
        draft.notes.append(
            Message(
                "These people answered an item more than once, and every answer is kept: {names}.",
                names=quoted(repeating),
            )
        )


def _finished(draft: Draft) -> Sitting:
    items = draft.items
    questions = [items[name].question for name in draft.item_ids]
    stimuli = [items[name].stimulus for name in draft.item_ids]
    learners, names, texts, scores, points, own = draft.response_columns
    responses = with_audio(
        tuple(map(Response, learners, names, texts, questions, stimuli, scores, points, repeat(None), own))
    )
    draft.notes += missing_recordings(responses)
    answered = set(names)
    plain = {name for name in answered if items[name].kind is Kind.CLOSED} - set(compress(names, texts))
    only_points = (
        sum(name in plain and mark is not None for name, mark in zip(names, points, strict=True)) if plain else 0
    )
    platform, *others = dict.fromkeys(draft.platforms)
    for other in others:
        platform = Message("{first} and {second}", first=platform, second=other)
    summary = Summary(
        platform,
        people=len(draft.learners),
        items=len(answered),
        answers=len(responses),
        blanks=texts.count("") - only_points,
        left_out=draft.omissions.entries(),
        notes=tuple(dict.fromkeys(draft.notes)),
    )
    used = tuple(items[name] for name in item_order(draft) if name in answered)
    anonymous = all(name.startswith("#") for name in draft.learners)
    people = tuple(draft.learners.values())
    return Sitting(responses, used, people, summary, anonymous, confirmed_in_groups=draft.confirmed_in_groups)
