"""A person at a browser."""

from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

WCAG_AA = {"runOnly": {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}}

# Time enough to read an answer. The page's clock skips it, so no test waits for it.
READING_MS = 500


class Tab:
    """One tab of a browser. `problems` collects script errors, breaches of the content policy, and foreign requests."""

    def __init__(self, page, link):
        self.page, self.problems = page, []
        self.address = "{}://{}".format(*urlsplit(link)[:2])
        page.set_default_timeout(120_000)
        page.on("pageerror", self.problems.append)
        page.on("console", lambda message: "Policy" in message.text and self.problems.append(message.text))
        page.on("request", lambda request: self.address in request.url or self.problems.append(request.url))
        page.clock.install()
        page.goto(link)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("body:not([aria-busy=true]) main:not([data-refresh])")
        self.page.wait_for_load_state()

    def read(self):
        """Let time pass, as the page ignores a decision that comes sooner than anyone can read."""
        self.page.clock.fast_forward(READING_MS)

    def go(self, path):
        self.page.goto(self.address + path)
        self.settle()

    def follow(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name).first.click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.read()
            self.page.keyboard.press(key)
            self.settle()

    def click(self, name, nth=0):
        self.read()
        self.page.get_by_role("button", name=name, exact=True).nth(nth).click()
        self.settle()

    def download(self, selector, path):
        with self.page.expect_download() as download:
            self.page.click(selector)
        download.value.save_as(path)
        self.settle()
        return path

    @property
    def text(self):
        return self.page.inner_text("main")

    @property
    def failure(self):
        return self.page.inner_text("#failure")

    @property
    def hint(self):
        return self.page.inner_text("#hint")

    @property
    def answer(self):
        """The id of the answer on the screen; None on any other page."""
        field = self.page.query_selector("#decide [name=answer]")
        return field and int(field.input_value())

    def grade(self, value):
        self.press(self.page.get_attribute(f"button.grade[value='{value:g}']", "data-key"))
        assert self.failure == ""

    def check_accessible(self):
        found = Axe().run(self.page, options=WCAG_AA)
        assert found.violations_count == 0, f"{self.page.url}\n{found.generate_report()}"
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.page.url
