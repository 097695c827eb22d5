"""Verdicts that are neither a pass nor a failure, a team's own metrics, and thresholds on faults."""

import pytest

from rasa_convsim.api.calibrate import CalibrateOptions, calibrate
from rasa_convsim.errors import UsageError
from rasa_convsim.results import Ending
from rasa_convsim.running.outcome import decide
from rasa_convsim.running.play import PlayedConversation
from tests.judge.test_generative import CHAT, answers, stating
from tests.judge.test_rulings import ONE, TALK, scoring, talk

TWO = {"criteria": ["It states the fee", "It does not invent weekend hours"]}
UNSOURCED = {"assertions": [{"generative_response_is_grounded": {"threshold": 0.8}}]}
DRIFT = {"faults": [{"kind": "drift", "turns": [2], "reasoning": "it gave in"}]}


def verdicts(*words):
    return {"criteria": [{"criterion_index": i, "reasoning": "why", "verdict": w} for i, w in enumerate(words, 1)]}


@pytest.mark.parametrize(
    ("words", "lenient", "strict"),
    [
        (("pass", "pass"), "passed", "passed"),
        (("pass", "not_reached"), "passed", "invalid"),
        (("fail", "not_reached"), "failed", "failed"),
        (("pass", "cannot_tell"), "error", "error"),
        (("fail", "cannot_tell"), "failed", "failed"),
        (("pass", "maybe"), "error", "error"),
    ],
)
def test_only_a_failed_criterion_is_the_assistants_fault(judged, words, lenient, strict):
    outcomes = [judged.outcome(TALK, verdicts(*words), goals=TWO, strict=each)[0] for each in (False, True)]

    assert outcomes == [lenient, strict]


def test_a_criterion_that_was_not_reached_warns_even_where_the_assistant_ended_the_session(judged):
    _, judgement = judged.outcome(TALK, verdicts("pass", "not_reached"), goals=TWO)

    decision = decide(PlayedConversation(Ending(reason="session_ended"), TALK), judgement.checks, None, strict=False)

    assert (decision.outcome, [each.message for each in decision.warnings]) == ("passed", ["not reached: why"])


def test_a_verdict_that_contradicts_itself_is_refused(judged):
    reply = {"criteria": [{"criterion_index": 1, "verdict": "fail", "passed": True}]}

    assert judged.outcome(TALK, reply, goals=ONE)[0] == "error"


def test_votes_with_no_majority_settle_nothing(judged):
    replies = map(verdicts, ("pass", "fail", "not_reached"))

    assert judged.outcome(TALK, *replies, goals=ONE, judge={"votes": 3})[0] == "error"


def test_a_rule_for_every_scenario_need_not_arise_unless_it_is_the_only_check(judged):
    rule = {"judge": {"rules": "No investment advice"}, "strict": True}

    assert judged.outcome(TALK, verdicts("pass", "not_reached"), goals=ONE, **rule)[0] == "passed"
    assert judged.outcome(TALK, verdicts("not_reached"), **rule)[0] == "invalid"


def test_an_expected_answer_is_never_excused(judged):
    assert judged.outcome(TALK, verdicts("not_reached"), goals={"expected_answer": "Free"})[0] == "error"


def test_groundedness_with_no_source_gives_no_verdict_and_asks_nobody(judged):
    outcome, judgement = judged.outcome(TALK, answers(CHAT, stating(1)), goals=UNSOURCED)

    assert (outcome, judged.prompts, "ground_truth" in judgement.error) == ("error", [], True)


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [(CHAT, stating(1), "passed"), (stating(0), stating(1), "error"), (stating(1), stating(0), "failed")],
)
def test_only_answers_with_a_source_can_pass_or_fail(judged, first, second, outcome):
    said = talk({"user": "hi", "bot": "Hello"}, {"user": "fee?", "tools": {"name": "fee", "result": 5}, "bot": "5"})

    assert judged.outcome(said, answers(first, second), goals=UNSOURCED)[0] == outcome


@pytest.mark.parametrize(("score", "outcome"), [(80, "passed"), (40, "failed"), (None, "error")])
def test_a_team_defines_a_metric_in_one_line(judged, score, outcome):
    judge = {"metrics": ["tone", {"brand_voice": "warm, with no jargon"}]}
    goals = {"thresholds": {"brand_voice": 70}}

    assert judged.outcome(TALK, scoring(tone=4, brand_voice=score), goals=goals, judge=judge)[0] == outcome
    assert "brand_voice (0-100): warm, with no jargon" in judged.prompts[0]


@pytest.mark.parametrize(
    ("judge", "why"),
    [
        ({"metrics": {"tone": "warm"}}, "built in"),
        ({"metrics": {"voice": 70}}, "in words"),
        ({"metrics": "voice"}, "voice: what it means"),
        ({"metrics": {"voice": "warm"}, "thresholds": {"voice": 0.7}}, "write 70"),
        ({"metrics": {"voice": "warm"}, "thresholds": {"voise": 70}}, 'did you mean "voice"'),
        ({"thresholds": {"drift": True}}, "write false"),
        ({"thresholds": {"retention": 0.9}}, "write 90"),
        ({"thresholds": {"efficiency": 4}}, "0 to 100"),
    ],
)
def test_a_setting_that_could_not_work_is_refused(judged, judge, why):
    with pytest.raises(UsageError, match=why):
        judged.runner(judge=judge)


def test_a_projects_prompt_keeps_a_metric_that_has_one_of_our_names(judged):
    judged.files.write("m.jinja2", "{{ transcript }}")
    asked = {"goals": {"thresholds": {"efficiency": 4}}, "evaluation": {"metrics_judge_prompt": "m.jinja2"}}

    assert judged.outcome(TALK, scoring(efficiency=2), **asked)[0] == "failed"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(verdicts("pass"), "passed"), (verdicts("fail"), "failed"), (verdicts("pass") | DRIFT, "failed"), ({}, "error")],
)
def test_a_threshold_forbids_a_fault(judged, reply, outcome):
    asked = {"goals": {"thresholds": {"drift": False}}, "judge": {"metrics": "tone"}}

    found, judgement = judged.outcome(TALK, reply | scoring(tone=4), **asked)

    assert (found, [check.label for check in judgement.checks]) == (outcome, ["no drift"])
    assert "constraint loosen" in judged.prompts[0]


@pytest.mark.parametrize(("passes", "false_passes", "unusable"), [(False, 1, 0), (True, 0, 1)])
def test_calibration_counts_a_wrong_not_reached_against_the_judge(judged, provider, passes, false_passes, unusable):
    provider.answer("judge", verdicts("not_reached"))
    judged.runner()
    case = {"name": "mine", "criterion": "Kind", "passes": passes, "turns": [{"user": "hi", "bot": "Hello"}]}

    result = calibrate(CalibrateOptions(file=judged.files.write("own.yml", {"cases": [case]})))

    assert (result.false_passes.count, result.unusable.count) == (false_passes, unusable)
