import shutil
from collections import Counter
from pathlib import Path

import pytest
from oral_sittings import outcomes
from sittings import answer, demo_project, grades, places

from rotstift.errors import ProjectError
from rotstift.project import Part, Project, appeals, audits, double_rating, history, privacy, results, transfer
from rotstift.project.storage import store
from rotstift.project.storage.file_lock import holding_lock
from rotstift.records import Grade, Source

SAMPLES = Path(__file__).parent / "samples"
FORMATS = range(1, len(store.MIGRATIONS) + 1)


def sample(version, folder):
    return Path(shutil.copy(SAMPLES / f"format-{version}.rotstift", folder))


@pytest.mark.parametrize("script", ["CREATE TABLE later (x);", "CREATE TABLE later (x); no such statement;"])
def test_migration_is_whole_or_nothing_and_follows_a_backup(create, monkeypatch, script):
    project = create(places("in Köln"))
    project.decide(answer(project, "in Köln"), 1)
    project.close()
    with monkeypatch.context() as later:
        later.setattr(store, "MIGRATIONS", [*store.MIGRATIONS, script])
        if "no such" in script:
            with pytest.raises(ProjectError):
                Project(project.path)
        else:
            with Project(project.path) as migrated:
                assert migrated.store.rows("SELECT * FROM later") == []
    backups = list(project.path.parent.glob("*.backup-*"))
    for path in backups or [project.path]:
        with Project(path) as earlier:
            assert grades(earlier)["p0", "place"].value == 1
    assert len(backups) == ("no such" not in script)


@pytest.mark.parametrize("version", FORMATS)
def test_project_of_every_format_opens_whole(tmp_path, version):
    path = sample(version, tmp_path)
    assert int.from_bytes(path.read_bytes()[60:64]) == version
    with Project(path) as project:
        found = grades(project)
        assert (len(found), len(project.people), project.settings.cuts) == (360, 60, (6, 11))
        assert list(project.raters.names().values()) == ["Owner", "Rater B"]
        assert found["Demo 01", "Wohnort"] == Grade(0.5, Source.RATER, rater="Owner", comment="On appeal.")
        assert {grade.source for grade in found.values()} >= set(Source) - {Source.CARRIED, Source.PLATFORM, Source.KEY}
        assert [disputed.text for disputed in project.sheet("Grund").disputed] == ["Fahrrad"]
        assert appeals.record(project, 1)[0].sent[0].grade.value == 1
        assert audits.claims(project)[0].audit.passed
        assert double_rating.agreement(project).drawn == 5
        # An edit of a shipped rubric, even of a comment, would outdate every decision on an imitation.
        assert project.outdated == 0
        assert len(project.store.backups()) == (version != FORMATS[-1])


def test_what_format_4_added_opens_whole(tmp_path):
    with Project(sample("4-quiz", tmp_path)) as project:
        found = results(project)
        sources = Counter(grade.source for grade in found.grades)
        assert sources == {"platform": 65, "blank": 25, "carried over": 14, "rater": 4}
        assert [total.points for total in found.totals().values()] == [29, 21, 21, 0, 15, 21]
        assert project.settings.parts == (Part("C-Test", 2, {"B1": 10}),)
        history.restore(project, 2)
        assert "nach Bonn" in {response.text for response in results(project).responses}
    with Project(sample("4-oral", tmp_path)) as project:
        heard = [("", "none", None, "ungraded"), ("The old man.", "person", 1, "scored automatically")]
        assert list(outcomes(project).values()) == heard
        assert all(answer.spoken.playable for answer in project.sheet("1").answers)


def test_backup_replaces_no_earlier_one_and_goes_with_an_erasure(tmp_path):
    earlier = tmp_path / "format-1.rotstift.backup-1"
    earlier.write_bytes(b"of another project of this name")
    with Project(sample(1, tmp_path)) as project:
        assert len(project.store.backups()) == 2
        assert earlier.read_bytes() == b"of another project of this name"
        privacy.erase(project, 1)
        assert project.store.backups() == []


def test_earlier_project_that_is_only_read_stays_as_it_is(tmp_path, cli):
    path = sample(1, tmp_path)
    assert "Wohnort" in cli("status", path).output
    assert cli("evaluate", path).exit_code == 0
    assert cli("export", path, "-o", tmp_path / "codes.rotstift", "--layout", "pseudonyms").exit_code == 0
    with Project(path, upgrade=False) as project, pytest.raises(ProjectError, match="earlier format"):
        project.decide(answer(project, "Fahrrad", "Grund"), 0)
    with demo_project(tmp_path / "new.rotstift") as project:
        assert transfer.seed(project, path).added > 0
    assert path.read_bytes() == (SAMPLES / path.name).read_bytes()
    assert {file.name for file in tmp_path.iterdir()} == {path.name, "new.rotstift", "codes.rotstift"}


def test_backup_is_as_private_as_the_project_and_is_found_after_renaming(tmp_path):
    path = sample(1, tmp_path)
    path.chmod(0o600)
    with Project(path) as project:
        [backup] = project.store.backups()
    assert backup.stat().st_mode == path.stat().st_mode
    demo_project(tmp_path / "other.rotstift.backup-1").close()
    # Under this name, the project itself looks like a backup.
    with Project(path.rename(tmp_path / "renamed.backup-7")) as project:
        privacy.erase(project, 1)
    assert {file.name for file in tmp_path.iterdir()} == {"renamed.backup-7", "other.rotstift.backup-1"}


@pytest.mark.parametrize("shared", [False, True])
def test_project_that_another_program_has_open_is_not_migrated(tmp_path, shared):
    path = sample(1, tmp_path)
    with holding_lock(path), pytest.raises(ProjectError, match="open in another"):
        Project(path, shared=shared)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, (SAMPLES / path.name).read_bytes())]
