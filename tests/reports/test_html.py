"""The report of real runs on the sample bank, in a real browser."""

from pathlib import Path
from shlex import split
from urllib.parse import unquote, urlparse

import pytest
from playwright.sync_api import expect

from rasa_convsim.results import ResultsFolder
from tests.support.browser import browser, page  # noqa: F401
from tests.support.made_up import report_of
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
        suite.samples("balance_correction")
        steps = [{"user": "hello there"}, {"user": "/check_balance"}, {"user": "savings"}]
        suite.scenario("unchecked", steps=steps, goals={"assertions": [{"flow_started": "balance_form"}]})
        baseline = None
        for defect in ("", "silent_action", "unfilled_response"):
            patch.setenv("BANK_DEFECT", defect)
            chosen = {"scenarios": ["balance_correction", "unchecked"], "runs": 3, "user": "offline"}
            made[defect] = suite.run(**chosen, name=defect or "healthy", baseline=baseline)
            baseline = root / "eval/results/healthy"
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
    page.get_by_role("button", name="1 failed").click()
    expect(page.get_by_role("status")).to_contain_text("Nothing matches")
    page.get_by_label("Search").fill("")
    expect(names).to_have_text([transfer(result).name])

    page.get_by_role("link", name="run 2: failed").click()
    page.get_by_role("link", name="Overview").click()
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


def saved_runs(result, slug):
    folder = ResultsFolder(Path(unquote(urlparse(result.report_url).path)).parent)
    return folder.manifest(), [run for run in folder.runs(folder.manifest()) if run.scenario_slug == slug]


@pytest.mark.parametrize(("defect", "shown"), [("silent_action", "nothing"), ("unfilled_response", "holds {balance}")])
def test_a_failing_run_beside_a_passing_one_has_the_turn_marked_where_they_part(results, tmp_path, page, defect, shown):
    manifest, [passing, *_] = saved_runs(results[""], "balance_correction")
    _, runs = saved_runs(results[defect], "balance_correction")
    failing = next(run for run in runs[1:] if run.transcript[1].user != passing.transcript[1].user)
    page.goto(report_of(tmp_path, [passing, failing], sources=manifest.sources) + f"#{failing.anchor}")

    page.get_by_role("link", name="Set beside a passing run").click()

    parting = page.locator(".pair[data-turn='2'] .parting")
    expect(page.locator(".parting").first).to_contain_text("reply utter_balance, from action_tell_balance")
    expect(parting.locator(".difference > *")).to_contain_text(["holds $1,840.25", shown])
    expect(parting).to_be_in_viewport()
    page.locator(".finding").get_by_role("link", name="Turn 2").click()
    assert page.url.endswith("&turn=2")


def test_healthy_runs_do_not_part_over_the_variations_of_a_response(results, page):
    _, runs = saved_runs(results[""], "unchecked")
    assert len({run.transcript[1].replies[0].text for run in runs}) > 1

    for run in runs:
        page.goto(f"{results[''].report_url}#{run.anchor}")
        page.get_by_role("link", name="Set beside another run").click()

        expect(page.locator(".finding")).to_have_text("The assistant does the same in every turn.")


def test_the_link_to_a_silent_action_opens_the_silent_turn_and_not_the_nearest_miss(results, page):
    run = results["silent_action"].scenarios[0].runs[0]
    assert run.failures[0].turn == 1

    page.goto(run.inspector_url)

    expect(page.locator(CURRENT_TURN)).to_have_attribute("data-turn", "2")
    expect(page.locator(CURRENT_TURN).get_by_text("The assistant said nothing.")).to_be_in_viewport()
    expect(page.locator("[data-turn='1'] .remark")).to_have_count(0)


def test_the_behaviour_diff_names_the_action_and_leads_to_the_baselines_conversation(results, page):
    page.goto(results["unfilled_response"].report_url)

    [entry] = page.locator(".behaviour").all()
    for text in ("6 conversations, 3 newly failing", "actions/balances.py:", "not changed since the baseline"):
        expect(entry).to_contain_text(text)
    expect(entry.locator(".difference > *")).to_contain_text(["account holds $", "holds {balance}"])
    entry.get_by_text("3 more").click()
    entry.get_by_role("link", name="unchecked/1, turn 3").click()
    halves = page.locator(".pair:has(.parting) .half")
    expect(halves).to_contain_text(["holds $12,300.00", "holds {balance}"])
    expect(halves.locator(".whose")).to_have_text(["The baseline", "run 1"])


def test_a_runs_page_offers_the_baseline_and_the_commands_to_rerun_and_pin_it(results, page):
    page.goto(results["silent_action"].scenarios[0].runs[1].inspector_url)

    rerun, pin = map(split, page.locator(".command").all_inner_texts())
    assert rerun == ["rasa-convsim", "test", "balance_correction", "--runs", "2", "--user", "offline"]
    assert pin[1:4] == ["pin", "eval/results/silent_action/balance_correction/run_2.json", "--out"]
    page.get_by_role("link", name="Set beside the baseline").click()
    expect(page.locator(".finding")).to_have_text("They part in Turn 2")


def test_a_slot_shows_its_initial_value(result, page):
    page.goto(result.scenarios[0].runs[0].inspector_url + "?turn=1")

    expect(page.locator(".slots tr", has_text="authenticated")).to_have_text("authenticatedtrue initial value")


def test_the_search_finds_a_response_that_an_action_sent(results, page):
    page.goto(results[""].report_url + "#?q=utter_balance")
    expect(page.get_by_role("status")).to_contain_text("6 runs in 2 scenarios")

    page.goto(results["silent_action"].report_url + "#?q=action_tell_balance+utter_balance")
    expect(page.get_by_role("status")).to_contain_text("Nothing matches")


def test_the_report_does_not_name_the_folder_it_was_made_in(result, page):
    page.goto(result.report_url)

    assert "report é" not in page.content()
    assert "file:" not in page.content()
