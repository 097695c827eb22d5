"""A judge whose provider misbehaves, or that knows only Rasa's reply shapes."""

import json
import threading

import pytest

from tests.judge.test_generative import GROUNDED, stating
from tests.judge.test_rulings import ONE, TALK, quoting, scoring, talk
from tests.support.events import conversation
from tests.support.provider import Http, cut_off, embeddings, refusal, ruling


@pytest.mark.parametrize(("passes", "outcome"), [(True, "passed"), (False, "failed")])
def test_the_ruling_after_a_429_and_a_500_stands(judged, passes, outcome):
    assert (
        judged.outcome(TALK, refusal("slow down", 429, retry_after="0"), Http(500), ruling(passes), goals=ONE)[0]
        == outcome
    )


@pytest.mark.parametrize("reply", [refusal("slow down", 429), cut_off(json.dumps(ruling(True)))])
def test_trouble_that_lasts_is_an_error(judged, reply):
    assert judged.outcome(TALK, reply, goals=ONE)[0] == "error"


def test_a_ruling_that_comes_too_late_is_an_error(judged, provider):
    over = threading.Event()
    hasty = {"llm": provider.llm("judge", timeout=0.1, num_retries=0)}

    outcome, judgement = judged.outcome(TALK, lambda _: over.wait(60) and ruling(True), goals=ONE, evaluation=hasty)
    over.set()

    assert (outcome, judgement.checks[0].status) == ("error", "not_judged")


def test_a_fenced_ruling_is_read(judged):
    assert judged.outcome(TALK, f"Here it is:\n```json\n{json.dumps(ruling(False))}\n```", goals=ONE)[0] == "failed"


def test_criteria_in_other_scripts_keep_their_own_rulings(judged):
    criteria = ["手数料を伝える", "Помощник вежлив", "المساعد مهذب"]
    reply = ruling(True, False, True)
    reply["criteria"][0] |= quoting("無料です", turn=1)["criteria"][0]
    reply["criteria"].reverse()

    _, judgement = judged.outcome(
        talk({"user": "手数料は", "bot": "送金は無料です"}), reply, goals={"criteria": criteria}
    )

    assert {each.label: each.status for each in judgement.checks} == dict(
        zip(criteria, ["holds", "unmet", "holds"], strict=True)
    )
    assert all(criterion in judged.prompts[0] for criterion in criteria)


@pytest.mark.parametrize("first", ["Criteria:", "Metrics:"])
@pytest.mark.parametrize(
    ("passes", "tone", "outcome"), [(True, 5, "passed"), (False, 5, "failed"), (True, 2, "failed")]
)
def test_a_judge_may_answer_for_criteria_and_metrics_one_at_a_time(judged, first, passes, tone, outcome):
    shapes = {"Criteria:": ruling(passes), "Metrics:": {**scoring(tone=tone), "binary_metrics": {}, "summary": "ok"}}

    def reply(request):
        return next(shapes[heading] for heading in (first, *shapes) if heading in request["messages"][-1]["content"])

    assert judged.outcome(TALK, reply, goals={**ONE, "thresholds": {"tone": 4}})[0] == outcome
    assert len(judged.prompts) == 2


@pytest.mark.parametrize("half", [ruling(True), scoring(tone=5)])
def test_half_an_answer_is_never_a_pass(judged, half):
    assert judged.outcome(TALK, half, goals={**ONE, "thresholds": {"tone": 4}})[0] == "error"


def test_rasas_shape_for_statements_speaks_of_one_answer_only(judged):
    def reply(request):
        return stating(1) if "Hello!" in request["messages"][-1]["content"] else stating(0)

    outcome, judgement = judged.outcome(TALK, reply, goals=GROUNDED, strict=True)

    assert (outcome, judgement.checks[0].turn) == ("failed", 2)


def test_rasas_shape_for_questions_is_read(judged, provider):
    provider.answer("vectors", embeddings(lambda _: [1.0, 0.0]))
    goals = {"assertions": [{"generative_response_is_relevant": {"threshold": 0.9}}]}
    judge = {"embeddings": {"llm": provider.llm("vectors")}}

    assert judged.outcome(TALK, {"question_variations": ["cost?"]}, goals=goals, judge=judge)[0] == "passed"


def said(text, source, **metadata):
    return {"event": "bot", "text": text, "metadata": {"utter_source": source, **metadata}}


SOURCES = conversation(
    "U",
    said("Plain", "TemplatedNaturalLanguageGenerator", utter_action="utter_plain"),
    said("Found", "EnterpriseSearchPolicy", search_results=[{"text": "Page one"}, "Page two"]),
    said("Reworded", "ContextualResponseRephraser", utter_action="utter_fee", domain_ground_truth="As written"),
    said("Own", "action_answer"),
)


@pytest.mark.parametrize(
    ("keys", "answer", "truth"),
    [
        ({}, "Found Reworded", "Page one Page two As written"),
        ({"utter_source": "EnterpriseSearchPolicy"}, "Found", "Page one Page two"),
        ({"utter_name": "utter_fee"}, "Reworded", "As written"),
        ({"utter_name": "utter_fee", "ground_truth": "Given"}, "Reworded", "Given"),
        ({"utter_source": "action_answer", "ground_truth": "Given"}, "Own", "Given"),
    ],
)
def test_an_answer_is_chosen_by_source_or_name_and_held_against_its_own_truth(judged, keys, answer, truth):
    goals = {"assertions": [{"generative_response_is_grounded": {"threshold": 1, **keys}}]}

    assert judged.outcome(SOURCES, stating(1), goals=goals)[0] == "passed"
    assert f"1. Answer: {answer}\n1. Truth: {truth}\n" in judged.prompts[0]


def test_a_source_and_a_name_must_fit_the_same_message(judged):
    keys = {"threshold": 0, "utter_source": "EnterpriseSearchPolicy", "utter_name": "utter_fee"}

    assert (
        judged.outcome(SOURCES, stating(1), goals={"assertions": [{"generative_response_is_grounded": keys}]})[0]
        == "failed"
    )
