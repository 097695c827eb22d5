"""CALM and Mantle events, in their published shapes, and the weaknesses of Rasa's own runner."""

import pytest
import yaml
from pydantic import TypeAdapter, ValidationError

from rasa_convsim.checks.expected_tools import ExpectedTool
from rasa_convsim.conversation import Crash, Message, Question, SlotSet, Translator, call_in, show_understanding
from tests.checks.test_assertions import ASSERTION, CANCEL, DONE, FILLED, OPEN, ruled
from tests.support.events import START, bot, conversation, events


def flow(change, name="track", **more):
    return {"event": f"flow_{change}", "flow_id": name, **more}


def skill(change, name="returns", **more):
    return {"event": f"{'ordered_block' if 'block_id' in more else 'skill'}_{change}", "skill_id": name, **more}


def memory(key, value):
    own = {"event": "memory_cleared"} if value is None else {"event": "memory_set", "value": value}
    return {"event": "slot", "name": key, "value": value}, {**own, "key": key}


def tool(name, is_error=False, **arguments):
    call = {"tool_name": name, "arguments": arguments, "is_error": is_error}
    return {"event": "mcp_tool_executed", **call}, {"event": "tool_executed", "source": "local", **call}


def clarify(*ids):
    return flow(
        "started", "pattern_clarification", metadata={"clarification_ids": list(ids), "names": [i.upper() for i in ids]}
    )


RESET = {"event": "slot", "name": "depot", "value": None, "metadata": {"reset": True}}
CALM = (
    "U",
    flow("started"),
    'depot="north" A:action_find',
    tool("find", id=7)[0],
    RESET,
    flow("completed", step_id="a"),
)
AGAIN = (*CALM, "L U", flow("started"), flow("interrupted"), flow("resumed"), flow("completed", step_id="b"))
CANCELLED = ("U", flow("started"), "L U A:action_cancel_flow", flow("cancelled"), flow("completed"))
REJECTED = ("U", flow("started"), 'depot="moon" A:action_run_slot_rejections depot=null B L')
MANTLE = (
    *memory("project.tier", "gold"),
    "U",
    flow("started", "returns__label"),
    skill("activated"),
    skill("entered", block_id="label"),
    *memory("returns.why", "small"),
    *tool("activate"),
    *tool("look", id=1),
    *tool("look", id=2),
    *tool("print", is_error=True),
    *memory("returns.why", None),
    flow("completed", "returns__label", step_id="end"),
    skill("completed", block_id="label", step_id="end"),
    skill("completed"),
)
UNDERSTOOD = {
    "event": "user",
    "parse_data": {"intent": {"name": "pay"}, "entities": [{"entity": "sum", "value": "50", "role": "net"}]},
}


def one_turn(*calls, extra="true", ordered="false"):
    listed = ", ".join(f"{{tool_executed: {call}}}" for call in calls)
    return f"tools_within_one_turn: {{allow_extra_calls: {extra}, ordered: {ordered}, calls: [{listed}]}}"


FIRST, SECOND = "{tool_name: look, arguments: {id: 1}}", "{tool_name: look, arguments: {id: 2}}"


@pytest.mark.parametrize(
    ("written", "script", "status"),
    [
        pytest.param("slot_was_not_set: depot", CALM, "weak", id="1-reset-at-the-end"),
        pytest.param("slot_was_set: depot", ("U", flow("started"), RESET), "weak", id="2-reset-is-not-set"),
        pytest.param("memory_was_set: project.tier", MANTLE, "weak", id="2-seed"),
        pytest.param("flow_completed: track", CANCELLED, "weak", id="3-cancelled"),
        pytest.param("bot_uttered: {text: a, utter_name: b}", ("U", bot("a"), bot("c", "b")), "weak", id="5-parts"),
        pytest.param("bot_did_not_utter: {buttons: [Go]}", ("U", bot("a", None, ["Go"])), "violated", id="6-title"),
        pytest.param("bot_uttered: {text_matches: a}", ("U", bot(), bot("a")), "holds", id="7-null-text"),
        pytest.param("tool_executed: print", MANTLE, "weak", id="8-failed-call"),
        pytest.param("tool_executed: {tool_name: find, source: mcp, skill_id: track}", CALM, "holds", id="8-calm"),
        pytest.param("flow_completed: {flow_id: track, flow_step_id: b}", AGAIN, "holds", id="10-later-event"),
        pytest.param(one_turn("look", FIRST), MANTLE, "holds", id="10-assignment"),
        pytest.param("flow_not_started: track", (*CALM, "U restart"), "violated", id="11-restart"),
        ("flow_not_started: other", CALM, "holds"),
        ("flow_cancelled: track", CANCELLED, "holds"),
        ("sequencing: [flow_interrupted: track, flow_resumed: track]", AGAIN, "holds"),
        ("flow_interrupted: track", CALM, "unmet"),
        ("slot_was_not_set: depot", REJECTED, "holds"),
        ("pattern_clarification_contains: [B, A]", ("U", clarify("c"), "U", clarify("a", "b")), "holds"),
        ("pattern_clarification_contains: {operator: all, flow_ids: [a]}", ("U", clarify("a", "b")), "unmet"),
        ("pattern_clarification_contains: {operator: any, flow_ids: [a, z]}", ("U", clarify("a", "b")), "holds"),
        ("skill_activated: {skill_id: track}", CALM, "holds"),
        ("flow_completed: returns", MANTLE, "holds"),
        ("skill_cancelled: returns", MANTLE, "unmet"),
        ("ordered_block_completed: {skill_id: returns, block_id: label, step_id: end}", MANTLE, "holds"),
        ("ordered_block_completed: {skill_id: returns, block_id: label, step_id: x}", MANTLE, "unmet"),
        (
            "sequencing: [skill_activated: returns, ordered_block_entered: {skill_id: returns, block_id: label}]",
            MANTLE,
            "holds",
        ),
        ("sequencing: [memory_was_set: returns.why, memory_was_cleared: returns.why]", MANTLE, "holds"),
        ("sequencing: [memory_was_set: returns.why, slot_was_set: returns.why]", MANTLE, "unmet"),
        ("sequencing: [tool_executed: activate, action_executed: activate]", MANTLE, "unmet"),
        ("memory_was_not_set: returns.why", MANTLE, "violated"),
        ("memory_was_cleared: project.tier", MANTLE, "unmet"),
        ("tool_executed: {tool_name: print, is_error: true}", MANTLE, "holds"),
        ("tool_executed: {tool_name: look, arguments: {id: true}}", MANTLE, "unmet"),
        ("tool_not_executed: print", MANTLE, "violated"),
        ("tool_not_executed: {tool_name: look, arguments: {id: 3}}", MANTLE, "holds"),
        ("action_not_executed: look", MANTLE, "violated"),
        (one_turn(SECOND, FIRST, ordered="true"), MANTLE, "unmet"),
        (one_turn("look", "look", "look"), MANTLE, "unmet"),
        (one_turn("look", "look", extra="false"), MANTLE, "unmet"),
        (one_turn("look", "look", "print", extra="false"), MANTLE, "weak"),
        ("tool_executed: {tool_name: pay, skill_id: F, arguments: {amount: 500}}", (FILLED + DONE,), "holds"),
        ("tool_executed: F", (FILLED + DONE,), "unmet"),
        ("sequencing: [tool_executed: pay, action_executed: pay]", (FILLED + DONE,), "unmet"),
        ("action_not_executed: pay", (OPEN + CANCEL,), "holds"),
        ("action_not_executed: utter_ask_amount", (OPEN,), "violated"),
        ("action_executed: action_listen", (OPEN,), "weak"),
        (
            "sequencing: [flow_started: F, action_executed: action_listen, action_executed: pay]",
            (FILLED + DONE,),
            "holds",
        ),
        ("slot_is: {name: amount, value: 500}", (FILLED,), "holds"),
        ("slot_is: {name: amount, value: 500}", (FILLED + DONE,), "unmet"),
        ("slot_is: {name: amount, value: null}", (FILLED + DONE,), "holds"),
        ("slot_was_set: {name: amount, min: 1, max: 500}", (FILLED,), "holds"),
        ("slot_was_set: {name: amount, max: 499}", (FILLED,), "unmet"),
        ("slot_was_not_set: {name: amount, min: 100}", (FILLED,), "violated"),
        ("slot_was_set: {name: depot, value_matches: ^s}", CALM, "unmet"),
        ("slot_was_set: x", ("U A:act x=1 undo L",), "unmet"),
        ("slot_is: {name: x, value: 1}", ("U A:one x=1 A:two x=2 undo L",), "holds"),
        ("intent_was: pay", (UNDERSTOOD,), "holds"),
        ("intent_was: greet", (UNDERSTOOD,), "unmet"),
        ("entity_was: {name: sum, value: 50, role: net}", (UNDERSTOOD,), "holds"),
        ("entity_was: {name: sum, value: 5}", (UNDERSTOOD,), "unmet"),
        ("within_turns: 3", (FILLED + DONE,), "holds"),
        ("within_turns: 2", (FILLED + DONE,), "violated"),
        ("within_turns: {turns: 3, assertions: [flow_completed: F]}", (FILLED + DONE,), "holds"),
        ("within_turns: {turns: 2, assertions: [flow_completed: F]}", (FILLED + DONE,), "violated"),
        ("bot_uttered: {text: Hell}", (OPEN,), "unmet"),
        ("bot_uttered: {text_contains: Hell}", (OPEN,), "holds"),
    ],
)
def test_one_vocabulary_rules_on_every_engine(written, script, status):
    assert ruled(written, conversation(*script))[0] == status


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("sequencing: action_pay", "takes a list"),
        ("action_not_executed: []", "at least 1"),
        pytest.param("bot_uttered: {text_matches: (}", "not a regular expression", id="7-bad-pattern"),
        ("bot_uttered: {text_matches: '(a{999}){999}'}", "repeats spelt out"),
        ("slot_is: {name: x, min: 2, max: 1}", "swap them"),
    ],
)
def test_a_check_that_cannot_work_is_refused(written, words):
    with pytest.raises(ValidationError, match=words):
        ASSERTION.validate_python(yaml.safe_load(written))


@pytest.mark.parametrize(
    ("written", "calls", "scores"),
    [
        ("tool_called: a", "a b", ("holds", 0.5, 1)),
        ("tool_called: a", "a! b", ("unmet", 0, 0)),
        ("tool_called: a", "", ("unmet", None, 0)),
        ("tool_group: [tool_called: a, tool_called: b]", "b a! a", ("holds", 2 / 3, 1)),
        ("tool_group: [tool_called: a, tool_called: b]", "a b c", ("unmet", 2 / 3, 1)),
        ("tool_group: [ordered: true, tool_called: a, tool_called: b]", "b a", ("unmet", 0.5, 0.5)),
        ("tool_group: [ordered: true, tool_called: a, tool_called: b]", "b! a b", ("unmet", 2 / 3, 1)),
    ],
)
def test_expected_tools_are_scored(written, calls, scores):
    made = [event for word in calls.split() for event in tool(word[0], word.endswith("!"))]
    score = TypeAdapter(ExpectedTool).validate_python(yaml.safe_load(written)).score(conversation("U", *made))
    assert (score.verdict.status, score.precision, score.recall) == scores


def test_a_calm_turn_has_its_commands_and_its_question():
    user = {"event": "user", "parse_data": {"commands": [{"command": "start flow", "flow": "track"}]}}
    turn = conversation(
        user, flow("started"), flow("started", "pattern_collect_information"), "B:utter_ask_depot"
    ).turns[1]
    assert (show_understanding(turn.understood), turn.question) == (
        "start flow track",
        Question(slot="depot", flow="track"),
    )


def test_a_crashed_action_is_a_failed_call():
    translator = Translator()
    translator.add_turn(None, events(START))
    turn = translator.add_turn(
        Message(text="go"), events("U A:pay L"), (Crash(action="pay", kind="raised", error="E"),)
    )
    assert call_in(turn.facts[0]).is_error


@pytest.mark.parametrize(("first", "again"), [('"500"', '"$500"'), ('"lots"', '"lots"')])
def test_a_repeated_value_that_is_tidied_was_not_refused(first, again):
    seen = conversation(OPEN, *(f"U amount={said} A:F amount=500.0 rs=ok L" for said in (first, again)))
    assert [fact.overruled for _, fact in seen.facts(SlotSet)] == [None, None]
