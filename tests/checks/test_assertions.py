import pytest
import yaml
from pydantic import TypeAdapter

from rasa_convsim.checks import AnyAssertion
from tests.support.events import START, bot, conversation

ASSERTION = TypeAdapter(AnyAssertion)
OPEN = "U A:F loop:F rs=amount B:utter_ask_amount L "
FILLED = OPEN + 'U amount="500" A:F amount=500.0 rs=ok B L '
DONE = "U ok=true A:F ok=true rs=null loop:null A:pay amount=null L "
CANCEL = "U rej:F A:action_deactivate_loop loop:null rs=null L "
REJECTED = OPEN + 'U amount="9000" A:F amount=null rs=amount L '
TWICE = "sequencing: [slot_was_set: amount, slot_was_set: amount]"


def ruled(written, seen):
    verdict = ASSERTION.validate_python(yaml.safe_load(written)).check(seen)
    return "weak" if verdict.weak else verdict.status, verdict.turn, verdict.message


@pytest.mark.parametrize(
    ("written", "script", "status", "turn", "words"),
    [
        ("flow_started: F", OPEN, "holds", 1, "flow_started: F"),
        ("flow_started: {operator: ANY, flow_ids: [G, F]}", OPEN, "holds", 1, "F"),
        ("flow_started: G", OPEN, "unmet", 1, "expected G to start, but F started (turn 1)"),
        ("flow_started: F", "U A:utter_hi L", "unmet", 1, "no flow started"),
        ("flow_started: F", OPEN + "U A:action_back rewind rewind L", "unmet", 1, "then rewound"),
        ("flow_completed: {flow_id: F}", FILLED + DONE, "holds", 3, "flow_completed: F"),
        ("flow_completed: F", FILLED, "unmet", 2, "still asking for ok"),
        ("flow_completed: F", OPEN + CANCEL, "unmet", 2, "cancelled (turn 2)"),
        ("flow_cancelled: F", OPEN + CANCEL, "holds", 2, "flow_cancelled: F"),
        ("flow_cancelled: F", FILLED + DONE, "unmet", 3, "completed (turn 3)"),
        ("action_executed: pay", FILLED + DONE, "holds", 3, "action: pay"),
        ("action_executed: pay", FILLED, "unmet", 2, "only these ran: F"),
        ("action_executed: utter_ask_amount", OPEN, "unmet", 1, "use bot_uttered"),
        ("action_executed: validate_F", OPEN, "unmet", 1, "records no event"),
        ("slot_was_set: [{name: amount, value: 500}]", FILLED + DONE, "holds", 2, "amount = 500.0"),
        ("slot_was_set: [{name: amount, value: 50}]", FILLED, "unmet", 2, "only ever 500.0 (turn 2)"),
        ("slot_was_set: [{name: amount, value: '500'}]", FILLED, "unmet", 2, "mind the quotes"),
        ("slot_was_set: [{name: amount, value: null}]", FILLED, "unmet", 2, "to be set to null"),
        ("slot_was_set: [{name: ok, value: 1}]", FILLED + DONE, "weak", 3, "ok was set to true"),
        ("slot_was_set: [amount, ok]", FILLED, "unmet", 2, "ok was never set"),
        ("slot_was_set: amount", REJECTED, "unmet", 2, '"9000" was extracted, but validation rejected it'),
        ("slot_was_set: amount", "U A:tidy amount=null L", "weak", 1, "only ever cleared"),
        ("slot_was_set: amount", "amount=5 U A:F loop:F amount=5.0 L", "weak", 0, "own setup"),
        ("slot_was_not_set: amount", REJECTED, "holds", None, "amount was never set"),
        ("slot_was_not_set: amount", FILLED, "violated", 2, "set to 500.0 in turn 2"),
        ("slot_was_not_set: amount", FILLED + "U A:action_restart restart " + START, "violated", 2, "500.0"),
        ("slot_was_not_set: amount", FILLED + DONE, "weak", 2, "only reset in turn 3"),
        ("slot_was_not_set: [{name: amount, value: '500'}]", FILLED, "violated", 2, "500.0"),
        ("slot_was_not_set: [{name: amount, value: 50}]", FILLED, "holds", None, "never set to 50"),
        (TWICE, FILLED + 'U amount="50" A:F amount=50.0 L', "holds", 3, "in turn 3"),
        (TWICE, FILLED + DONE, "unmet", 2, "as step 2"),
        (TWICE, FILLED + 'U amount="500" A:F amount=500.0 L', "unmet", 3, "only ever 500.0"),
        (TWICE, FILLED + 'U amount="50" A:F amount=500.0 L', "unmet", 3, "validation kept 500.0"),
        (TWICE, FILLED + 'U A:action_session_start session_started amount="500" amount=500.0 L', "unmet", 2, "step 2"),
        (TWICE, "amount=5 U amount=6 L", "weak", 0, "own setup"),
        ("sequencing: [action_executed: pay, flow_started: F]", FILLED + DONE, "unmet", 1, "only before it"),
        ("sequencing: [flow_started: F, flow_started: F]", OPEN, "unmet", 1, "as step 2"),
    ],
)
def test_assertions_on_flows_actions_and_slots(written, script, status, turn, words):
    verdict = ruled(written, conversation(script))
    assert verdict[:2] == (status, turn)
    assert words in verdict[2]


@pytest.mark.parametrize(
    ("written", "status", "words"),
    [
        ("bot_uttered: {utter_name: utter_ok, text_matches: Send, buttons: [Go, Stop]}", "holds", "Send it?"),
        ("bot_uttered: {utter_name: utter_faq}", "holds", "It is free"),
        ("bot_uttered: {text_matches: send it}", "unmet", "expected a message with text matching /send it/"),
        ("bot_uttered: {text_matches: Send money}", "unmet", 'the nearest was "Send it? [Go] [Stop]" (utter_ok)'),
        ("bot_uttered: {utter_name: utter_ok, text_matches: free}", "weak", "only in parts"),
        ("bot_uttered: {buttons: [Go, Stop, Wait]}", "weak", "only in parts"),
        ("bot_uttered: {buttons: [Stop, Go]}", "unmet", "buttons [Stop] [Go]"),
        ("bot_uttered: {buttons: [{title: Go, payload: /other}, Stop]}", "unmet", "buttons"),
        ("bot_did_not_utter: {text_matches: Sorry}", "holds", "no message with"),
        ("bot_did_not_utter: {utter_name: utter_bye, text_matches: free}", "violated", "It is free"),
        ("bot_did_not_utter: {utter_name: utter_faq/fees}", "violated", "It is free"),
        ("bot_did_not_utter: {buttons: [{title: Stop}]}", "violated", "Send it?"),
    ],
)
def test_assertions_on_messages(written, status, words):
    replies = bot(), bot("Send it?", "utter_ok", ["Go", "Stop"]), bot("It is free", "utter_faq/fees")
    verdict = ruled(written, conversation("U", *replies))
    assert verdict[0] == status
    assert words in verdict[2]
