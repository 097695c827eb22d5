from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.assistants.child import story


def only_crash(reply):
    assert reply.outage is None
    (crash,) = reply.crashes
    return crash.action, crash.kind, crash.error


def test_a_crash_shows_the_real_exception_and_only_the_projects_frames(shop):
    reply = shop.ask("/do", "iban", action_do="fail")

    assert only_crash(reply) == ("action_do", "raised", "KeyError: 'iban'")
    files = [line.split('"')[1] for line in reply.crashes[0].traceback.splitlines() if "File" in line]
    assert files == ["actions/actions.py", "actions/deeds.py"]
    assert reply.crashes[0].traceback.endswith("return {}[tracker.sender_id]\nKeyError: 'iban'")
    assert story(reply) == ["user: /do", "action_do", "action_listen"]


@pytest.mark.parametrize(
    ("text", "action"),
    [("/order", "validate_order_form"), ('/order{"size": "S"}', "action_ask_colour"), ("/note", "action_take_note")],
)
@pytest.mark.parametrize(("deed", "kind"), [("fail", "raised"), ("unknown_event", "invalid_reply")])
def test_an_action_that_rasa_calls_behind_the_scenes_is_named_itself(shop, text, action, deed, kind):
    assert only_crash(shop.ask(text, **{action: deed}))[:2] == (action, kind)


def test_a_crash_at_the_start_of_the_session_is_in_the_opening_reply(shop):
    reply = shop.open("a", metadata={"action_session_start": "fail"})

    assert only_crash(reply) == ("action_session_start", "raised", "KeyError: 'a'")


@pytest.mark.parametrize(
    ("deed", "kind", "error"),
    [
        ("leave", "raised", "SystemExit: 3"),
        ("leave_in_a_task", "raised", "SystemExit: 3"),
        ("cancel_itself", "raised", "CancelledError"),
        ("unknown_event", "invalid_reply", "{'event': 'teleport'} is not valid"),
        ("silence_logging", "invalid_reply", "{'event': 'teleport'} is not valid"),
        ("bare_event", "invalid_reply", "which is not a list of events"),
        ("no_json", "invalid_reply", "datetime.date(2024, 1, 2) cannot be sent as JSON"),
        ("repeat", "looped", "after 10 actions without listening: action_do"),
    ],
)
def test_every_way_of_failing_is_a_crash_and_harms_no_later_conversation(shop, deed, kind, error):
    crash = only_crash(shop.ask("/do", action_do=deed))

    assert crash[:2] == ("action_do", kind)
    assert error in crash[2]
    assert shop.ask("/do").crashes == ()


def test_an_action_without_code_is_missing(shop):
    assert only_crash(shop.ask("/ghost")) == ("action_ghost", "missing", 'no action class has the name "action_ghost"')


def test_a_follow_up_that_the_domain_lacks_is_missing(shop):
    assert only_crash(shop.ask("/do", action_do="unknown_followup"))[:2] == ("action_nowhere", "missing")


def test_an_exception_in_one_of_rasas_own_actions_does_not_vanish(shop):
    assert only_crash(shop.ask("/garble")) == (
        "utter_garbled",
        "raised",
        "ValueError: expected '}' before end of string",
    )


def test_a_custom_component_that_raises_is_a_crash(shop):
    assert only_crash(shop.ask("break the pipeline")) == ("components.Moody", "raised", "ValueError: no such word")


def test_rejecting_is_no_crash(shop):
    reply = shop.ask("/do", action_do="reject")

    assert (reply.crashes, reply.outage) == ((), None)
    assert story(reply)[:2] == ["user: /do", "action_execution_rejected"]


def test_conversations_at_once_each_get_their_own_crash(shop):
    deeds = {f"c{number}": ("fail", "nothing", "unknown_event")[number % 3] for number in range(12)}

    with ThreadPoolExecutor(12) as pool:
        replies = dict(
            zip(deeds, pool.map(lambda name: shop.ask("/do", name, action_do=deeds[name]), deeds), strict=True)
        )

    for name, deed in deeds.items():
        expected = {"fail": [f"KeyError: '{name}'"], "nothing": [], "unknown_event": ["ValidationError: {'event'"]}[
            deed
        ]
        assert [crash.error[:25] for crash in replies[name].crashes] == expected


def test_an_action_cannot_end_our_process_as_if_all_were_well(shop):
    assert only_crash(shop.ask("/do", action_do="vanish")) == ("action_do", "raised", "SystemExit: 0")
