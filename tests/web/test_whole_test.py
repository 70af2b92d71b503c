"""From Moodle's two reports to a level for everyone, in the browser."""

import pytest
from sittings import WITHOUT_MODELS, read_csv
from tables.table_files import MOODLE

from rotstift.web import Desk


@pytest.fixture
def desk():
    desk = Desk(settings=WITHOUT_MODELS)
    yield desk
    desk.close()


def test_two_reports_become_levels(desk, listener, tab, tmp_path):
    tab.page.set_input_files("[name=files]", [MOODLE / "grades_de.csv", MOODLE / "responses_full_mixed_de.csv"])
    tab.click("Read the file")
    assert tab.page.get_by_label("Role of the column “F 4 /10,00”", exact=True).input_value() == "points"
    tab.click("Create the project")
    tab.page.wait_for_url("**/items")
    desk.project.prepare()
    tab.go("/")
    for _ in range(40):
        if "/finish" in tab.page.url:
            break
        if tab.answer is not None:
            tab.grade(0)
        elif tab.page.locator("[data-key=g]").count():
            tab.press("g")
        else:
            tab.follow("Go to the next work")
    assert "/finish" in tab.page.url
    tab.go("/placement")
    tab.page.locator("[name=cut]").first.fill("15")
    tab.click("Save")
    assert "The most points possible: 20." in tab.text
    tab.go("/finish")
    rows = {
        row["student"].partition(".")[0]: row for row in read_csv(tab.download("[value=totals]", tmp_path / "t.csv"))
    }
    low, high = desk.project.settings.levels
    assert [(rows[name]["total"], rows[name]["level"]) for name in ("juergen", "sean", "zoe")] == [
        ("18", high),
        ("9", low),
        ("0", low),
    ]
