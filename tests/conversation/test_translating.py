import pytest

from rasa_convsim.conversation import FlowChanged, Question, SlotSet, alike, show_fact
from tests.support.events import START, conversation

OPEN = "U A:F loop:F rs=amount B L "
FILLED = OPEN + 'U amount="50" A:F amount=50.0 rs=ok B L '
SWITCH = OPEN + "U rej:F A:G loop:G rs=card B L "


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (FILLED + "U ok=true A:F ok=true rs=null loop:null A:pay L", "F started, F completed"),
        ("U card=1 A:G loop:G card=1 rs=null loop:null L", "G started, G completed"),
        (OPEN + "U rej:F A:utter_fees B A:F rs=amount B L", "F started, F interrupted, F resumed"),
        (OPEN + "U rej:F A:action_deactivate_loop loop:null rs=null L", "F started, F cancelled"),
        (OPEN + "U rej:F A:tidy B A:action_deactivate_loop loop:null rs=null L", "F started, F cancelled"),
        (OPEN + "U rej:F A:tidy rs=null loop:null L", "F started, F cancelled"),
        (OPEN + "U rej:F A:faq L U rej:F A:action_deactivate_loop loop:null", "F started, F interrupted, F cancelled"),
        (OPEN + "U amount=1 A:F loop:null rs=null loop:null A:pay L", "F started, F cancelled"),
        (SWITCH + "U A:G rs=null loop:null A:F loop:F", "F started, F interrupted, G started, G completed, F resumed"),
        (SWITCH + "U A:action_restart restart", "F started, F interrupted, G started, G cancelled, F cancelled"),
        (OPEN + "U A:action_session_start session_started rs=amount L", "F started, F cancelled"),
        (OPEN + "U rej:F A:action_default_fallback B rewind L", "F started"),
        (OPEN + "U A:action_back rewind rewind L", ""),
        ("U A:action_two_stage_fallback loop:action_two_stage_fallback B L U loop:null L", ""),
    ],
)
def test_forms_are_told_as_flows(script, expected):
    changes = [fact for _, fact in conversation(script).facts(FlowChanged) if not fact.undone]
    assert ", ".join(f"{fact.flow} {fact.change}" for fact in changes) == expected


@pytest.mark.parametrize(
    ("script", "later"),
    [
        ("", []),
        ('U amount="80" A:F amount=80.0 rs=ok L', ["amount = 80.0"]),
        ('U amount="80" A:F amount=50.0 rs=ok L', ['amount = 50.0 (validation refused "80")']),
        ('U amount="5000" A:F B amount=null rs=amount L', ['amount = null (validation refused "5000")']),
        ("U A:F rs=null loop:null A:pay amount=null L", ["amount = null"]),
        ('U A:action_session_start session_started amount="50" amount=50.0 rs=ok L', []),
        ("U rej:F A:G loop:G amount=50.0 L", []),
        ('U amount="9" rej:F A:action_default_fallback rewind L', ['amount = "9" (undone)']),
    ],
)
def test_a_slot_is_told_once_with_the_value_on_which_it_settled(script, later):
    told = [show_fact(fact).removeprefix("slot_set: ") for _, fact in conversation(FILLED + script).facts(SlotSet)]
    assert told == ["amount = 50.0", *later]


@pytest.mark.parametrize(
    ("script", "slots", "question"),
    [
        ("U unheard_of", {"amount": 50}, Question(slot="ok", flow="F")),
        ("U A:action_restart restart " + START, {}, None),
        ("U rej:F A:wipe reset_slots L", {}, None),
        ('U A:action_session_start session_started amount="50" amount=50.0 rs=ok L', {"amount": 50}, None),
        ("U A:action_back rewind rewind L", {}, None),
    ],
)
def test_a_turn_ends_in_the_trackers_state(script, slots, question):
    last = conversation(FILLED + script).turns[-1]
    assert (last.slots, last.question) == (slots, question)


def test_what_the_user_saw_outlives_a_rewind_and_a_restart():
    seen = conversation("U A:action_default_fallback B:utter_default rewind L U A:action_restart restart", START)
    assert [said.response for said in seen.turns[1].replies] == ["utter_default"]


@pytest.mark.parametrize(("one", "other"), [("50", 50.0), ("bob", "Bob "), ("50.00", "50"), (7, "007"), (None, None)])
def test_values_that_say_the_same_are_alike(one, other):
    assert alike(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (True, 1),
        (None, "None"),
        ("007", "7"),
        ("41111111111111111111", "41111111111111111112"),
        ([1], [2]),
        ("snan", 1),
    ],
)
def test_values_that_differ_to_a_person_are_not_alike(one, other):
    assert not alike(one, other)
