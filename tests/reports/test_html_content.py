"""The report of made-up results, which hold what the sample bank cannot show."""

import shutil
import tracemalloc

import pytest
from playwright.sync_api import expect

from rasa_convsim.api.reporting import report
from rasa_convsim.conversation import Button, FlowChanged, Said, SessionChanged, SlotSet, Turn
from rasa_convsim.conversation.trackers import translate
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate import summarise
from rasa_convsim.reports.html import write_report
from rasa_convsim.results import Baseline, BriefRun, Finding, ResultsFolder, RunId, ScenarioNotes, Shard, Tally, Twin
from rasa_convsim.results.coverage import Coverage
from rasa_convsim.running.saved import read_saved
from tests.support.browser import browser, page  # noqa: F401
from tests.support.made_up import crashed, exchange, made_up_run, refund, report_of
from tests.support.suites import REPOSITORY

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
    page.get_by_text("find_order", exact=True).click()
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
    expect(differing).to_contain_text("Turn 3≠ tool find_order")
    expect(differing.locator(".bot")).to_have_text(["تم شحن طلبك رقم 4417.", "عذرًا، لم أجد طلبك."])


def test_another_response_parts_two_runs_whose_users_say_other_words(tmp_path, page):
    def run(index, outcome, text, response):
        turns = (Turn(number=0), exchange(1, text, Said(text=f"Our {response}.", response=f"utter_{response}")))
        return made_up_run(index=index, outcome=outcome, transcript=turns)

    runs = [run(1, "passed", "When are you open?", "hours"), run(2, "failed", "Opening times?", "fees")]
    url = report_of(tmp_path, [*runs, run(3, "failed", "Are you open?", "address")])

    for place, sides in (("2?beside=case/1", ["hours", "fees"]), ("1?beside=case/3", ["address", "hours"])):
        page.goto(f"{url}#case/{place}")
        expect(page.locator(".finding")).to_have_text("They part in Turn 1")
        expect(page.locator(".difference > *")).to_contain_text(sides)
    page.goto(f"{url}#case/2?beside=case/3")
    expect(page.locator(".finding")).to_have_text("These two were not compared.")


def test_a_baseline_whose_user_said_other_things_is_set_beside_its_replay(tmp_path, page):
    def run(text, hours):
        return made_up_run(transcript=(Turn(number=0), exchange(1, text, Said(text=hours, response="utter_hours"))))

    before = run("When are you open?", "8:00 to 18:00")
    ResultsFolder(tmp_path).save_twin(Twin(before=before, replays=(run("When are you open?", "9:00 to 11:00"),)))
    page.goto(report_of(tmp_path, [run("Opening times?", "9:00 to 11:00")], baseline=baseline_of(before)))

    page.get_by_role("link", name="utter_hours says something else").click()

    expect(page.locator(".user .bubble")).to_have_text(["When are you open?"] * 2)
    expect(page.locator(".bot .bubble")).to_have_text(["8:00 to 18:00", "9:00 to 11:00"])
    page.get_by_label("The other run").select_option("baseline")
    expect(page.locator(".finding")).to_contain_text("No difference before turn 1. There one of them ends, or")


def baseline_of(*runs):
    passed = sum(run.outcome == "passed" for run in runs)
    tally = Tally(passed=passed, failed=len(runs) - passed, runs=tuple(map(BriefRun.of, runs)))
    return Baseline(source="main", seed=0, scenarios={"case": tally})


def test_a_regressed_row_opens_the_new_failure_and_not_the_old_one(tmp_path, page):
    old, new = Finding(check="old", turn=1, message="as ever"), Finding(check="new", turn=2, message="since today")
    turns = (Turn(number=0), exchange(1, "one"), exchange(2, "two"))

    def run(index, *failures):
        return made_up_run(index=index, outcome="failed" if failures else "passed", failures=failures, transcript=turns)

    baseline, notes = baseline_of(run(1, old), run(2)), {"case": ScenarioNotes(deterministic=True)}
    page.goto(report_of(tmp_path, [run(1, old), run(2, old, new)], baseline=baseline, scenarios=notes))

    expect(page.locator(".cause")).to_have_text(["✕newsince todayin case1 run", "✕oldas everin case1 run"])
    page.locator(".change", has_text="regressed").get_by_role("link").click()

    assert page.url.endswith("#case/2")
    expect(page.locator(".why")).to_contain_text("newnew since the baselinesince today")
    expect(page.locator(".turn[aria-current=step]")).to_have_attribute("data-turn", "2")


def test_a_crash_stands_among_the_checks_with_its_place(tmp_path, page):
    page.goto(report_of(tmp_path, [crashed()]) + "#case/1")

    expect(card(page, "Checks")).to_contain_text("1 of 2 passed")
    expect(page.locator(".check").first).to_contain_text("action_crashed(action_pay)")
    expect(page.locator(".check").first.get_by_text("actions/bank.py:41")).to_be_in_viewport()
    expect(page.locator(".why")).to_contain_text("actions/bank.py:41")


def test_a_slot_that_was_emptied_does_not_show_its_initial_value(tmp_path, page):
    turns = (exchange(1, "a"), exchange(2, "b", slots={"tier": "gold"}), exchange(3, "c", emptied=("tier",)))
    page.goto(report_of(tmp_path, [made_up_run(transcript=turns)], initial_values={"tier": "basic"}) + "#case/1")

    for shown in ('tier"basic" initial value', 'tier"gold" changed', "tiernull changed"):
        expect(page.locator(".slots")).to_have_text(shown)
        page.keyboard.press("j")


def test_the_chat_shows_what_the_customer_saw(tmp_path, page):
    image, hebrew = "http://127.0.0.1:9/a.png", "שלום \u2068Bob\u2069!"
    cards = [{"title": name, "buttons": [{"title": "Select", "payload": f"/{name}"}]} for name in ("red", "blue")]
    replies = (
        Said(text=hebrew + "\x1b", buttons=(Button(title="Terms", url="http://127.0.0.1:9/terms"),)),
        Said(media={"image": image, "attachment": image}),
        Said(media={"elements": cards}),
        Said(text="green", buttons=(Button(title="Select", payload="/green"),)),
    )
    turns = (exchange(1, "hi", *replies), exchange(2, "/blue", user={"button": "Select"}))
    url = report_of(tmp_path, [made_up_run(transcript=turns)])

    page.goto(url + "#case/1")

    assert page.locator(".bot .bubble").first.text_content() == hebrew + "\\x1b"
    expect(page.locator(".link")).to_have_text("Termsopens http://127.0.0.1:9/terms")
    expect(page.locator(".media p")).to_have_text([image, "red", "blue"])
    expect(page.locator(".pressed")).to_have_count(1)
    expect(page.locator(".media:has(.pressed) p")).to_have_text("blue")
    page.goto(url + "#?q=Bob!")
    expect(page.locator(".cell")).to_have_count(1)


def test_a_very_long_message_is_shortened_wherever_it_stands(tmp_path, page):
    text = "start " + "word " * 3800 + "end"
    failure = Finding(check="said", turn=1, message=f"it said {text}", understood=f"{text} as greet")
    turn = exchange(1, text, SlotSet(name="note", value=text), Said(text=text), slots={"note": text})
    url = report_of(tmp_path, [made_up_run(outcome="failed", transcript=(turn,), failures=(failure,))])

    for place in ("#", "#case/1"):
        page.goto(url + place)
        expect(page.locator(".folded").first).to_be_visible()
        assert len(page.locator("main").inner_text()) < 3000
    page.locator(".user").get_by_text("18,769 more characters").click()
    assert page.locator(".user .bubble").inner_text().endswith("word end")


def test_the_filters_agree_with_the_headline(tmp_path, page):
    failure = (Finding(check="pays", message="it did not"),)
    outcomes = {"stuck": ["exhausted"], "known": ["failed"], "unsteady": ["passed", "failed"], "well": ["passed"]}
    runs = [
        made_up_run(slug, index, outcome, failures=() if outcome == "passed" else failure)
        for slug in outcomes
        for index, outcome in enumerate(outcomes[slug], 1)
    ]
    page.goto(report_of(tmp_path, runs, scenarios={"known": ScenarioNotes(known_failure="ticket 7")}))
    expect(page.locator(".verdict")).to_contain_text("1 passed, 2 failed, 1 known to fail")

    groups = {"2 failed": ["stuck", "unsteady"], "1 known to fail": ["known"], "1 flaky": ["unsteady"]}
    for group, slugs in groups.items():
        page.get_by_role("button", name=group).click()
        expect(page.locator(".scenario .name")).to_have_text(slugs)


def test_a_shard_says_that_it_is_partial(tmp_path, page):
    shard = Shard(index=1, count=3, suite=tuple(RunId(slug=slug, index=1) for slug in ("case", "b", "c")))

    page.goto(report_of(tmp_path, [made_up_run()], shard=shard))

    expect(page.locator("h1")).to_have_text("Shard 1 of 3 passed")
    expect(page.locator(".headline")).to_contain_text("Partial: this is shard 1 of 3. For the whole verdict")


def test_runs_in_error_are_not_left_out_of_the_largest_figure(tmp_path, page):
    runs = [made_up_run(f"case_{n}", outcome="error" if n > 1 else "passed", reason="down") for n in range(13)]

    page.goto(report_of(tmp_path, runs))

    expect(page.locator(".figure")).to_contain_text(["2 of 13runs passed", "11ended in an error"])
    expect(page.locator(".headline")).not_to_contain_text("%")


def test_a_mantle_tracker_is_told_in_mantles_words_with_its_tool_calls(tmp_path, page):
    call = {"tool_name": "find_bike", "arguments": {"kind": "tandem"}, "result": '{"free": 2}', "is_error": False}
    events = [
        {"event": "session_started"},
        {"event": "user", "text": "A tandem, please", "parse_data": {"intent": {"name": None}, "commands": []}},
        {"event": "flow_started", "flow_id": "rent_bike"},
        {"event": "skill_activated", "skill_id": "rent_bike"},
        {"event": "ordered_block_entered", "skill_id": "rent_bike", "block_id": "choose"},
        {"event": "memory_set", "key": "rent_bike.kind", "value": "tandem"},
        {"event": "mcp_tool_executed", **call},
        {"event": "tool_executed", "source": "local", "metadata": {"skill_id": "rent_bike"}, **call},
        {"event": "bot", "text": "Two are free."},
        {"event": "bot_turn_ended"},
    ]
    run = made_up_run(transcript=translate(events).turns, events=events)
    page.goto(report_of(tmp_path, [run]) + "#case/1?turn=1")

    shown = page.locator(".fact", has_text="find_bike")
    shown.get_by_text('kind="tandem"').click()

    assert 'Result\n{"free": 2}' in shown.inner_text()
    assert page.locator(".kind").all_inner_texts() == ["skill", "block", "memory", "tool", "reply"]


def test_a_real_mantle_tracker_is_told_so_too(samples, tmp_path, page):
    saved = read_saved(samples / "trackers" / "normal-existing-transfer-status.json").played
    run = made_up_run(transcript=saved.conversation.turns, events=saved.events)
    page.goto(report_of(tmp_path, [run]) + "#case/1?turn=1")

    call = page.locator(".fact", has_text="check_transfer_status")
    call.get_by_text('reference_or_attempt_id="NB-TRF-7731"').click()

    assert '\n  "ledger_status": "pending",\n' in call.inner_text()
    assert set(page.locator(".kind").all_inner_texts()) == {"skill", "block", "memory", "tool", "reply"}
    assert "potential_mappings" not in page.locator("main").inner_text()


def test_results_of_the_first_release_open(tmp_path, page):
    shutil.copytree(REPOSITORY / "tests/formats/baseline_1/branch", tmp_path / "old")
    page.goto(report([tmp_path / "old"]).report_url)

    page.locator(".change", has_text="regressed").get_by_role("link").first.click()

    expect(page.locator(".why")).to_contain_text("new since the baseline")
    expect(page.locator(".command").first).to_contain_text("rasa-convsim test")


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
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 245, 249)")


def test_of_two_thousand_runs_only_the_one_that_is_opened_is_parsed(tmp_path, page):
    runs = [made_up_run(f"case_{n // 50}", n % 50 + 1, transcript=(exchange(1, f"message {n}."),)) for n in range(2000)]
    url = report_of(tmp_path, runs)
    page.add_init_script("const parse = JSON.parse; window.parsed = 0; JSON.parse = (text) => (parsed++, parse(text));")

    page.goto(url)
    expect(page.locator(".cell")).to_have_count(2000)
    page.goto(url + "#case_39/50")

    expect(page.locator(".bubble")).to_have_text("message 1999.")
    assert page.evaluate("parsed") == 3  # The suite, the run, and the reader's place.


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
