"""A report of 2,000 made-up runs in headless Chromium: its size, and the time to load it, search it and open a run.

Run from the repository: python -m tests.benchmarks.large_report
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.benchmarks.workloads import load
from tests.support.browser import chromium
from tests.support.made_up import refund, report_of

_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def runs():
    for number in range(2000):
        run = refund(number % 50 + 1, "calm", fails=number % 17 == 0)
        yield run.model_copy(update={"scenario_slug": f"refund_{number // 50}"})


def visit(browser, url):
    page = browser.new_page()
    steps = (
        (lambda: page.goto(url), ".cell"),
        (lambda: page.get_by_label("Search").fill("did not find"), ".status a"),
        (lambda: page.locator(".cell").first.click(), ".turn"),
    )
    for act, awaited in steps:
        began = time.perf_counter()
        act()
        page.wait_for_selector(awaited)
        page.evaluate(_PAINTED)
        yield time.perf_counter() - began
    page.close()


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        url = report_of(Path(folder), list(runs()))
        browser = playwright.chromium.launch(executable_path=chromium())
        times = map(median, zip(*(list(visit(browser, url)) for _ in range(5)), strict=True))
        print(f"{Path(folder, 'report.html').stat().st_size / 1e6:.1f} MB in Chromium {browser.version}. {load()}.")
        print("Medians of 5: load {:.2f} s, first search {:.2f} s, opening a run {:.2f} s.".format(*times))


if __name__ == "__main__":
    main()
