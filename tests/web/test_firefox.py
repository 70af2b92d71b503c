"""The core of grading in Firefox. Playwright drives only its own build of that, so these tests use Selenium."""

import os
import shutil
import time

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait
from sittings import WITHOUT_MODELS, grades, places, read_csv
from tabs import READING_MS

from rotstift.project import Project
from rotstift.records import Source
from rotstift.web import Listener

SETTLED = "return document.readyState == 'complete' && !document.querySelector('[aria-busy=true], [data-refresh]')"
WATCH = """
window.problems = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(kind, (event) => problems.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`));
}
"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads):
    """Both programs are named, so that Selenium downloads neither."""
    program = next(filter(None, map(shutil.which, (os.environ.get("FIREFOX", ""), "firefox-esr", "firefox"))), None)
    driver = shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("Needs geckodriver on the path, and Firefox there or in FIREFOX")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("intl.accept_languages", "en")
    options.set_preference("browser.download.folderList", 2)  # the folder below
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1280, 1000)
        yield browser


class Window:
    """A person at Firefox."""

    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def wait_until(self, condition):
        return WebDriverWait(self.browser, 120, 0.05).until(lambda _: condition())

    def settle(self):
        self.wait_until(lambda: self.browser.execute_script(SETTLED))
        assert self.browser.execute_script("return window.problems ?? []") == []

    def go(self, path):
        self.browser.get(self.address + path)
        self.browser.execute_script(WATCH)
        self.settle()

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def press(self, *keys, shift=False):
        for key in keys:
            keyboard = ActionChains(self.browser).pause(READING_MS / 1000)
            (
                keyboard.key_down(Keys.SHIFT).send_keys(key).key_up(Keys.SHIFT) if shift else keyboard.send_keys(key)
            ).perform()
            self.settle()

    def click(self, selector):
        time.sleep(READING_MS / 1000)
        self.one(selector).click()
        self.settle()

    @property
    def answer(self):
        return self.one(".answer .text").text


@pytest.fixture
def grading(firefox, desk, tmp_path):
    """Open the grading page for these answers."""
    listener = Listener(desk)

    def open_page(texts, title="Test", **settings):
        desk.open(Project.create(tmp_path / "a.rotstift", places(*texts), title=title, **WITHOUT_MODELS | settings))
        window = Window(firefox, listener.address)
        window.go(f"/?key={desk.secret}")
        window.go("/grade?item=1")
        return window

    yield open_page
    firefox.get("about:blank")
    listener.stop()


def decided(desk, texts):
    found = zip(texts, grades(desk.project).values(), strict=True)
    return {text: (g.value, g.source, g.comment) for text, g in found if g.source in (Source.RATER, Source.GROUP)}


def test_keys_grade_comment_and_undo(desk, grading):
    texts = ["in Köln", "Bonn", "weiß nicht", "am Meer", "bei ihrer Tante"]
    window = grading(texts)
    first = window.answer
    window.press("c", "Größe: 1 Punkt?", Keys.ENTER, "1")
    second = window.answer
    window.press("0")
    assert decided(desk, texts) == {first: (1, Source.RATER, "Größe: 1 Punkt?"), second: (0, Source.RATER, "")}

    window.press("u", "u")
    assert (window.answer, decided(desk, texts)) == (first, {})
    assert window.one("#comment").get_property("value") == "Größe: 1 Punkt?"
    window.press("?")
    assert [answer.text for answer in desk.project.sheet("place").put_off] == [first]


def test_a_key_that_repeats_at_once_grades_one_answer(desk, grading):
    texts = ["in Köln", "Bonn", "weiß nicht"]
    window = grading(texts)
    first = window.answer
    # The second press comes in the moment in which the next answer appears.
    window.browser.execute_script("""
        const press = () => {
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
          window.repeated = true;
        };
        document.addEventListener("rotstift:shown", () => setTimeout(press), { once: true });
    """)
    window.press("1")
    window.wait_until(lambda: window.browser.execute_script("return window.repeated"))
    window.settle()
    assert decided(desk, texts) == {first: (1, Source.RATER, "")}


@pytest.mark.parametrize("shift", [False, True], ids=["S, then 1", "Shift+1"])
def test_a_group_is_graded_without_the_answer_pulled_out_and_taken_back(desk, grading, shift):
    texts = ["Sie wohnt in Köln"] * 3 + [f"Sie wohnt in Köln {word}" for word in ("ab", "am", "bei", "doch")]
    window = grading(texts, method="paper", threshold=0)
    stray = window.all(".followers .written")[1].text
    window.press(Keys.ARROW_DOWN, "x")
    window.press(*("1" if shift else "s1"), shift=shift)
    assert {text: grade[0] for text, grade in decided(desk, texts).items()} == dict.fromkeys(set(texts) - {stray}, 1)
    assert window.answer == stray
    window.press("u")
    assert decided(desk, texts) == {}


def test_grades_given_by_mouse_are_downloaded_under_the_whole_title(grading, downloads):
    given = {"in Köln": "1", "Bonn": "0"}
    window = grading(list(given), title="Prüfung WS 2025/26")
    for _ in given:
        window.click(f"button.grade[value='{given[window.answer]}']")
    window.go("/finish")
    window.click("[name=layout][value=long]")
    file = downloads / "Prüfung WS 2025-26-long.csv"
    window.wait_until(lambda: list(downloads.iterdir()) == [file] and file.stat().st_size)
    assert {row["response"]: row["score"] for row in read_csv(file)} == given
