"""The report of real runs on the sample bank, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser, page  # noqa: F401
from tests.support.suites import Suite

# ruff: noqa: F811

CURRENT_TURN = ".turn[aria-current=step]"


@pytest.fixture(scope="module")
def results(bank, tmp_path_factory):
    root = tmp_path_factory.mktemp("report é").resolve()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        suite = Suite(root, bank)
        suite.samples("transfer_corrected")
        suite.scenario("süß 100% #1", tags=["greeting"], steps=[{"user": "hello there"}])
        made = {}
        for defect in ("ignored_correction", "crashing_action"):
            patch.setenv("BANK_DEFECT", defect)
            made[defect] = suite.run(runs=2)
        return made


@pytest.fixture(scope="module")
def result(results):
    return results["ignored_correction"]


def transfer(result):
    return next(scenario for scenario in result.scenarios if scenario.slug == "transfer_corrected")


def test_every_runs_link_opens_that_run(result, page):
    for scenario in result.scenarios:
        for run in scenario.runs:
            page.goto(run.inspector_url)

            expect(page.locator("h1")).to_have_text(scenario.name)
            expect(page.locator(".run-header")).to_contain_text(f"{scenario.slug} · run {run.index}")


def test_a_link_to_no_run_says_so(result, page):
    page.goto(result.report_url + "#gone/%E0%A4%A")

    expect(page.locator("h1")).to_have_text("No such run")


def test_the_overview_puts_failures_first_and_leads_from_a_cause_to_its_run(result, page):
    page.goto(result.report_url)

    expect(page.locator("h1")).to_have_text("The assistant failed the gate")
    expect(page.locator(".scenario .badge")).to_have_text(["✕FAIL", "✓PASS"])
    expect(page.locator(".scenario .rate")).to_have_text(["0/20%–66%", "2/234%–100%"])
    page.get_by_role("link", name="slot_was_set(amount=50)").click()
    expect(page.locator(".why")).to_contain_text("only ever 500")
    assert page.url == transfer(result).runs[0].inspector_url


def test_search_and_filters_narrow_the_runs_and_outlast_a_visit_to_one(result, page):
    page.goto(result.report_url)
    names = page.locator(".scenario .name")

    page.keyboard.press("/")
    page.keyboard.type("HELLO there")
    expect(names).to_have_text(["süß 100% #1"])
    page.get_by_role("button", name="failed").click()
    expect(page.get_by_role("status")).to_contain_text("Nothing matches")
    page.get_by_label("Search").fill("")
    expect(names).to_have_text([transfer(result).name])

    page.get_by_role("link", name="run 2: failed").click()
    page.get_by_role("link", name="All scenarios").click()
    expect(names).to_have_text([transfer(result).name])
    page.get_by_role("link", name="Clear the filters").click()
    expect(names).to_have_count(2)
    page.get_by_label("All tags").select_option("greeting")
    page.reload()
    expect(names).to_have_text(["süß 100% #1"])


def test_a_failed_check_jumps_to_its_turn(result, page):
    run = transfer(result).runs[0]
    page.goto(run.inspector_url + "?turn=1")
    expect(page.locator(CURRENT_TURN)).to_contain_text("I need to pay Bob")

    page.locator(".check", has_text="slot_was_set(amount=50)").first.get_by_role("button").click()

    turn = page.locator(CURRENT_TURN)
    expect(turn).to_have_attribute("data-turn", str(run.failures[0].turn))
    expect(turn).to_be_focused()
    expect(turn.locator(".user")).to_be_in_viewport()
    expect(turn.locator(".facts")).to_contain_text('validation refused "50"')
    expect(turn.locator(".choice")).to_have_text(["Yes", "No"])
    assert page.url.endswith(f"?turn={run.failures[0].turn}")


def test_stepping_shows_slots_and_flows_as_they_then_stood(result, page):
    page.goto(transfer(result).runs[0].inspector_url + "?turn=1")
    slots, flows = page.locator(".slots"), page.locator(".flows")
    expect(slots).to_contain_text('recipient"Bob" changed')
    expect(slots).not_to_contain_text("amount")
    expect(flows).to_have_text("transfer_form: active")

    page.keyboard.press("ArrowRight")
    expect(slots).to_contain_text("amount500.0 changed")
    expect(slots).not_to_contain_text('"Bob" changed')

    for _ in range(9):
        page.keyboard.press("j")
    expect(flows).to_have_text("None is active.")
    page.get_by_label("Previous turn").click()
    expect(flows).to_have_text("transfer_form: active")


def test_the_keyboard_alone_gets_from_the_grid_through_the_runs_and_back(result, page):
    page.goto(result.report_url)

    page.get_by_role("link", name=transfer(result).name).focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".run-header")).to_contain_text("run 2")
    page.keyboard.press("p")
    expect(page.locator(".run-header")).to_contain_text("run 1")
    page.keyboard.press("Escape")
    expect(page.locator("h1")).to_have_text("The assistant failed the gate")


def test_a_crash_shows_its_traceback_at_its_turn(results, page):
    page.goto(transfer(results["crashing_action"]).runs[0].inspector_url)

    crash = page.locator(f"{CURRENT_TURN} .crash")
    expect(crash).to_contain_text("action_transfer crashed: KeyError")
    expect(crash.locator("pre")).to_contain_text("transfers.py")


def test_the_report_does_not_name_the_folder_it_was_made_in(result, page):
    page.goto(result.report_url)

    assert "report é" not in page.content()
    assert "file:" not in page.content()
