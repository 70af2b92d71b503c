"""The fixtures that all tests share, and the rule that CI skips none."""

import os
import random
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from playwright.sync_api import sync_playwright

from rotstift.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    return _no_skip_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    return _no_skip_in_ci(report)


def _no_skip_in_ci(report):
    """Turn a skip into a failure in CI, which installs the browser and every extra."""
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report


def pytest_itemcollected(item):
    if {"chromium", "firefox"} & set(item.fixturenames):
        item.add_marker("browser")


@pytest.fixture
def cli():
    """Run the command line in this process. An exception that a user would see as a traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's projects and their list of recent ones."""
    monkeypatch.setenv("ROTSTIFT_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("ROTSTIFT_INSTALLER", raising=False)  # under run.py, a test would really install an extra


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        found = map(shutil.which, (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"))
        path = next(filter(None, found), playwright.chromium.executable_path)
        if not Path(path).exists():
            pytest.skip("No Chromium: install it, run `playwright install chromium`, or name it in CHROMIUM")
        options = ["--disable-background-networking", "--use-fake-device-for-media-stream"]
        yield playwright.chromium.launch(executable_path=path, args=options)


@pytest.fixture(autouse=True)
def foreseeable_samples(monkeypatch):
    """Seed the blind samples, which the product draws unseeded, so that no test differs from run to run."""
    monkeypatch.setattr(random, "SystemRandom", lambda: random.Random(0))
