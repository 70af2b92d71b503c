import pytest
from sittings import WITHOUT_MODELS

from rotstift.project import Project
from rotstift.tables import read_sitting

ANSWERS = ("in Köln", "um acht Uhr")


@pytest.fixture(autouse=True)
def terms(tmp_path, monkeypatch):
    """Three sittings without questions. The last has its two items the other way round."""
    monkeypatch.chdir(tmp_path)
    for name, texts in (("spring", ANSWERS), ("summer", ANSWERS), ("autumn", ANSWERS[::-1])):
        rows = (f"{student},{item},{text},1\n" for student in "abc" for item, text in enumerate(texts, 1))
        (tmp_path / "in.csv").write_text("student,item,response,score\n" + "".join(rows), encoding="utf-8")
        scores = "" if name == "autumn" else "in.csv"
        Project.create(f"{name}.rotstift", read_sitting("in.csv"), scores_from=scores, **WITHOUT_MODELS).close()


def test_matching_is_printed_corrected_and_taken_back(cli):
    def reuse(*arguments):
        return cli("reuse", "autumn.rotstift", *arguments).output

    assert "1 = 2 (a guess) Answers with an earlier grade: 1." in reuse("spring.rotstift")
    corrected = reuse("--match", "1=", "--confirm")
    assert "1 = – (no match)" in corrected and "2 = 1 (confirmed)" in corrected
    assert "Several sittings have an item “2”" in reuse("summer.rotstift", "--match", "1=2")
    assert reuse("--match", "1=spring:2").count("1 = 2 (confirmed)") == 1
    assert "No reused sitting has an item “9”" in reuse("--match", "1=9")
    assert "reuses no earlier sitting" in reuse("--take-back", "spring", "--take-back", "summer")
    reuse("spring.rotstift", "--match", "1=", "--match", "2=")
    assert "1 = 1 (confirmed)" in reuse("--by-id")
