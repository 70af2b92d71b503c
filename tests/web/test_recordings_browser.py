import pytest
from oral_sittings import FLAWED, STIMULI
from sittings import read_csv
from voices import ToneRecogniser, recording

from rotstift.project.recordings import hearing

pytestmark = pytest.mark.browser
MISHEARD = "The old man is reading a long cook."


@pytest.fixture
def desk(empty_desk, monkeypatch):
    monkeypatch.setattr(hearing, "speech_model", lambda model: ToneRecogniser())
    return empty_desk


def test_from_dropped_recordings_to_a_corrected_transcript_and_an_export(desk, listener, browse, tmp_path):
    folder = tmp_path / "test"
    said = {"ann/1": recording(MISHEARD, clarity=6.0), "ann/2": recording(STIMULI["2"]), "ben/1": recording(FLAWED)}
    for name, data in said.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.wav").write_bytes(data)
    (folder / "items.csv").write_text("item,stimulus\n" + "".join(f"{id},{text}\n" for id, text in STIMULI.items()))
    tab = browse(f"{listener.address}/?key={desk.secret}")
    with tab.page.expect_navigation():
        tab.page.set_input_files("[webkitdirectory]", folder)
    tab.settle()
    assert tab.page.input_value("#rubric") == "ortega"
    tab.page.click("#importing .primary")
    tab.settle()
    tab.go("/recordings")
    tab.page.wait_for_selector("#hearing:not([data-hearing])", state="attached")
    tab.go("/recordings")
    assert "ben_2 is missing" in tab.text

    sheet = desk.project.sheet("1")
    tab.go(f"/grade?answer={next(answer.id for answer in sheet.answers if answer.text != FLAWED)}")
    assert tab.page.inner_text(".aligned .doubtful") == "book"
    tab.check_accessible()
    tab.press("p")
    tab.page.wait_for_function("() => document.getElementById('recording').played.length > 0")
    tab.press("t", *["Backspace"] * len("book."))
    tab.page.keyboard.type("letter.")
    tab.page.click("button.grade[value='4']")
    assert "not saved yet" in tab.failure
    tab.press("Enter")
    assert "a person's transcript" in tab.text

    tab.go("/finish")
    rows = read_csv(tab.download("form[action='/export'] .primary", tmp_path / "out.csv"))
    found = {(row["student"], row["item"]): (row["response"], row["transcribed_by"], row["score"]) for row in rows}
    assert found == {
        ("ann", "1"): ("The old man is reading a long letter.", "person", "2"),
        ("ann", "2"): (STIMULI["2"], "machine", "4"),
        ("ben", "1"): (FLAWED, "machine", "1"),
        ("ben", "2"): ("", "none", ""),
    }
