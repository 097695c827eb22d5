"""A real browser, from the machine's own Chromium."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Playwright's synchronous API runs an event loop on this thread, so make results before asking for this."""
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
