"""Hearing all spoken responses of a sitting: long recordings are cut first, and then each response is transcribed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.records import Audio, Progress, Response
from rotstift.speech.cutting import Cut, cut_recording
from rotstift.speech.hearing import Hearing
from rotstift.speech.journal import Journal, journal_key
from rotstift.speech.listening import hear_all
from rotstift.speech.recogniser import Recogniser
from rotstift.speech.whisper import speech_model


class HeardResponse(NamedTuple):
    """A response's audio, with its place if it was cut from a long recording, and what was heard there."""

    audio: Audio
    hearing: Hearing


def hear_responses(
    responses: Sequence[Response],
    languages: str | Mapping[str, str],
    recogniser: Recogniser | None = None,
    *,
    played: bool | None = None,
    journal: Journal | None = None,
    progress: Progress | None = None,
) -> dict[int, HeardResponse]:
    """Hear each response that has audio and a stimulus but no transcript, and return the results by its index.

    `languages` is one code, or one for each item that is to be heard. `played` is as in `cut_recording`.
    """
    recogniser, journal = recogniser or speech_model(), journal or Journal()
    codes = {one.item: languages for one in responses} if isinstance(languages, str) else languages
    spoken = {at: one.audio for at, one in enumerate(responses) if one.audio and one.stimulus and one.item in codes}
    groups: dict[tuple[Audio, str], list[int]] = defaultdict(list)
    for at, audio in spoken.items():
        # A long recording's responses are a group, and all single ones are another.
        groups[(audio, codes[responses[at].item]) if audio.uncut else (Audio(""), "")].append(at)
    total, heard = sum(not responses[at].text for at in spoken), dict[int, HeardResponse]()
    for (whole, language), members in groups.items():
        wanted = [at for at in members if not responses[at].text]
        cuts: Mapping[int, Cut | None] = {}
        if whole.uncut and wanted:
            if progress:
                progress(len(heard), total)
            try:
                found = _cuts(whole, [responses[at].stimulus for at in members], language, recogniser, played, journal)
            except InputError as error:
                heard |= dict.fromkeys(wanted, HeardResponse(whole, Hearing(chance=0.0, problem=error.message)))
                continue
            cuts = dict(zip(members, found, strict=True))
        audios = [cut.of(whole) if (cut := cuts.get(at)) else spoken[at] for at in wanted]
        tasks = [
            (audio, responses[at].stimulus, codes[responses[at].item]) for at, audio in zip(wanted, audios, strict=True)
        ]
        for at, audio, hearing in zip(wanted, audios, _hearings(tasks, recogniser, journal), strict=True):
            heard[at] = HeardResponse(audio, cut.doubted(hearing) if (cut := cuts.get(at)) else hearing)
            if progress:
                progress(len(heard), total)
    return dict(sorted(heard.items()))


def _cuts(
    audio: Audio, stimuli: Sequence[str], language: str, recogniser: Recogniser, played: bool | None, journal: Journal
) -> list[Cut | None]:
    key = journal_key(audio, stimuli, language, recogniser.name, played)
    if key in journal.earlier:
        return [cut and Cut(*cut) for cut in json.loads(journal.earlier[key])]
    cuts = cut_recording(audio, stimuli, language, recogniser, played=played)
    journal.add(key, json.dumps(cuts))
    return cuts


def _hearings(tasks: Sequence[tuple[Audio, str, str]], recogniser: Recogniser, journal: Journal) -> Iterator[Hearing]:
    keys = [journal_key(*task, recogniser.name) for task in tasks]
    new = hear_all((task for task, key in zip(tasks, keys, strict=True) if key not in journal.earlier), recogniser)
    for key in keys:
        if key in journal.earlier:
            yield Hearing.from_json(journal.earlier[key])
            continue
        hearing = next(new)
        if not hearing.problem:  # which may be gone next time
            journal.add(key, hearing.to_json())
        yield hearing
