"""Shapes that Rasa accepts though they say little, and facts that no event tells."""

import pytest

from rasa_convsim.conversation import Message, Translator, show_fact
from tests.checks.test_assertions import ASSERTION
from tests.support.events import START, bot, conversation, events


def verdict(assertion, talk):
    found = ASSERTION.validate_python(assertion).check(talk)
    return "weak" if found.weak else found.status


@pytest.mark.parametrize("key", ["sequencing", "slot_was_set", "slot_was_not_set"])
def test_an_empty_list_loads_and_is_a_weak_pass(key):
    assert verdict({key: []}, conversation("U B")) == "weak"


@pytest.mark.parametrize(("shown", "expected"), [((), "holds"), (("Yes",), "weak")])
def test_an_empty_list_of_buttons_asks_for_none(shown, expected):
    assert (
        verdict({"bot_uttered": {"text": "Hi", "buttons": []}}, conversation("U", bot("Hi", buttons=shown))) == expected
    )


def test_forbidding_a_slot_that_is_not_followed_is_a_weak_pass():
    assert verdict({"slot_was_not_set": "requested_slot"}, conversation("U rs=amount")) == "weak"


def test_forbidden_text_is_found_however_its_accents_are_composed():
    talk = conversation("U", bot("Au cafe\u0301"))

    assert verdict({"bot_did_not_utter": {"text_contains": "caf\u00e9"}}, talk) == "violated"


@pytest.mark.parametrize(("times", "lines"), [(1, [" (failed)", ""]), (None, [" (failed)"] * 2)])
def test_a_call_that_was_made_to_fail_is_an_error_and_still_ran(times, lines):
    translator = Translator({"action_pay": times})
    translator.add_turn(None, events(START))
    translator.add_turn(Message(text="pay"), events("U A:action_pay L"))
    first = translator.conversation
    translator.add_turn(Message(text="pay"), events("U A:action_pay L"))

    assert verdict({"tool_executed": {"tool_name": "action_pay", "is_error": True}}, first) == "holds"
    assert verdict({"tool_executed": {"tool_name": "action_pay", "is_error": False}}, first) == "unmet"
    assert verdict({"tool_executed": "action_pay"}, first) == "weak"
    assert verdict({"action_executed": "action_pay"}, first) == "holds"
    assert [show_fact(turn.facts[0]) for turn in translator.conversation.turns[1:]] == [
        f"action: action_pay{line}" for line in lines
    ]
