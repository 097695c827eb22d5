"""The report of made-up results, which hold what the sample bank cannot show."""

import tracemalloc

import pytest
from playwright.sync_api import expect

from rasa_convsim.conversation import FlowChanged, Said, SessionChanged
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate import summarise
from rasa_convsim.reports.html import write_report
from rasa_convsim.results import Baseline, ResultsFolder, Tally
from rasa_convsim.results.coverage import Coverage
from tests.support.browser import browser, page  # noqa: F401
from tests.support.made_up import exchange, made_up_run, refund, report_of

# ruff: noqa: F811


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    runs = [
        refund(1, "calm", fails=False, rasa_inspector_url="http://127.0.0.1:9/inspect?sender=c1"),
        refund(1, "terse", fails=True),
        refund(2, "terse", fails=False),
        made_up_run("other", 1, "invalid", replaced=True, reason="The user spoke as the assistant."),
        made_up_run("other", 1, "error", attempt=2, reason="The provider is down."),
    ]
    baseline = Baseline(source="results/main", scenarios={"refund": Tally(passed=3), "old": Tally(passed=1)})
    return report_of(tmp_path_factory.mktemp("made_up"), runs, baseline=baseline)


def card(page, name):
    return page.get_by_role("region", name=name)


def test_the_overview_has_personas_metrics_the_baseline_reply_times_and_the_bill(url, page):
    page.goto(url)

    expect(card(page, "By persona").locator("li")).to_have_text(["terse1/29%–91%", "calm1/121%–100%"])
    expect(card(page, "Metrics").locator("li")).to_have_text("empathy✕ missed in 1 of 3 runs80/100must be ≥ 75")
    expect(card(page, "Change from the baseline")).to_contain_text("3/3 → 2/3")
    expect(card(page, "Change from the baseline")).to_contain_text("1/1 → none")
    expect(card(page, "Change from the baseline")).to_contain_text("unchanged since main")
    expect(card(page, "Reply times")).to_contain_text("median 200 ms, 95% within 2.4 s")
    expect(card(page, "Bill").locator("tr", has_text="judge").locator("td")).to_have_text(["3", "3,000", "$0.0300"])
    expect(card(page, "Findings")).to_contain_text("The provider is down.")


def test_a_persona_and_a_cause_each_filter_the_runs(url, page):
    page.goto(url)

    card(page, "By persona").get_by_role("link", name="terse").click()
    expect(page.locator(".cell")).to_have_text(["✕", "✓"])
    card(page, "Findings").get_by_role("link", name="1 run").first.click()
    expect(page.locator(".cell")).to_have_text(["✕"])


def test_a_change_from_the_baseline_opens_its_failing_run(url, page):
    page.goto(url)

    expect(card(page, "Change from the baseline").get_by_role("link")).to_have_count(2)
    card(page, "Change from the baseline").get_by_role("link").first.click()

    assert page.url == url + "#refund/terse/1"


def test_the_search_reaches_into_tool_calls(url, page):
    page.goto(url + "#?q=shipped+12345678901234567891")

    expect(page.locator(".cell")).to_have_text(["✓", "✓"])


def test_runs_that_were_never_made_and_a_stale_model_stand_out_beside_the_pass_rate(tmp_path, page):
    url = report_of(tmp_path, [made_up_run(index=index) for index in (1, 2, 3)], warnings=("The model is old.",))
    folder = ResultsFolder(tmp_path)
    (tmp_path / "case" / "run_3.json").unlink()
    write_report(folder, summarise(folder, 1, interrupted=True))

    page.goto(url)

    expect(page.locator(".figure", has_text="not made")).to_have_text("1of 3 planned runs not made")
    expect(page.locator(".headline .remark")).to_contain_text("The model is old.")


def test_counted_scores_are_averaged_over_the_runs_that_have_them(tmp_path, page):
    counts = [{"efficiency": 100, "tools": {"accuracy": 0.5, "precision": None, "recall": 1}}, {"efficiency": 50}, {}]

    page.goto(report_of(tmp_path, [made_up_run(index=n, measures=each) for n, each in enumerate(counts, 1)]))

    expect(card(page, "Metrics").locator("li b")).to_have_text(["75/100", "50/100", "100/100"])


def test_coverage_names_what_was_missed(tmp_path, page):
    url, folder = report_of(tmp_path, [made_up_run()]), ResultsFolder(tmp_path)
    coverage = (Coverage(kind="flows", reached=("pay",), missed=("refund", "block")),)
    write_report(folder, summarise(folder, 1).model_copy(update={"coverage": coverage}))
    page.goto(url)

    page.get_by_text("flows1/3").click()

    expect(card(page, "Coverage").get_by_text("Missedrefundblock")).to_be_visible()


def test_turns_show_commands_retries_and_tool_calls_with_exact_numbers(url, page):
    page.goto(url + "#refund/calm/1")

    expect(page.locator("[data-turn='1']")).to_contain_text("step 1, attempt 1 · retried")
    expect(page.locator("[data-turn='2']")).to_contain_text("start flow refund")
    expect(page.locator("[data-turn='2']")).not_to_contain_text("retried")
    page.get_by_text("find_order").click()
    expect(page.get_by_text('{"order": 12345678901234567891}')).to_be_visible()
    expect(page.get_by_text('{"status": "shipped"}')).to_be_visible()
    expect(page.get_by_role("link", name="Rasa Inspector")).to_have_attribute(
        "href", "http://127.0.0.1:9/inspect?sender=c1"
    )


def test_the_judges_evidence_jumps_to_its_turns_and_nothing_undecided_looks_passed(url, page):
    page.goto(url + "#refund/terse/1")

    expect(page.locator(".mark")).to_have_text(["FAIL", "WARN", "NOT JUDGED"])
    expect(card(page, "Checks")).to_contain_text("0 of 3 passed")
    card(page, "Checks").get_by_role("button", name="Turn 2").click()
    expect(page.locator("[data-turn='2']")).to_be_focused()
    card(page, "The judge's view").get_by_role("button", name="Turn 4").click()
    expect(page.locator("[data-turn='4']")).to_be_focused()
    expect(page.locator(".answer .bubble")).to_have_text(["طلبك في الطريق.", "عذرًا، لم أجد طلبك."])
    page.locator(".answer").get_by_role("button").click()
    expect(page.locator("[data-turn='3']")).to_be_focused()


def test_a_failing_run_is_set_beside_a_passing_one_of_its_own_variant(url, page):
    page.goto(url + "#refund/terse/1")

    page.get_by_role("link", name="Set beside a passing run").click()

    expect(page.get_by_label("The other run")).to_have_value("refund/terse/2")
    differing = page.locator(".pair", has_text="≠")
    expect(differing).to_contain_text("Turn 3≠ first difference")
    expect(differing.locator(".bot")).to_have_text(["عذرًا، لم أجد طلبك.", "تم شحن طلبك رقم 4417."])


def test_a_run_leads_to_the_attempt_that_it_replaced(url, page):
    page.goto(url + "#other/1")

    page.get_by_role("link", name="attempt 1: invalid", exact=True).click()

    expect(page.locator(".why")).to_contain_text("The user spoke as the assistant.")
    expect(page.locator(".run-header")).to_contain_text("replaced, so not counted")


def test_a_flow_stands_until_the_turn_that_rewinds_it(tmp_path, page):
    turns = (
        exchange(1, "pay", FlowChanged(flow="pay", change="started")),
        exchange(2, "block", FlowChanged(flow="pay", change="interrupted", undone=True)),
        exchange(3, "back", SessionChanged(change="rewound")),
        exchange(4, "restart", SessionChanged(change="restarted")),
    )
    page.goto(report_of(tmp_path, [made_up_run(transcript=turns)]) + "#case/1")

    for flows in ("pay: active", "pay: interrupted", "pay: active", "None is active."):
        expect(page.locator(".flows")).to_have_text(flows)
        page.keyboard.press("ArrowRight")


def test_right_to_left_text_runs_from_the_right_and_a_phone_needs_no_sideways_scrolling(url, page):
    page.set_viewport_size({"width": 340, "height": 700})

    for place in ("#", "#refund/terse/1?beside=refund/terse/2", "#refund/terse/1"):
        page.goto(url + place)
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator(".user .bubble").first).to_have_css("direction", "rtl")


def test_the_theme_follows_the_system_and_can_be_switched(url, page):
    page.emulate_media(color_scheme="dark")
    page.goto(url)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 18, 25)")

    page.get_by_role("button", name="Switch between light and dark").click()

    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 245, 249)")


def test_of_two_thousand_runs_only_the_one_that_is_opened_is_parsed(tmp_path, page):
    runs = [made_up_run(f"case_{n // 50}", n % 50 + 1, transcript=(exchange(1, f"message {n}."),)) for n in range(2000)]
    url = report_of(tmp_path, runs)
    page.add_init_script("const parse = JSON.parse; window.parsed = 0; JSON.parse = (text) => (parsed++, parse(text));")

    page.goto(url)
    expect(page.locator(".cell")).to_have_count(2000)
    page.goto(url + "#case_39/50")

    expect(page.locator(".bubble")).to_have_text("message 1999.")
    assert page.evaluate("parsed") == 2


def test_writing_holds_one_run_at_a_time(tmp_path):
    long = (exchange(1, "hi", Said(text="x" * 200_000)),)
    report_of(tmp_path, [made_up_run(index=index, transcript=long) for index in range(1, 51)])
    folder = ResultsFolder(tmp_path)
    suite = summarise(folder, 1)

    tracemalloc.start()
    try:
        write_report(folder, suite)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < folder.report.stat().st_size / 3


def test_a_write_that_fails_leaves_the_old_report_and_no_litter(tmp_path):
    report_of(tmp_path, [made_up_run()])
    folder = ResultsFolder(tmp_path)
    suite, before, files = summarise(folder, 1), folder.report.read_bytes(), set(tmp_path.iterdir())
    (tmp_path / "case" / "run_1.json").write_text("{")

    with pytest.raises(InvalidFiles):
        write_report(folder, suite)

    assert (folder.report.read_bytes(), set(tmp_path.iterdir())) == (before, files)
