from datetime import datetime

import pytest

from rasa_convsim.conversation import (
    ActionRan,
    Button,
    Conversation,
    Crash,
    InnerAction,
    Message,
    Said,
    SlotSet,
    ToolCalled,
    Turn,
    Understanding,
)
from rasa_convsim.conversation.diff import Noise, differences, shared_turns
from rasa_convsim.conversation.masks import Masks
from rasa_convsim.conversation.variations import Responses, Variation
from rasa_convsim.running.sources import read_sources
from rasa_convsim.scenario import open_settings


def talk(*turns, backend=None):
    """Each turn is its facts, or a dict of a turn's fields."""
    fields = [each if isinstance(each, dict) else {"facts": each} for each in turns]
    made = [Turn(**{"number": n, "user": Message(text=f"m{n}"), **each}) for n, each in enumerate(fields, 1)]
    return Conversation((Turn(number=0), *made), backend or {})


def ran(name, kind=ActionRan, **result):
    return kind(name=name, call=ToolCalled(name=name, result=result or None, steering=kind is InnerAction))


def says(text, response=None):
    return talk([ran("action_tell"), Said(text=text, response=response)])


def brief(found):
    return [(each.turn, each.kind, *each.causes, each.before, each.after) for each in found]


def responses(before, after):
    sides = ([Variation.of(v if isinstance(v, dict) else {"text": v}) for v in side] for side in (before, after))
    return Noise(responses=Responses(*({"utter_it": side} if side else {} for side in sides)))


def test_a_reworded_reply_does_not_hide_where_the_conversations_part_but_that_hides_what_follows():
    before = talk([ran("action_hi"), Said(text="Hi")], [ran("action_sum"), Said(text="5")], [Said(text="a")])
    after = talk([ran("action_hi"), Said(text="Hey")], [ran("action_sum")], [Said(text="b")])
    assert brief(differences(before, after)) == [
        (1, "reply", "action_hi", "Hi", "Hey"),
        (2, "reply", "action_sum", "5", None),
    ]
    assert not differences(before, before)


def test_an_intent_comes_before_what_follows_from_it_and_its_confidence_is_no_difference():
    def heard(intent, confidence):
        return talk({"understood": Understanding(intent=intent, confidence=confidence), "facts": [ran(intent)]})

    assert brief(differences(heard("pay", 0.9), heard("bye", 0.9))) == [(1, "intent", "pay", "bye")]
    assert not differences(heard("pay", 0.9), heard("pay", 0.6))


def test_another_intent_that_changes_nothing_hides_no_later_difference():
    def named(intent, thanks):
        answer = {"understood": Understanding(intent=intent), "facts": [SlotSet(name="name", value="Alex")]}
        return talk(answer, [ran("action_tell"), Said(text=thanks)])

    found = differences(named("deny", "Thanks"), named("greet", "Bye"))

    assert [(each.turn, each.after, each.has_effect) for each in found] == [(1, "greet", False), (2, "Bye", True)]


def test_a_value_that_a_validator_put_back_is_laid_to_the_validator():
    before = talk([SlotSet(name="size", value=8), ActionRan(name="form"), ran("validate_form", InnerAction, size=8)])
    kept = SlotSet(name="size", value=5, changed=False, overruled=8)
    facts = [ActionRan(name="form"), ran("validate_form", InnerAction, size=5), kept]
    assert brief(differences(before, talk({"facts": facts, "slots": {"size": 5}}))) == [
        (1, "slot", "validate_form", "8", "5")
    ]


def test_a_follow_up_is_laid_to_the_action_that_asked_for_it():
    after = talk([ran("action_a", followup="action_c"), ran("action_c")])
    assert brief(differences(talk([ran("action_a"), ran("action_b")]), after)) == [
        (1, "action", "action_a", "action_b", "action_c")
    ]


def test_a_reply_that_gives_way_to_another_is_shown_with_it_and_parts_the_conversations():
    before = talk([ran("action_a"), Said(text="Call us", response="utter_call")], [Said(text="a")])
    fallback = [ran("action_a", followup="action_b"), ran("action_b"), Said(text="Sorry?", response="utter_default")]
    assert brief(differences(before, talk(fallback, [Said(text="b")]))) == [
        (1, "reply", "action_a", "Call us", "Sorry?")
    ]


def test_a_crash_shows_even_if_a_replay_goes_well():
    crashed = talk({"facts": [ran("action_tell")], "crashes": [Crash(action="action_tell", kind="raised", error="E")]})
    [found] = differences(says("Done"), crashed, replays=[says("Done")])
    assert (found.kind, found.causes) == ("crash", ("action_tell",))


def test_conversations_are_compared_only_while_the_user_says_the_same():
    after = talk([], {"user": Message(text="other"), "facts": [Said(text="b")]})
    assert not differences(talk([], [Said(text="a")]), after)
    assert shared_turns(talk([], []), after) == 2


def test_the_order_of_slots_and_actions_without_events_are_no_difference():
    a, b = SlotSet(name="a", value=1), SlotSet(name="b", value=2)
    assert not differences(talk([a, b]), talk([b, ran("validate_form", InnerAction), a]))


def test_a_button_that_sends_something_else_is_a_difference():
    old, new = (talk([Said(text="Sure?", buttons=[Button(title="Yes", payload=p)])]) for p in ("/affirm", "/deny"))
    assert differences(old, new)
    assert not differences(old, new, Noise(values=False))


BOTH = ["You have {sum}.", "{sum} is left, {name}."]
GOLD = {"text": "Dear guest", "condition": [{"type": "slot", "name": "gold", "value": True}]}


@pytest.mark.parametrize(
    ("before", "after", "old", "new", "cause"),
    [
        (BOTH, BOTH, "You have $5.", "$5 is left, Al.", None),
        ([], BOTH, "You have $5.", "$5 is left, Al.", None),
        (BOTH, BOTH, "You have $5.", "$6 is left, Al.", "action_tell"),
        (BOTH, BOTH, "You have $5.", "You have {sum}.", "action_tell"),
        (BOTH, [BOTH[0], "Only {sum}!"], "You have $5.", "Only $5!", "utter_it"),
        ([], ["Open 9 to 11"], "Open 8 to 18", "Open 9 to 11", "utter_it"),
        (["Hi", GOLD], ["Hi", GOLD], "Dear guest", "Hi", "action_tell"),
    ],
)
def test_another_variation_is_no_difference_but_another_value_or_wording_is(before, after, old, new, cause):
    found = differences(says(old, "utter_it"), says(new, "utter_it"), responses(before, after))
    assert [each.causes for each in found] == ([(cause,)] if cause else [])


@pytest.mark.parametrize(
    ("after", "new", "shown"),
    [
        (["Hi", "Ahoy"], "Hi", [("Hello", "Ahoy")]),
        (["Hi", "Ahoy"], "Ahoy", [("Hello", "Ahoy")]),
        (["Hi", "Hello", "Ahoy"], "Hi", [("Hi | Hello", "Hi | Hello | Ahoy")]),
        (["Hi"], "Hi", [("Hi | Hello", "Hi")]),
        (["Hello", "Hi"], "Hello", []),
        (["Hi", "Hello", GOLD], "Hi", []),
    ],
)
def test_an_edit_to_one_of_several_variations_shows_whichever_was_drawn(after, new, shown):
    found = differences(says("Hi", "utter_it"), says(new, "utter_it"), responses(["Hi", "Hello"], after))
    assert brief(found) == [(1, "reply", "utter_it", *sides) for sides in shown]


@pytest.mark.parametrize(
    ("old", "new", "again", "differs"),
    [
        ("Sent $5, ref A-123", "Sent $5, ref A-777", "Sent $5, ref A-901", False),
        ("Sent $5, ref A-123", "Sent $50, ref A-777", "Sent $50, ref A-901", True),
        ("Sent $5, ref A-123", "Paid $5, ref A-777", "Paid $5, ref A-901", True),
        ("Sent $5 today, ref 123", "Sent $5, ref 777", "Sent $5, ref 901", True),
        ("Sent $5, ref A-123", "Sent $5, ref A-777", "Sent $5, ref A-777", True),
        ("Great, 5 it is", "Fine, 5 then", "Lovely: 5", False),
        ("Great, 5 it is", "Fine, 6 then", "Lovely: 6", True),
        ("Of course, the crossing is free", "Sure, the crossing is free", "Fine, the crossing is free", False),
        ("Well, the crossing costs 40", "Sure, the crossing is free", "Fine, the crossing is free", True),
        ("Ann will not call you back", "Bob will call you back", "Eve will call you back", True),
        ("From 9 to 5, ref 1", "From 5 to 9, ref 2", "From 5 to 9, ref 3", True),
        ("Pay 5 [*], seat 5", "Pay 5 [*], seat 2", "Pay 5 [*], seat 3", False),
        ("票价40元编号123", "票价40元编号777", "票价40元编号901", False),
        ("票价40元编号123", "票价45元编号777", "票价45元编号901", True),
    ],
)
def test_what_differs_from_play_to_play_is_no_difference(old, new, again, differs):
    assert bool(differences(says(old), says(new), replays=[says(again)])) == differs


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Booked on 2026-03-02", "Booked on 2026-03-05", True),
        ("Due 09.03.2026", "Due 12.03.2026", True),
        ("Today is Monday, March 2nd", "Today is Thursday, March 5th", True),
        ("At 2026-03-03T09:00:00+01:00", "At 2026-03-06T09:00:00+01:00", True),
        ("It is 11:07 AM", "It is 12:08 PM", True),
        ("Ends 2026-12-31", "Ends 2026-11-30", False),
        ("Open 8:00 to 18:00", "Open 9:00 to 19:00", False),
        ("Closed on Sunday", "Closed on Saturday", False),
        ("Sent Mon, 02 Mar 2026", "Sent Thu, 05 Mar 2026", True),
        ("At 2026-03-02T10:07:09", "At 2026-03-05T11:07:09", True),
        ("At 2026-03-02T10:07:09.25Z", "At 2026-03-05T11:07:11Z", True),
        ("Valid until 2026-12-31T23:59:59", "Valid until 2026-06-30T23:59:59", False),
        ("Leaves 2026-05-01 09:42:00", "Leaves 2026-05-01 09:47:00", False),
        ("Booked on 2026-03-02", "Booked on 05/03/2026", False),
        ("It is 13:07", "It is 2:07 pm", False),
        ("Code K-1", "Code K-22", True),
    ],
)
def test_dates_and_times_that_kept_pace_with_the_clock_are_masked(old, new, same):
    masks = Masks([r"K-\d+"], (datetime(2026, 3, 2, 10, 7), datetime(2026, 3, 5, 11, 7)))
    assert masks.same(old, new) == same


@pytest.mark.parametrize(
    ("old", "new"), [("On 03/04/2026", "On 04/03/2026"), ("Monday, March 2", "Tuesday, March 2"), ("$5.10", "$5.12")]
)
def test_no_date_moves_within_a_day(old, new):
    assert not Masks(began=(datetime(2026, 3, 2, 10, 7), datetime(2026, 3, 2, 10, 9))).same(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [("Leaves at 14:05", "Leaves at 14:10"), ("At 9:05 am", "At 9:10 pm"), ("Until 30 June", "Until 1 July")],
)
def test_a_date_or_time_that_the_project_spells_out_is_a_change_even_if_the_clock_moved_as_far(tmp_path, old, new):
    (tmp_path / "domain.yml").write_text("actions: [action_tell]")
    (tmp_path / "actions.py").write_text(f"REPLY = {new!r}")
    began = datetime(2026, 3, 2, 10, 7), datetime(2026, 3, 3, 10, 12)

    with open_settings([], tmp_path) as workspace:
        fixed = read_sources(workspace.project).fixed_times

    assert Masks(began=began).same(old, new)
    assert not Masks(began=began, fixed=fixed).same(old, new)


def test_the_backend_is_compared_by_how_much_it_changed():
    def booked(start, end):
        return talk([ran("validate_form", InnerAction), ran("action_pay")], backend={"balance": (start, end)})

    assert not differences(booked(100, 90), booked(70, 60))
    assert brief(differences(booked(100, 90), booked(100, 80))) == [
        (1, "backend", "action_pay", "changes by -10", "changes by -20")
    ]
