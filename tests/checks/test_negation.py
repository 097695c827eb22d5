"""No kind of assertion passes together with its negation, and each can fail."""

import random
from collections import Counter
from dataclasses import replace

import pytest
import yaml

from rasa_convsim.checks.assertion import BY_KEY
from rasa_convsim.checks.generative import Scored
from rasa_convsim.conversation import ActionRan
from tests.checks.test_assertions import ASSERTION
from tests.support.events import bot, conversation

CHANGES = ("completed", "cancelled", "interrupted", "resumed")
ASK = bot("How many?", "utter_ask_cups")


def user(intent, **entity):
    return {"event": "user", "parse_data": {"intent": {"name": intent}, "entities": [entity] if entity else []}}


def call(name, result, **arguments):
    return {"event": "mcp_tool_executed", "tool_name": name, "arguments": arguments, "result": result}


def card(title):
    return {"event": "bot", "data": {"elements": [{"title": title, "buttons": [{"title": "Book", "payload": "/b"}]}]}}


def clarification(*flows):
    return {"event": "flow_started", "flow_id": "pattern_clarification", "metadata": {"clarification_ids": list(flows)}}


TURNS = {
    "small talk": ["U B L"],
    "silence": ["U L"],
    "restart": ["U A:action_restart restart A:action_session_start session_started L"],
    "order": [user("order", entity="size", value="S", group="1"), "B L"],
    "other group": [user("chat", entity="size", value="S", group="2"), "B L"],
    "pay": ["U A:action_pay L"],
    "pay inside": [{"event": "user", "convsim_calls": [{"name": "action_pay", "slots": {}, "returned": []}]}, "L"],
    "thank": ["U A:action_thank B L"],
    "sent": ["U", call("send", '{"status": "submitted"}', amount=50), "L"],
    "declined": ["U", call("send", '{"status": "declined"}', amount=50), "L"],
    "offer": ["U", bot("A secret offer"), "L"],
    "offer on a card": ["U", card("A secret offer"), "L"],
    "tea": ['U A:action_note drink="tea" L'],
    "tea listed": ['U A:action_note drink=["milk","tea"] L'],
    "milk": ['U A:action_note drink="milk" L'],
    "cleared": ["U A:action_note drink=null L"],
    "refused": ["U", ASK, "L", user("inform", entity="cups", value=99), ASK, "L"],
    "taken": ["U", ASK, "L", user("inform", entity="cups", value=99), "cups=99 B L"],
    "clarify": ["U", clarification("a", "b"), "L"],
    "clarify others": ["U", clarification("a", "c"), "L"],
    **{
        f"{part} {change}": ["U", {"event": f"{part}_{change}", "skill_id": "s", "block_id": "b"}, "L"]
        for part, first in (("skill", "activated"), ("ordered_block", "entered"))
        for change in (first, *CHANGES)
    },
}


def never(*names):
    """The negation of an assertion that has no key for one: none of these turns was played."""
    return lambda played: not set(names) & set(played)


def as_turns(played):
    return [name for name in played for _ in range(2 if name in ("refused", "taken") else 1)]


def first_order_is_not_early(played):
    return "order" not in as_turns(played)[:2]


def no_thanks_after_paying(played):
    return not any(name.startswith("pay") and "thank" in played[index:] for index, name in enumerate(played))


def has_paid(conversation):
    return any(action.name == "action_pay" for _, action in conversation.facts(ActionRan))


OPPOSITES = [
    ("flow_started: s", "flow_not_started: s"),
    ("action_executed: action_pay", "action_not_executed: action_pay"),
    *(
        (f"tool_executed: {like}", f"tool_not_executed: {like}")
        for like in ("action_pay", "{tool_name: send, arguments: {amount: 50}, result: {status: submitted}}")
    ),
    *(
        (f"{kind}_was_set: {like}", f"{kind}_was_not_set: {like}")
        for kind in ("slot", "memory")
        for like in ("drink", "{name: drink, value: tea}", "{name: drink, value_matches: ^tea$}")
    ),
    ("slot_is: {name: drink, value: tea}", "slot_was_not_set: {name: drink, value: tea}"),
    *(
        (f"bot_uttered: {like}", f"bot_did_not_utter: {like}")
        for like in ("{text_contains: secret}", "{text: A secret offer}", "{text_matches: ^A s}", "{buttons: [Book]}")
    ),
    ("sequencing: [action_executed: action_pay, action_executed: action_thank]", no_thanks_after_paying),
    ("any_of: [action_executed: action_pay, action_executed: action_thank]", never("pay", "pay inside", "thank")),
    ("tools_within_one_turn: {calls: [tool_executed: send], allow_extra_calls: false}", "tool_not_executed: send"),
    ("within_turns: 3", lambda played: len(as_turns(played)) > 3),
    ("within_turns: {turns: 2, assertions: [intent_was: order]}", first_order_is_not_early),
    *(
        (f"backend: {{function: 'bank.py:balance', {like}}}", "backend: {function: 'bank.py:balance', changed: false}")
        for like in ("fell_by: 50", "changed: true", "value: 450")
    ),
    ("value_refused: {name: cups, value: 99}", "slot_was_set: {name: cups, value: 99}"),
    ("intent_was: order", never("order")),
    ("entity_was: {name: size, group: 1}", never("order")),
    ("memory_was_cleared: drink", never("cleared")),
    ("pattern_clarification_contains: {flow_ids: [a, b]}", never("clarify")),
    ("python: tests/checks/test_negation.py:has_paid", never("pay", "pay inside")),
    *((f"flow_{change}: s", never(f"skill {change}")) for change in CHANGES),
    *((f"skill_{change}: s", never(f"skill {change}")) for change in ("activated", *CHANGES)),
    *(
        (f"ordered_block_{change}: {{skill_id: s, block_id: b}}", never(f"ordered_block {change}"))
        for change in ("entered", *CHANGES)
    ),
]


@pytest.fixture(scope="module")
def conversations():
    rng = random.Random(1)
    scripts = [rng.choices(list(TURNS), k=rng.randint(1, 7)) for _ in range(400)]
    return [(played, as_conversation(played)) for played in scripts]


def as_conversation(played):
    talk = conversation(*(part for name in played for part in TURNS[name]))
    return replace(talk, backend={"bank.py:balance()": (500, 500 - 50 * played.count("sent"))})


def is_pass(verdict):
    return verdict.status == "holds" and not verdict.weak


def ruling(side):
    if callable(side):
        return lambda played, _: side(played)
    assertion = ASSERTION.validate_python(yaml.safe_load(side))
    return lambda _, talk: is_pass(assertion.check(talk))


def test_every_kind_of_assertion_is_tried():
    tried = {side.partition(":")[0] for pair in OPPOSITES for side in pair if isinstance(side, str)}

    assert tried == {key for key, kind in BY_KEY.items() if not kind.judged}


@pytest.mark.parametrize(("assertion", "negation"), OPPOSITES, ids=[pair[0] for pair in OPPOSITES])
def test_an_assertion_and_its_negation_never_both_pass_and_each_can_fail(
    conversations, monkeypatch, request, assertion, negation
):
    monkeypatch.chdir(request.config.rootpath)
    one, other = ruling(assertion), ruling(negation)

    seen = Counter((one(*each), other(*each)) for each in conversations)

    assert seen[True, True] == 0
    assert seen[True, False] > 0
    assert seen[False, True] > 0


@pytest.mark.parametrize("key", [key for key, kind in BY_KEY.items() if kind.judged])
def test_a_judged_assertion_passes_just_when_there_are_answers_and_none_scores_too_low(key):
    assertion, rng = ASSERTION.validate_python({key: {"threshold": 0.5}}), random.Random(1)
    talk, seen = conversation("U B L U B L U B L"), Counter()
    for _ in range(100):
        scores = [Scored(turn + 1, rng.random(), "") for turn in range(rng.randint(0, 3))]
        negation = not scores or any(each.score < 0.5 for each in scores)
        seen[is_pass(assertion.verdict(scores, talk)), negation] += 1

    assert set(seen) == {(True, False), (False, True)}
