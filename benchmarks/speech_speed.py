"""Compare hearing recordings in Rotstift with transcribing them one by one in faster-whisper, with the same model.

Both run in 8 bits, and each may use every core. DATA/speech/read_en.csv has the columns stimulus, audio and read.
Rotstift's time includes weighing the stimulus. The word error rate of its free transcripts shows what its shorter
window costs. This needs the extra `speech`.
"""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from faster_whisper import WhisperModel
from rapidfuzz.distance import Levenshtein

from rotstift.models.cache import converted_folder
from rotstift.models.catalogue import SPEECH_MODELS
from rotstift.models.convert_whisper import convert_whisper
from rotstift.records import Audio
from rotstift.speech import decode, hear_all, speech_model
from rotstift.speech.differences import keys, spoken_words
from rotstift.tables.reading.table import read_table

from support.corpora import SHIPPED, argument_parser, parse_options
from support.markdown import share, show


def measured(transcribe: Callable[[], list[str]], truths: Sequence[str]) -> list[object]:
    """Return recordings per minute, by the clock and by processor time, and the word error rate."""
    start, cpu_start = time.perf_counter(), time.process_time()
    texts = transcribe()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    pairs = [(keys(spoken_words(truth)), keys(spoken_words(text))) for truth, text in zip(truths, texts, strict=True)]
    errors = sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(truth) for truth, _ in pairs)
    return [f"{60 * len(texts) / seconds:.1f}", f"{60 * len(texts) / cpu_seconds:.1f}", share(errors, 2)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", choices=list(SPEECH_MODELS), default="small")
    parser.add_argument("--recordings", type=int, default=40)
    parser.add_argument("--beams", type=int, nargs="+", default=[5, 1], help="of faster-whisper, whose default is 5")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="of faster-whisper")
    options = parse_options(parser, model="tiny", recordings=1, beams=[1])
    folder: Path = SHIPPED / "spoken" if options.quick else options.data / "speech"
    table = read_table(folder / "read_en.csv").only(range(options.recordings))
    files, truths = [str(folder / name) for name in table.column("audio")], table.column("read")
    tasks = [(Audio(file), stimulus, "en") for file, stimulus in zip(files, table.column("stimulus"), strict=True)]
    ours = speech_model(options.model)
    list(hear_all(tasks[:1], ours))  # loads the model
    model = converted_folder(SPEECH_MODELS[options.model], convert_whisper)
    plain = WhisperModel(str(model), compute_type="int8", cpu_threads=options.threads)

    def one_by_one(beams: int) -> list[str]:
        return ["".join(part.text for part in plain.transcribe(file, "en", beam_size=beams)[0]) for file in files]

    ways = {
        "Rotstift": lambda: [hearing.text for hearing in hear_all(tasks, ours)],
        "Rotstift's free transcripts alone": lambda: [
            ours.take_in(decode(audio), "en").transcribe(digits=False).text for audio, _, _ in tasks
        ],
        **{f"faster-whisper, beam {beams}": lambda beams=beams: one_by_one(beams) for beams in options.beams},
    }
    show(
        f"{len(files)} recordings, {ours.name}, {os.cpu_count()} cores",
        ["", "Per minute", "Per CPU minute", "Word error rate"],
        ([name, *measured(way, truths)] for name, way in ways.items()),
    )


if __name__ == "__main__":
    main()
