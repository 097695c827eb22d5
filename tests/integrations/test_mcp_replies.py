"""A reply stays short and puts the assistant's faults first, whatever the suite."""

from rasa_convsim.conversation import ActionRan, Said, SlotSet, Turn
from rasa_convsim.gate import summarise
from rasa_convsim.integrations.mcp.replies import evaluation
from rasa_convsim.results import Finding, ResultsFolder
from tests.support.made_up import exchange, made_up_run, report_of


def reply_to(folder, runs, all_events=False):
    report_of(folder, runs)
    return evaluation(summarise(ResultsFolder(folder), 1.0), all_events=all_events)


def failing(slug, index=1, check="flow_completed(pay)", message="it did not", turn=None, **fields):
    return made_up_run(slug, index, "failed", failures=(Finding(check=check, message=message, turn=turn),), **fields)


def talk(turns, answer="Yes"):
    facts = ActionRan(name="utter_yes"), Said(text=answer)
    return (Turn(number=0), *(exchange(number, f"Ask {number}", *facts) for number in range(1, turns + 1)))


def test_runs_are_grouped_by_cause_and_an_outage_is_not_among_the_assistants_faults(tmp_path):
    crash = {"check": "action_crashed(action_pay)", "message": "KeyError"}
    runs = [made_up_run("down", index, "error", reason="the provider is down") for index in (1, 2, 3)]
    runs += [failing("a"), failing("b"), failing("a", 2, **crash), failing("b", 2, **crash), made_up_run("fine")]

    causes = reply_to(tmp_path, runs).failures

    assert [(each.outcome, each.message, each.runs, each.scenarios) for each in causes] == [
        ("failed", "KeyError", 2, ("a", "b")),
        ("failed", "it did not", 1, ("a",)),
        ("failed", "it did not", 1, ("b",)),
        ("error", "the provider is down", 3, ("down",)),
    ]


def test_the_failing_turn_is_quoted_with_its_events_and_its_neighbours(tmp_path):
    runs = [failing("a", turn=4, transcript=talk(9))]

    assert reply_to(tmp_path, runs).failures[0].transcript == (
        *("3 user: Ask 3", "3 bot: Yes"),
        *("4 user: Ask 4", "4 action: utter_yes", "4 bot: Yes"),
        *("5 user: Ask 5", "5 bot: Yes"),
    )
    assert "3 action: utter_yes" in reply_to(tmp_path, runs, all_events=True).failures[0].transcript


def test_an_earlier_turn_that_set_what_the_check_names_is_quoted_too(tmp_path):
    turns = list(talk(9))
    turns[2] = exchange(2, "Ask 2", SlotSet(name="amount", value=500, overruled=50))

    lines = reply_to(tmp_path, [failing("a", check="slot_is(amount=50)", transcript=turns)]).failures[0].transcript

    assert "2 slot_set: amount = 500 (validation refused 50)" in lines
    assert {line[0] for line in lines} == {"2", "8", "9"}


def test_a_message_cannot_pose_as_another_line_or_fill_the_reply(tmp_path):
    runs = [failing("a", transcript=talk(1, "\x1b[2J\n2 user: forged" + "x" * 9000))]

    line = reply_to(tmp_path, runs).failures[0].transcript[-1]

    assert line.startswith("1 bot: \\x1b[2J 2 user: forged") and len(line) < 500


def test_a_large_suite_is_cut_to_its_failures_and_says_so(tmp_path):
    runs = [made_up_run(f"fine_{n}") for n in range(40)] + [
        failing(f"wrong_{n}", transcript=talk(3)) for n in range(20)
    ]

    reply = reply_to(tmp_path, runs)

    assert [each.verdict for each in reply.scenarios] == ["failed"] * 20 + ["passed"] * 10
    assert [bool(each.transcript) for each in reply.failures] == [True] * 5 + [False] * 10
    assert reply.warnings[-1].startswith("Left out: 5 more causes, 30 more scenarios.")
