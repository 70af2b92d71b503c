"""Cutting and hearing the recordings that wait. Each result is saved at once, so an interrupted run loses little."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mode

from rotstift.errors import InputError
from rotstift.files import FilePath, scratch_folder
from rotstift.project.kinds.spoken import Fault
from rotstift.project.project import Project
from rotstift.project.recordings.arriving import Arriving, store_audio
from rotstift.project.storage import audio, recordings
from rotstift.project.storage.recordings import PlacedRecording, Recording
from rotstift.records import Audio, Progress
from rotstift.speech import Cut, Hearing, Recogniser, cut_recording, decode, hear_all, speech_model, wav_bytes

# Saved together. More would make raters wait longer for the first, and fewer would leave workers idle.
_BATCH_PER_WORKER = 4
_MOST_CLIPS = 200  # in memory at a time


def checked_model(model: FilePath) -> str:
    """Return a model's name or folder as a project stores it, and refuse what is neither."""
    speech_model(model)
    return str(Path(model).resolve()) if model and Path(model).is_dir() else str(model)


def choose_model(project: Project, model: FilePath, *, again: bool = False) -> None:
    """Hear with this model from now on; with `again`, also what another has heard. People's decisions stay."""
    with project.lock, project.store.transaction():
        project.configure(speech_model=checked_model(model))
        if again:
            recordings.forget_hearing(project.store, but=speech_model(model).name)


def hear_waiting(project: Project, recogniser: Recogniser | None = None, progress: Progress | None = None) -> None:
    """Cut and hear every recording that waits, and score it. Other threads may use the project meanwhile."""
    store = project.store

    def report(*_: int, unsaved: int = 0) -> None:
        if progress:
            done, waiting = recordings.counts(store)
            progress(done + unsaved, done + waiting)

    while True:
        report()
        chosen = recogniser or speech_model(project.settings.speech_model)
        with project.lock:
            batch = recordings.to_hear(store, _BATCH_PER_WORKER * chosen.workers)
            whole = None if batch else recordings.to_cut(store)
        if batch:
            _hear(project, batch, chosen, lambda done: report(unsaved=done))
        elif whole:
            _cut(project, whole, chosen, report)
        else:
            return


def _on_disk(project: Project, digest: str | None, folder: Path) -> str:
    """Write a sound file into a scratch folder, from which it is decoded without being in memory whole."""
    path = folder / str(digest)
    if not path.exists():
        with path.open("wb") as file:
            file.writelines(piece for *_, piece in audio.read(project.store, str(digest)))
    return str(path)


def _task(project: Project, item: int) -> tuple[str, str]:
    """Return an item's stimulus and language."""
    with project.lock:
        sheet = project.sheets.get(item)
        return (sheet.item.stimulus, sheet.language) if sheet else ("", "en")  # its import has just been undone


def _hear(
    project: Project, batch: Sequence[PlacedRecording], recogniser: Recogniser, advance: Callable[[int], None]
) -> None:
    results: list[Recording] = []
    with scratch_folder() as folder:
        tasks = ((Audio(_on_disk(project, row.clip, folder)), *_task(project, item)) for _, item, row in batch)
        for (*_, row), hearing in zip(batch, hear_all(tasks, recogniser), strict=True):
            results.append(_with_hearing(row, hearing, recogniser.name))
            advance(len(results))
    _save(project, batch, results)


def _with_hearing(row: Recording, hearing: Hearing, model: str = "") -> Recording:
    if hearing.problem:
        return row._replace(transcript=None, heard=hearing.to_json(), fault=Fault.UNREADABLE)
    hearing = Cut(0, 0, row.cut_chance).doubted(hearing)
    return row._replace(transcript=hearing.text, heard=hearing.to_json(), model=model)


def _save(
    project: Project, before: Sequence[PlacedRecording], after: Sequence[Recording], clips: Iterable[Arriving] = ()
) -> None:
    """Store results, but none for a recording that was erased or cut anew while the machine worked."""
    store = project.store
    with project.lock:
        pairs = zip(before, after, strict=True)
        kept = [(item, new) for (_, item, old), new in pairs if recordings.find(store, old.text) == old]
        named = {new.clip for _, new in kept}
        store_audio(store, (clip for clip in clips if clip.digest in named))
        recordings.write(store, (new for _, new in kept))
    project.renew(dict.fromkeys(item for item, _ in kept))


def _cut(project: Project, whole: str, recogniser: Recogniser, progress: Progress) -> None:
    """Find the responses in a long recording that have no place yet, and make the clips that are lacking."""
    rows = recordings.cut_from(project.store, whole)
    due = [placed for placed in rows if placed.recording.clip is None and not placed.recording.fault][:_MOST_CLIPS]
    with scratch_folder() as folder:
        file = _on_disk(project, whole, folder)
        found: dict[int, Cut | None] = {}
        if rows and any(row.cut_start is None for *_, row in due):
            stimuli, languages = zip(*(_task(project, item) for _, item, _ in rows), strict=True)
            try:
                cuts = cut_recording(Audio(file, uncut=True), stimuli, mode(languages), recogniser, progress=progress)
            except InputError as error:
                if whole not in str(error):  # the fault is not the file's, and would recur with the next
                    raise
                _save(project, due, [_with_hearing(row, Hearing(problem=error.message)) for *_, row in due])
                return
            found = {row.text: cut for (*_, row), cut in zip(rows, cuts, strict=True)}
        made = [_with_clip(row, found.get(row.text), file) for *_, row in due]
    _save(project, due, [row for row, _ in made], [clip for _, clip in made if clip])


def _with_clip(row: Recording, found: Cut | None, file: str) -> tuple[Recording, Arriving | None]:
    """Cut a response out of its long recording: where a person or a table has put it, or else where it was found."""
    if row.cut_start is None and found:
        row = row._replace(cut_start=found.start, cut_end=found.end, cut_chance=found.chance)
    if row.cut_start is None:
        return row._replace(fault=Fault.NOT_FOUND), None
    try:
        samples = decode(Audio(file, row.cut_start, row.cut_end))
    except InputError as error:
        return _with_hearing(row, Hearing(problem=error.message)), None
    if not len(samples):  # it lies past the end, which is no silence
        return row._replace(fault=Fault.NOT_FOUND), None
    clip = Arriving.of(Audio(row.name, data=wav_bytes(samples)))
    return row._replace(clip=clip.digest), clip
