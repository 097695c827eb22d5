"""The report in a real browser."""

import pytest

from tests.support.browser import browser  # noqa: F401
from tests.support.suites import Suite

MARKUP = "hello <img src=x onerror=alert(1)></script>"


@pytest.fixture(scope="module")
def result(bank, tmp_path_factory):
    root = tmp_path_factory.mktemp("report é").resolve()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("BANK_DEFECT", "ignored_correction")
        suite = Suite(root, bank)
        suite.samples("transfer_corrected")
        suite.scenario("süß markup", steps=[{"user": MARKUP}])
        return suite.run(runs=2)


def test_an_inspector_link_opens_that_run_with_its_facts_and_checks(result, browser):  # noqa: F811
    page = browser.new_page()

    page.goto(result.scenarios[1].runs[1].inspector_url)

    shown = page.inner_text("body")
    for text in ("run 2", "I need to pay Bob", "flow_started: transfer_form", "FAIL\tslot_was_set(amount=50)"):
        assert text in shown
    assert "run 1" not in shown


def test_the_overview_leads_to_a_run_whose_markup_is_shown_as_text(result, browser):  # noqa: F811
    page = browser.new_page()
    page.goto(result.report_url)

    page.get_by_role("link", name="1 passed").click()

    assert MARKUP in page.inner_text("body")
    assert page.locator("img").count() == 0
