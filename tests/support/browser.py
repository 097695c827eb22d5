"""A real browser, from the machine's own Chromium."""

import os
import shutil

import pytest


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="module")
def browser():
    """Playwright's synchronous API runs an event loop on this thread, so make results before asking for this."""
    from playwright.sync_api import sync_playwright

    program = chromium()
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """A page that fails its test by logging an error, opening a dialog or asking for anything but a report."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 600}), []
    page.set_default_timeout(20_000)
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page.on("request", lambda request: _is_report(request.url) or faults.append(f"request: {request.url}"))
    yield page
    page.close()
    assert faults == []


def _is_report(url):
    return url.startswith("file:") and url.partition("#")[0].endswith("/report.html")
