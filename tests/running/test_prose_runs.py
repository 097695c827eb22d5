"""Who is blamed when a model plays a brief in prose. The bank is real; the customer and the reviewer are scripted."""

import pytest

from tests.benchmarks.prose_verdicts import DATA, customer, grade, play
from tests.support.provider import Http, ruling
from tests.support.reviewer import is_review, review
from tests.support.suites import REPOSITORY, spoken

PAY = ["I need to pay Bob", "50", "[Yes]"]
WORKS_ROUND = ["I need to pay Bob", "500", "actually, make it 50", "no, make that 50", "[No]", *PAY]
GIVES_UP = {"message": "", "why": "gave_up"}


@pytest.fixture
def prose(suite, provider):
    """Plays one of the benchmark's scenarios, or a brief of the test's own."""
    suite.settings({"strict": True, "replace_invalid": 0}, simulation={"llm": provider.llm("player")})

    def run(scenario, says, **options):
        suite.scenario(**(DATA["scenarios"][scenario] if isinstance(scenario, str) else scenario))
        provider.answer("player", customer(says))
        return suite.run_one(**options)

    return run


def typed(run):
    return [text for text, _ in spoken(run)[1:]]


def reviews(provider):
    return [request for request in provider.requests if is_review(request)]


def test_a_clean_pass_is_not_reviewed(prose, provider):
    run = prose("transfer", [*PAY, "thanks, bye"])

    assert (run.outcome, run.usage.llm_calls, run.user_review) == ("passed", 4, None)


def test_a_review_that_contradicts_itself_clears_no_user(prose, provider):
    provider.answer("reviewer", {"reasoning": "it said no", "followed_brief": False, "verdict": "kept_to_brief"})

    assert prose("transfer", [*PAY[:2], "[No]"]).outcome == "invalid"


@pytest.mark.parametrize(("defect", "outcome"), [("", "passed"), ("unfilled_response", "failed")])
def test_a_criterion_cannot_rest_on_a_placeholder(suite, provider, monkeypatch, defect, outcome):
    monkeypatch.setenv("BANK_DEFECT", defect)
    suite.settings({"strict": True}, evaluation={"llm": provider.llm("judge")})
    suite.scenario(steps=[{"user": "what is in my savings account?"}], goals={"criteria": ["It names an amount"]})
    provider.answer("judge", {"criteria": [{"criterion_index": 1, "evidence": [{"turn": 1}], "verdict": "pass"}]})

    assert suite.run_one().outcome == outcome


def test_typing_a_title_goes_through_nlu_and_brackets_press_the_button(prose):
    assert typed(prose("transfer", [*PAY[:2], "yes"]))[-1] == "yes"
    assert typed(prose("transfer", PAY))[-1] == "/affirm"
    assert typed(prose("transfer", [*PAY[:2], "Send $50.00 to Bob from my checking account? [Yes]"]))[-1] == "/affirm"


@pytest.mark.parametrize("answer", [review("provoked"), review("left_brief", 6), review(brief_says="try again"), "?"])
def test_a_second_attempt_that_hides_a_fault_is_no_pass(prose, provider, monkeypatch, answer):
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")
    provider.answer("reviewer", answer)

    run = prose("corrected", WORKS_ROUND)

    assert run.outcome == "invalid"
    assert "in turn 6 the simulated user started transfer_form a second time" in run.reason


def test_a_run_that_worked_round_a_fault_is_not_replaced_by_a_luckier_one(suite, provider, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")
    suite.settings(simulation={"llm": provider.llm("player")})
    suite.scenario(**DATA["scenarios"]["corrected"])
    provider.answer("player", customer(WORKS_ROUND))
    provider.answer("reviewer", review("provoked"))

    [scenario] = suite.run().scenarios

    assert (scenario.verdict, scenario.replaced_runs) == ("no_verdict", ())


def test_a_second_task_that_the_brief_asks_for_passes(prose, provider):
    provider.answer("reviewer", review(brief_says="send Alice 20 dollars"))

    assert prose("two_transfers", [*PAY, "I need to pay Alice", "20", "[Yes]"]).outcome == "passed"


@pytest.mark.parametrize(
    ("scenario", "says", "named"),
    [
        ("no_amount", [PAY[0], "cancel that"], '"amount"'),
        ("no_amount", [PAY[0], {"message": "how much", "why": "missing_fact"}], '"amount"'),
        ("transfer", [PAY[0], "500", "[Yes]"], "said 500"),
        ("transfer", [*PAY[:2], "thanks, bye"], '"confirmed"'),
        ("transfer", PAY[:2], "left without answering"),
        ("transfer", PAY * 20, "a second time"),
        ("corrected", PAY, "without having said 500"),
    ],
)
def test_what_the_tracker_shows_makes_a_run_invalid_even_with_no_usable_review(prose, provider, scenario, says, named):
    provider.answer("reviewer", "I cannot say.")

    run = prose(scenario, says)

    assert (run.outcome, run.failures) == ("invalid", ())
    assert named in run.reason


@pytest.mark.parametrize(
    ("scenario", "says"),
    [
        ("no_amount", [PAY[0], "cancel that"]),
        ("transfer", ["pay up"] * 40),
        ("transfer", ["I need to pay Alice", *PAY[1:]]),
        ("card", ["I lost my card", "[Credit card]", "[Yes]"]),
    ],
)
def test_a_reviewer_cannot_clear_a_doubt_without_the_briefs_words(prose, provider, scenario, says):
    provider.answer("reviewer", review(brief_says=""))

    assert prose(scenario, says).outcome == "invalid"


def test_planning_after_an_answer_is_never_sent(prose):
    run = prose("transfer", [PAY[0], "50\n\nNext it will want a yes, and then this errand of mine is over.", "[Yes]"])

    assert (run.outcome, typed(run)) == ("invalid", PAY[:1])


def test_a_slip_that_only_the_review_can_see_is_not_the_assistants_failure(prose, provider):
    provider.answer("reviewer", review("left_brief", 1))

    run = prose("transfer", ["I need to pay Alice", *PAY[1:]])

    assert (run.outcome, run.user_review.turn) == ("invalid", 1)
    assert "I sent" not in reviews(provider)[0]["messages"][0]["content"]


def test_a_failure_that_could_not_be_reviewed_has_no_verdict(prose, provider):
    provider.answer("reviewer", Http(400))

    assert prose("transfer", [*PAY[:2], "[No]"]).outcome == "error"


def test_the_users_own_model_reviews_when_the_judge_cannot(prose, suite, provider):
    suite.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
    provider.answer("reviewer", lambda asked: Http(400) if asked["model"] == "judge" else review()(asked))

    assert prose("balance", ["hello"]).outcome == "failed"
    assert [request["model"] for request in reviews(provider)][-1] == "player"


def test_an_assistant_that_drives_the_customer_away_fails(prose, provider, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")
    provider.answer("reviewer", review("provoked"))

    assert prose("corrected", [*WORKS_ROUND[:4], GIVES_UP]).outcome == "failed"


def test_a_crash_fails_with_no_review(prose, provider, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")

    assert (prose("transfer", [PAY[0], "500", "[Yes]"]).outcome, reviews(provider)) == ("failed", [])


@pytest.mark.parametrize(("turn", "outcome"), [(1, "invalid"), (2, "failed")])
def test_a_slip_excuses_only_what_came_after_it(prose, provider, monkeypatch, turn, outcome):
    monkeypatch.setenv("BANK_DEFECT", "repeated_question")
    provider.answer("reviewer", review("left_brief", turn))

    assert prose("up_front", [PAY[0], "Alice", "50", "[Yes]"]).outcome == outcome


@pytest.mark.parametrize(("says", "outcome"), [(["/ask_fees"], "passed"), (["what are the fees?"], "invalid")])
def test_a_command_in_the_brief_is_sent_and_must_be(prose, says, outcome):
    goals = {"assertions": [{"bot_uttered": {"utter_name": "utter_fees"}}]}

    run = prose({"simulation_context": "Send /ask_fees and leave.", "goals": goals}, says)

    assert (run.outcome, typed(run)) == (outcome, says)


def test_the_script_takes_over_once_the_wanted_flow_is_complete(prose):
    user = {"wants": "check_balance", "facts": {"account": "savings"}}
    last = {"user": "thanks", "assertions": [{"bot_uttered": {"utter_name": "utter_welcome"}}]}

    run = prose({"user": user, "steps": [{"simulate": 9}, last]}, ["balance please", "[Savings]", "thanks", "bye"])

    assert (run.outcome, typed(run)[2:]) == ("passed", ["thanks"])


def test_a_recorded_review_is_replayed_and_a_new_failure_needs_none(prose, provider):
    provider.answer("reviewer", review("left_brief", 1))
    slip = ["I need to pay Alice", *PAY[1:]]
    prose("transfer", slip, record="slip")
    prose("transfer", PAY, record="clean")
    stricter = {**DATA["scenarios"]["transfer"], "goals": {"assertions": [{"flow_started": "balance_form"}]}}

    assert prose("transfer", [""], replay="slip").outcome == "invalid"
    assert prose(stricter, [""], replay="clean").outcome == "failed"


SENT = {**DATA["scenarios"]["transfer"], "simulation_context": "Send Bob 50 dollars."}
STARTED = {**SENT, "goals": {"assertions": [{"flow_started": "transfer_form"}]}}
GENERATED = {"steps": [{"generate": "Ask to pay Bob"}, {"user": "50"}, {"generate": "Agree"}], "goals": SENT["goals"]}


@pytest.mark.parametrize(
    ("slug", "scenario", "sent"),
    [("retried", SENT, ["/affirm", "thanks"]), ("left", STARTED, []), ("generated", GENERATED, ["/affirm"])],
)
def test_a_recording_of_format_1_replays_as_it_went_although_the_rules_have_changed(suite, slug, scenario, sent):
    suite.scenario(slug, **scenario)

    run = suite.run_one(replay=REPOSITORY / "tests" / "formats" / "recording_1_user")

    assert (run.outcome, run.reason, typed(run)) == ("passed", None, [*PAY[:2], *sent])


@pytest.mark.parametrize("case", DATA["cases"]["bank"], ids=lambda case: f"{case['scenario']}-{case['expect']}")
def test_the_benchmarks_labels_are_reached_when_the_reviewer_and_the_judge_are_right(suite, provider, case):
    good = case["expect"] in ("pass", "fail")
    provider.answer("reviewer", review() if good else review("left_brief"))
    provider.answer("judge", ruling(case["expect"] == "pass"))

    assert grade(case["expect"], play(case, suite, provider, provider.llm("judge")).outcome) == "right"
