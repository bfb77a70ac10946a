"""Chromium, for the tests of pages."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PATIENCE_MILLISECONDS = 30_000


def chromium(playwrights_own):
    if found := next(filter(None, map(shutil.which, BROWSERS)), None):
        return found
    if not Path(playwrights_own).exists():
        install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(install, capture_output=True, timeout=180)
    return playwrights_own if Path(playwrights_own).exists() else None


# Playwright's own event loop runs for as long as it does, so it must not outlast a module.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        if not (path := chromium(playwright.chromium.executable_path)):
            pytest.fail(
                "The web chat's tests need Chromium. None is on PATH, and Playwright could not "
                "download its own. Install it, for example with: sudo apt-get install chromium",
                pytrace=False,
            )
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)
