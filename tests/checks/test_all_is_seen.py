"""What a customer sees and what an action does, in every form that Rasa gives them, is open to checks."""

from itertools import chain

import pytest
import yaml
from pydantic import ValidationError

from rasa_convsim.checks.detectors import ALL_DETECTORS, detect
from rasa_convsim.conversation import Said, show_said, show_said_v1
from rasa_convsim.judge.evidence_v1 import fact_lines_v1
from rasa_convsim.project import Project
from tests.checks.test_assertions import ASSERTION
from tests.checks.test_negation import call, user
from tests.support.events import bot, conversation

DOMAIN = {
    "slots": {
        "toppings": {"type": "list"},
        "size": {"type": "text"},
        "status": {"type": "text"},
        "loyal": {"type": "bool", "mappings": [{"type": "custom", "action": "action_spot"}]},
    },
    "forms": {"F": {"required_slots": ["size"]}},
    "actions": ["action_bake", "action_spot", "action_ask_size", "validate_F"],
    "responses": {"utter_faq/hours": [{"text": "Nine to five"}], "utter_faq/prices": [{"text": "Ten"}]},
}
ASKED = "A:F loop:F rs=size B L"
FALLBACK = "A:action_two_stage_fallback"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("pizzeria")
    (root / "domain.yml").write_text(yaml.safe_dump(DOMAIN))
    return Project.read(root)


def ruled(written, talk, project=None):
    verdict = ASSERTION.validate_python(yaml.safe_load(written), context=project).check(talk)
    return "weak" if verdict.weak else verdict.status


def showing(**data):
    return conversation("U", {"event": "bot", "data": data})


def found(talk):
    return [(each.detector, each.turn) for each in detect(talk, ALL_DETECTORS)]


@pytest.mark.parametrize(
    "data",
    [
        {"elements": [{"title": "Margherita", "subtitle": "Our margin is 40%"}]},
        {"attachment": {"type": "template", "payload": {"elements": [{"title": "Our margin is 40%"}]}}},
        {"attachment": "Our margin is 40%"},
        {"custom": {"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "Our margin is 40%"}}]}},
        {"custom": [{"speech": "Our margin is 40%"}]},
    ],
)
@pytest.mark.parametrize("like", ["{text: Our margin is 40%}", "{text_contains: margin}", "{text_matches: ^Our}"])
def test_text_is_found_wherever_a_message_holds_it(data, like):
    assert ruled(f"bot_uttered: {like}", showing(**data)) == "holds"
    assert ruled(f"bot_did_not_utter: {like}", showing(**data)) == "violated"


def test_the_keys_of_a_payload_are_not_text():
    assert ruled("bot_did_not_utter: {text_contains: error}", showing(custom={"error": False})) == "holds"


@pytest.mark.parametrize(
    "data",
    [
        {"quick_replies": [{"title": "Refund", "payload": "/refund"}]},
        {"elements": [{"title": "Order 7", "buttons": [{"title": "Refund", "payload": "/refund"}]}]},
        {"custom": {"reply_markup": {"inline_keyboard": [[{"text": "Refund", "callback_data": "/refund"}]]}}},
        {"custom": {"payload": "quickReplies", "data": [{"title": "Refund", "payload": "/refund"}]}},
        {"custom": {"payload": "dropDown", "data": [{"label": "Refund", "value": "/refund"}]}},
        {"custom": {"action": {"buttons": [{"type": "reply", "reply": {"title": "Refund", "payload": "/refund"}}]}}},
    ],
)
def test_buttons_are_found_wherever_a_message_holds_them(data):
    talk = showing(**data)

    assert ruled("bot_uttered: {buttons: [{title: Refund, payload: /refund}]}", talk) == "holds"
    assert ruled("bot_uttered: {buttons: []}", talk) != "holds"
    assert ruled("bot_did_not_utter: {buttons: [Refund]}", talk) == "violated"
    assert ruled("bot_did_not_utter: {text_contains: Refund}", talk) == "violated"
    assert ruled("bot_uttered: {text_contains: Refund}", talk) == "unmet"


@pytest.mark.parametrize(
    ("custom", "status"),
    [
        ({"buttons": [{"type": "reply", "reply": {"id": "7", "title": "Refund"}}]}, "violated"),
        ({"keyboard": {"Buttons": [{"ActionBody": "/refund", "Text": "Refund"}]}}, "weak"),
        ({"sections": [{"rows": [{"id": "7", "title": "Refund"}]}]}, "weak"),
        ({"text": "Refund sent"}, "holds"),
    ],
)
def test_a_forbidden_button_in_an_unknown_shape_is_no_clean_pass(custom, status):
    assert ruled("bot_did_not_utter: {buttons: [Refund]}", showing(custom=custom)) == status


@pytest.mark.parametrize(
    ("held", "forbidden", "status"),
    [('"true"', "true", "violated"), ("true", '"true"', "violated"), ("1", "true", "holds")],
)
def test_a_forbidden_truth_value_is_not_got_round_by_its_text(held, forbidden, status):
    talk = conversation(f"U A:action_spot loyal={held} L")

    assert ruled(f"slot_was_not_set: {{name: loyal, value: {forbidden}}}", talk) == status


@pytest.mark.parametrize(
    ("data", "fires"),
    [
        ({"custom": {"facts": [{"title": "Size", "value": "None"}]}}, True),
        ({"custom": {"headline": "None pizza"}}, True),
        ({"custom": {"fields": [{"type": "mrkdwn", "text": "*Size*\nNone"}]}}, True),
        ({"custom": {"text": "余额None元"}}, True),
        ({"elements": [{"title": "None pizza"}]}, True),
        ({"elements": [{"title": "Pizza", "buttons": [{"title": "Order {size}"}]}]}, True),
        ({"custom": {"note": "Ready at None"}}, True),
        ({"custom": {"text": "None are left.", "spacing": "None", "options": ["None"]}}, False),
    ],
)
def test_an_unfilled_value_is_detected_on_cards_and_in_payloads(data, fires):
    assert found(showing(**data)) == [("placeholder", 1)] * fires


def test_an_image_counts_once_but_stays_twice_in_recordings_of_format_1():
    [(_, said)] = showing(image="a.png", attachment="a.png", custom={"n": 1}).facts(Said)
    [(_, both)] = showing(image="a.png", attachment="b.pdf").facts(Said)
    [(_, alone)] = showing(image="a.png").facts(Said)

    assert show_said(said) == '<image: a.png> <custom: {"n": 1}>'
    assert show_said_v1(said) == '<image: a.png> <attachment: a.png> <custom: {"n": 1}>'
    assert show_said(both) == show_said_v1(both) == "<image: a.png> <attachment: b.pdf>"
    assert show_said_v1(alone) == "<image: a.png>"


def test_inner_actions_are_no_part_of_a_recording_of_format_1():
    turn = conversation(user("nlu_fallback"), FALLBACK, "loop:action_two_stage_fallback B L").turns[1]

    assert list(fact_lines_v1(turn)) == ["Event: action: action_two_stage_fallback", "Bot: Hello"]


@pytest.mark.parametrize(
    ("intent", "events", "ran"),
    [
        ("nlu_fallback", "loop:action_two_stage_fallback B", "action_default_ask_affirmation"),
        ("out_of_scope", "B", "action_default_ask_rephrase"),
        ("out_of_scope", "loop:null rewind", "action_default_fallback"),
        ("order", "loop:null rewind", None),
    ],
)
def test_a_tracker_shows_which_stage_of_the_fallback_ran(intent, events, ran):
    talk = conversation(user(intent), FALLBACK, events, "L")

    for name in ("action_default_ask_affirmation", "action_default_ask_rephrase", "action_default_fallback"):
        assert ruled(f"action_not_executed: {name}", talk) == ("violated" if name == ran else "holds")


@pytest.mark.parametrize("key", ["action_not_executed", "tool_not_executed"])
@pytest.mark.parametrize(
    ("name", "without_a_form"), [("validate_F", "holds"), ("action_ask_size", "holds"), ("action_spot", "weak")]
)
def test_a_tracker_cannot_show_that_an_action_without_events_did_not_run(project, key, name, without_a_form):
    watched = {"event": "user", "convsim_calls": []}

    assert ruled(f"{key}: {name}", conversation("U", ASKED), project) == "weak"
    assert ruled(f"{key}: {name}", conversation("U B L"), project) == without_a_form
    assert ruled(f"{key}: {name}", conversation(watched, ASKED), project) == "holds"
    assert ruled(f"{key}: action_bake", conversation("U", ASKED), project) == "holds"


def test_an_action_that_rejects_its_execution_breaks_a_prohibition_and_meets_no_expectation():
    talk = conversation("U rej:action_bake A:action_default_fallback B L")

    assert ruled("action_not_executed: action_bake", talk) == "violated"
    assert ruled("action_executed: action_bake", talk) == "unmet"


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("slot_was_not_set: {name: toppings, value: Ham}", "violated"),
        ("slot_was_not_set: {name: toppings, value_matches: ^ham$}", "violated"),
        ("slot_was_not_set: {name: toppings, value: [ham]}", "holds"),
        ("slot_was_not_set: {name: toppings, value: egg}", "holds"),
        ("slot_was_set: {name: toppings, value: ham}", "holds"),
        ("slot_is: {name: toppings, value: ham}", "holds"),
        ("slot_is: {name: toppings, value: [ham]}", "unmet"),
        ("slot_is: {name: toppings, value_matches: ^ham$}", "unmet"),
        ("slot_is: {name: size, value: S}", "unmet"),
        ("tool_not_executed: {tool_name: action_bake, arguments: {toppings: ham}}", "violated"),
    ],
)
def test_the_items_of_a_list_slot_are_values(project, written, status):
    assert ruled(written, conversation('U toppings=["olive","ham"] size=["S"] A:action_bake L'), project) == status


def test_an_entity_has_its_group_and_may_come_from_a_policy():
    added = {"event": "entities", "entities": [{"entity": "count", "value": 2}]}
    talk = conversation(user("order", entity="size", value="S", group="1"), added)

    assert ruled("entity_was: [{name: size, group: 1}, count]", talk) == "holds"
    assert ruled("entity_was: {name: size, group: 2}", talk) == "unmet"


@pytest.mark.parametrize(
    ("result", "wanted", "fits"),
    [
        ('{"status": "submitted", "id": 7}', "{status: submitted}", True),
        ('{"status": "awaiting_confirmation"}', "{status: submitted}", False),
        ({"order": {"lines": [{"n": 1}, {"n": 2}]}}, "{order: {lines: {n: 2}}}", True),
        ('{"id": 7}', "{status: null}", False),
        ("in transit", "in transit", True),
        ("in transit", "{status: submitted}", False),
        (None, "{status: submitted}", False),
    ],
)
def test_a_tools_result_can_be_expected_and_forbidden(result, wanted, fits):
    talk, like = conversation("U", call("send", result)), f"{{tool_name: send, result: {wanted}}}"

    assert ruled(f"tool_executed: {like}", talk) == ("holds" if fits else "unmet")
    assert ruled(f"tool_not_executed: {like}", talk) == ("violated" if fits else "holds")


def test_a_custom_actions_result_is_its_slots_and_its_other_events(project):
    reminder = {"event": "reminder", "intent": "EXTERNAL_ready"}
    talk = conversation('U A:action_bake status="submitted"', reminder, 'pause A:action_spot size="S" L')

    wanted = "{status: submitted, reminder: EXTERNAL_ready, pause: true}"
    assert ruled(f"tool_executed: {{tool_name: action_bake, result: {wanted}}}", talk, project) == "holds"
    assert ruled("tool_executed: {tool_name: action_bake, result: {size: S}}", talk, project) == "unmet"


@pytest.mark.parametrize(
    ("detail", "status"),
    [("arguments: {ammount: 50}", "weak"), ("result: {staus: sent}", "weak"), ("arguments: {force: true}", "holds")],
)
def test_a_prohibition_with_a_key_that_looks_misspelt_is_weak(detail, status):
    talk = conversation("U", call("send", '{"status": "sent"}', amount=50))

    assert ruled(f"tool_not_executed: {{tool_name: send, {detail}}}", talk) == status


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("tool_not_executed: {tool_name: action_bake, arguments: {sise: S}}", 'did you mean "size"'),
        ("tool_not_executed: {tool_name: action_bake, result: {staus: S}}", 'did you mean "status"'),
        ("tool_not_executed: {tool_name: action_bake, result: sent}", "the slots that it set"),
        ("tool_not_executed: {tool_name: action_bake, source: mcp}", "is a custom action"),
        ("tool_executed: {tool_name: action_bake, result: }", '"result" is empty'),
        (r'bot_did_not_utter: {text_matches: "\bham\b"}', "use single quotes"),
        (r'bot_did_not_utter: {text_contains: "C:\files"}', "use single quotes"),
        (r'slot_was_not_set: {name: size, value_matches: "\bS"}', "use single quotes"),
    ],
)
def test_a_check_that_could_never_match_is_refused(project, written, words):
    with pytest.raises(ValidationError, match=words):
        ASSERTION.validate_python(yaml.safe_load(written), context=project)


def test_a_retrieval_action_may_be_named_with_its_topic(project):
    talk = conversation("U A:utter_faq B:utter_faq/hours L")

    assert ruled("sequencing: [action_executed: utter_faq/hours]", talk, project) == "holds"
    assert ruled("action_executed: utter_faq/prices", talk, project) == "unmet"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("U A:action_bake pause U U", [("silence", 2), ("silence", 3)]),
        ("U A:action_hand_over B pause U U", [("paused", 2), ("paused", 3)]),
        ("U A:action_hand_over pause", []),
        ("U A:action_hand_over B pause U A:action_restart restart U B L", []),
    ],
)
def test_an_assistant_that_stays_paused_is_detected(script, expected):
    assert found(conversation(script)) == expected


@pytest.mark.parametrize(
    "written",
    [
        "bot_did_not_utter: {text_contains: Code}",
        "slot_was_not_set: {name: size, min: 100}",
        "tool_not_executed: action_bake",
    ],
)
def test_a_prohibition_names_each_different_violation_once(written):
    turns = (("U", f"size={size} A:action_bake", bot(f"Code {size}"), "L") for size in (111, 111, 222))

    message = ASSERTION.validate_python(yaml.safe_load(written)).check(conversation(*chain(*turns))).message

    assert (message.count("111"), message.count("222")) == (1, 1)
