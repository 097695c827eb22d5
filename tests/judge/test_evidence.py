"""What the judge is shown."""

from datetime import date, datetime

from tests.judge.test_misbehaving import SOURCES
from tests.judge.test_rulings import ONE, TALK, quoting, talk
from tests.support.events import bot, conversation
from tests.support.provider import ruling


def test_an_action_is_shown_with_what_it_was_given_and_what_it_returned(judged):
    said = conversation(
        'U account="savings" A:action_balance', bot("You have 70"), "balance=70 A:utter_more B:utter_more L"
    )

    assert judged.outcome(said, quoting("You have 70", turn=1), goals=ONE)[0] == "passed"
    assert judged.prompts[0].splitlines()[-7:-1] == [
        '[T1] Event: slot_set: account = "savings"',
        '[T1] Event: action: action_balance, given account="savings"',
        "[T1] Bot (returned by action_balance): You have 70",
        "[T1] Event: slot_set: balance = 70 (returned by action_balance)",
        "[T1] Event: action: utter_more",
        "[T1] Bot (fixed response): Hello",
    ]


def test_a_reworded_response_is_not_called_fixed_and_comes_with_its_source(judged):
    judged.outcome(SOURCES, ruling(True), goals=ONE)

    assert "Bot (generated): Reworded\n[T1] Event: that message was generated from: As written" in judged.prompts[0]


def test_a_placeholder_is_not_left_to_pass_for_a_value(judged):
    judged.outcome(conversation("U", {"event": "bot", "text": "You have {balance}."}), ruling(True), goals=ONE)

    assert "[T1] Event: User saw {balance} in those very letters" in judged.prompts[0]


def test_a_card_is_shown_as_the_customer_sees_it(judged):
    card = {"title": "Sea room", "buttons": [{"type": "postback", "title": "Book", "payload": "/book"}]}

    judged.outcome(conversation("U", {"event": "bot", "data": {"elements": [card]}}), ruling(True), goals=ONE)

    assert "[T1] Bot: Sea room | [Book]\n" in judged.prompts[0]


def test_today_is_the_day_of_the_conversation(judged):
    began = date.today()
    judged.outcome(TALK, ruling(True), goals=ONE)
    judged.outcome(TALK, ruling(True), goals=ONE, events=({"timestamp": datetime(2024, 2, 29, 12).timestamp()},))

    assert any(str(day) in judged.prompts[0] for day in (began, date.today()))
    assert judged.prompts[1].startswith("Today is Thursday 2024-02-29.")


def looking_up(padding):
    return talk({"user": "fee?", "tools": {"name": "look", "result": f"{padding} fee 7 {padding}"}, "bot": "It is 9"})


def test_a_long_tool_result_is_shown_whole(judged):
    judged.outcome(looking_up("x" * 50_000), ruling(False), goals=ONE)

    assert " fee 7 " in judged.prompts[0]


def test_evidence_that_is_too_long_is_not_cut_and_gives_no_verdict(judged):
    outcome, judgement = judged.outcome(looking_up("x" * 200_000), ruling(True), goals=ONE)

    assert (outcome, judged.prompts) == ("error", [])
    assert "tool: look()" in judgement.error
