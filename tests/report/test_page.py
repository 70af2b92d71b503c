import pytest
from axe_playwright_python.sync_playwright import Axe

from rotstift.messages import INTERFACE_LANGUAGES, Message
from rotstift.records import Scale
from rotstift.report.page import Cell, Number, ReportTable
from rotstift.report.validity import Ratings, evaluate, render_validity

MARKUP = '<script>alert(1)</script> $\\frac{ "><img src=x>'


@pytest.fixture(scope="module")
def validity():
    human = [number % 3 / 2 for number in range(120)]
    return evaluate(
        Ratings(
            machine=[0 if number % 4 == 0 else score for number, score in enumerate(human)],
            human={MARKUP: human, "b": human[::-1], "c": human},
            students=[str(number // 2) for number in range(120)],
            items=[MARKUP, "प्रश्न"] * 60,
            groups=[MARKUP] * 60 + ["العربية"] * 60,
            scale=Scale.of([0, 0.5, 1, 2]),
            source=MARKUP,
        )
    )


@pytest.fixture(scope="module")
def html(validity):
    return render_validity(validity)


@pytest.mark.parametrize(
    ("number", "english", "german"),
    [
        (Number(1234.5), "1,234.50", "1.234,50"),
        (Number(0.956, 1, percent=True), "95.6%", "95,6\xa0%"),
        (Number.at_least(0.9496), "94%", "94\xa0%"),
        (Number.exact_percent(0.95), "95%", "95\xa0%"),
        (Number.exact_percent(0.995), "99.5%", "99,5\xa0%"),
        (Number.exact_percent(0.9999), "99.99%", "99,99\xa0%"),
        (Number.exact_percent(0.57), "57%", "57\xa0%"),
        (Number.exact_percent(1), "100%", "100\xa0%"),
        (Number(-0.001), "0.00", "0,00"),
        (Number(-0.2), "−0.20", "−0,20"),
        (Number(float("nan")), "–", "–"),
    ],
)
def test_numbers_follow_the_reader(number, english, german):
    assert (number.text("en"), number.text("de")) == (english, german)


def test_a_table_in_the_terminal():
    rows = [["a\x1b[2J", Cell(Number(-0.5), flag=True)], ["b", Cell(Number(None), note=Message("Why not."))]]
    assert ReportTable("Title", ["Item", "QWK"], rows).text().splitlines() == [
        "Title",
        "  Item       QWK",
        "  a [2J  ! -0.50",
        "  b        – [1]",
        "  [1] Why not.",
    ]


def test_the_same_results_give_the_same_page(validity, html):
    assert render_validity(validity) == html


@pytest.fixture
def page(chromium):
    return chromium.new_page()


def test_in_a_browser_the_page_is_accessible_and_stands_alone(page, html, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(html, encoding="utf-8")
    page.set_viewport_size({"width": 360, "height": 700})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert page.locator("script, img").count() == 0
    assert page.locator(".subtitle").inner_text() == MARKUP
    assert page.locator("figure svg").count() == 5
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert Axe().run(page).generate_snapshot() == ""


@pytest.mark.parametrize("language", INTERFACE_LANGUAGES)
def test_on_a_tablet_and_on_paper_no_table_is_cut_off_and_the_headlines_are_level(page, language):
    human = [number % 3 for number in range(600)]
    ratings = Ratings(
        machine=[0 if number % 5 == 0 else score for number, score in enumerate(human)],
        human={"Frau Meier": human, "Herr Li": human[::-1], "Bo": human},
        items=["Wohnort", "Uhrzeit"] * 300,
        groups=["Türkisch"] * 300 + ["Polnisch"] * 300,
        scales={"Wohnort": Scale.of([0, 0.5, 1, 2]), "Uhrzeit": Scale.of(range(5))},
    )
    page.set_content(render_validity(evaluate(ratings), language))
    overflow = "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
    tops = "figures => figures.map(figure => figure.getBoundingClientRect().top)"
    # A4 is 673 pixels wide between its margins.
    for media, width in (("screen", 768), ("screen", 800), ("screen", 1024), ("print", 673)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        assert set(page.locator(".table").evaluate_all(overflow)) == {0}, (media, width)
        assert len(set(page.locator(".headlines dd").evaluate_all(tops))) == 1, (media, width)
