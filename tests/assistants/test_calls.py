"""What Rasa does without an event, or only logs, as the checks come to see it."""

import pytest

from rasa_convsim.conversation import Conversation, Message, Translator, Turn, show_fact
from tests.assistants.test_crashes import only_crash
from tests.checks.test_all_is_seen import ruled


def played(shop, *texts, failing=None, **metadata):
    """The conversation as it reads back from a saved run."""
    translator = Translator(failing)
    translator.add_turn(None, shop.open("calls", failing=failing or {}).events)
    for text in texts:
        reply = shop.send("calls", text, **metadata)
        translator.add_turn(Message(text=text), reply.events, reply.crashes)
    return Conversation(
        tuple(Turn.model_validate_json(turn.model_dump_json()) for turn in translator.conversation.turns)
    )


def test_a_forms_validator_and_question_stand_where_they_ran(shop):
    talk = played(shop, "/order", '/order{"size": "S"}')

    assert list(map(show_fact, talk.turns[1].facts))[:3] == [
        "action: order_form",
        "flow_started: order_form",
        "action: validate_order_form",
    ]
    assert (
        ruled(
            "sequencing: [slot_was_set: size, action_executed: action_ask_colour, bot_uttered: {text_contains: col}]",
            talk,
        )
        == "holds"
    )
    assert ruled("tool_executed: {tool_name: validate_order_form, arguments: {size: S}}", talk) == "holds"
    assert ruled("action_not_executed: validate_order_form", talk) == "violated"
    assert ruled("action_not_executed: action_ask_size", talk) == "holds"


def test_a_mapping_action_runs_before_the_answer_and_is_no_extra_call(shop):
    talk = played(shop, "/note", action_take_note="price")

    assert list(map(show_fact, talk.turns[1].facts))[:3] == [
        "action: action_take_note",
        "slot_set: note = 9.5",
        "action: utter_greet",
    ]
    assert ruled("tool_executed: {tool_name: action_take_note, result: {note: 9.5}}", talk) == "holds"
    assert talk.turns[1].facts[0].call.steering


def test_an_action_with_an_event_of_its_own_counts_once(shop):
    assert list(map(show_fact, played(shop, "/do").turns[1].facts)) == ["action: action_do"]


@pytest.mark.parametrize("how", [{"failing": {"action_take_note": 1}}, {"action_take_note": "fail"}])
def test_an_inner_action_that_fails_is_a_failed_call(shop, how):
    assert (
        ruled("tool_executed: {tool_name: action_take_note, is_error: true}", played(shop, "/note", **how)) == "holds"
    )


def test_each_stage_of_the_fallback_is_an_action(shop):
    talk = played(shop, "/nlu_fallback", "/out_of_scope", "/nlu_fallback", "/out_of_scope")

    stages = [fact.name.removeprefix("action_default_") for _, fact in talk.all_facts() if fact.kind == "inner_action"]
    assert stages == ["ask_affirmation", "ask_rephrase", "ask_affirmation", "fallback"]
    assert not any(turn.crashes for turn in talk.turns)


@pytest.mark.parametrize("response", ["utter_gret", "utter_default"])
def test_an_action_that_names_no_such_response_has_crashed(shop, response):
    error = f'it names the response "{response}", which is not in the domain'

    assert only_crash(shop.ask("/do", response=response)) == ("action_do", "invalid_reply", error)
    assert shop.ask("/do", response="utter_greet").crashes == ()


def test_a_channel_has_its_own_responses(shop):
    assert "Ahoy" in [event.get("text") for event in shop.ask("/greet", convsim_channel="slack").events]
