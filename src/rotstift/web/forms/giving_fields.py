"""The form on which a test is prepared."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import fingerprint
from rotstift.project.giving.design import Duration, Ending, ImitationTest, ListedSentence
from rotstift.project.giving.sentences import as_lines, parse_sentences, read_recordings, read_sentences
from rotstift.tables.reading.recorded import AUDIO_SUFFIXES
from rotstift.web.routing.visit import Visit
from rotstift.web.state.uploads import Upload, safe_name

DURATIONS = {"display": Message("Display"), "pause": Message("Pause"), "answer": Message("Answer")}
ENDINGS = {
    Ending.NOTHING: Message("Nothing"),
    Ending.TOTAL: Message("Their total"),
    Ending.SENTENCES: Message("Each sentence with its deviations"),
}


def as_shown(test: ImitationTest) -> str:
    """Return a hash of the test, by which an old tab is kept from overwriting what was saved since."""
    return fingerprint(repr(test))


def durations(test: ImitationTest) -> dict[str, Message]:
    """Return the times that can be set. A recording takes as long as it takes."""
    return {name: label for name, label in DURATIONS.items() if not (test.oral and name == "display")}


class PostedList(NamedTuple):
    """The sentences, and the sound files that came with them, by their texts."""

    sentences: tuple[ListedSentence, ...]
    recordings: Mapping[str, Path]
    from_file: bool = False
    names_recordings: bool = False


@contextmanager
def posted_list(visit: Visit) -> Iterator[PostedList]:
    """Read the dropped file, or else the sentences that were typed. The sound files last as long as the block."""
    typed = parse_sentences(visit.text("sentences").splitlines())
    if not (files := visit.files("file")):
        yield PostedList(typed, {})
        return
    with Upload(files) as upload:
        sounds = [path for path in upload.paths if path.suffix.lower() in AUDIO_SUFFIXES]
        lists = [path for path in upload.paths if path not in sounds]
        if len(lists) > 1:
            raise InputError("Drop one list of sentences, and its recordings if it has any.")
        listed, named = (read_sentences(lists[0]), read_recordings(lists[0])) if lists else (typed, {})
        yield PostedList(listed, matched_files(sounds, listed, named), bool(lists), bool(named))


def file_stem(sentence: ListedSentence) -> str:
    """Return the name by which a sound file is taken for this sentence's."""
    return f"p{sentence.id}" if sentence.practice else sentence.id


def matched_files(
    files: Iterable[Path], sentences: Iterable[ListedSentence], named: Mapping[str, Path]
) -> dict[str, Path]:
    """Return the files by their sentences' texts. Each is `named` in a table, or is called after its item."""
    by_name = {safe_name(file.name).casefold(): text for text, file in named.items()}
    if len(by_name) < len(named):
        raise InputError("Two recordings in the table have the same name. Give each a name of its own.")
    by_stem = {file_stem(own).casefold().lstrip("0"): own.text for own in sentences if own.text not in named}
    found: dict[str, Path] = {}
    for file in files:
        text = by_name.get(file.name.casefold()) or by_stem.get(file.stem.casefold().lstrip("0"))
        if text is None or text in found:
            raise InputError(
                "It is unclear which sentence {file} belongs to. Call each file after its item, such as 3.mp3, or "
                "p1.mp3 for practice. Or name it in the table's column “audio”.",
                file=file.name,
            )
        found[text] = file
    return found


def posted_test(visit: Visit, test: ImitationTest, listed: PostedList) -> ImitationTest:
    """Return the test with the form's values. Once it has begun, the form has no sentences and no language."""
    endings = {ending.value: ending for ending in Ending}
    times = {name: Duration(visit.number(name), visit.number(f"{name}-more")) for name in durations(test)}
    posted = replace(
        test,
        instructions=visit.text("instructions").replace("\r\n", "\n").strip(),
        display=times.get("display", test.display),
        pause=times["pause"],
        answer=times["answer"],
        shuffled=visit.text("order") == "shuffled",
        ending=endings.get(visit.text("ending"), test.ending),
        names=bool(visit.text("names")),
        letters=visit.text("letters"),
    )
    if "sentences" in visit.form:
        sentences = listed.sentences
        # The same lines keep the ids that a table gave them.
        same = as_lines(sentences) == as_lines(test.sentences) and not listed.from_file
        language = visit.text("language") or (test.language if same else "")
        posted = replace(posted, sentences=test.sentences if same else sentences, language=language)
        if posted.letters == test.letters and (not same or posted.language != test.language):
            posted = replace(posted, letters=None)
    if visit.text("was") != as_shown(test) and posted != test:
        raise InputError("The test has been changed in another tab. Copy what you typed, and reload this page.")
    return posted
