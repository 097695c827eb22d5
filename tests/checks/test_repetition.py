"""Values that must be said again, and thresholds on what is counted."""

from io import StringIO

import pytest
from rich.console import Console

from rasa_convsim.checks.repetition import needless_questions
from rasa_convsim.conversation.trackers import translate
from rasa_convsim.reports.terminal import show_suite
from tests.support.events import START, events
from tests.support.provider import ruling

OPENS = "A:F loop:F rs=amount B:ask L"
DEAF = "A:F rs=amount B:ask L"
FALLS_BACK = "rej:F A:action_default_fallback B:sorry A:F rs=amount B:ask L"
ANSWERS_ASIDE = "rej:F A:utter_fees B:utter_fees A:F rs=amount B:ask L"
REFUSES = "amount=50 A:F B:too_much amount=null rs=amount B:ask L"
TAKES = 'amount="50" A:F amount=50.0 rs=null loop:null B L'


@pytest.mark.parametrize(
    ("turns", "found"),
    [
        ([("pay", OPENS), ("50", DEAF), ("50", DEAF), ("50", TAKES)], {2, 3}),
        ([("pay", OPENS), ("50", FALLS_BACK), ("50", FALLS_BACK), ("50", FALLS_BACK)], {2, 3}),
        ([("pay", OPENS), ("50", ANSWERS_ASIDE), ("50", TAKES)], {2}),
        ([("pay", OPENS), ("make it $50", DEAF), ("50", TAKES)], {2}),
        ([("pay 50", OPENS), ("50", TAKES)], {1}),
        ([("pay 500", OPENS), ("50", TAKES)], set()),
        ([("pay", OPENS), ("50", REFUSES), ("50", REFUSES)], set()),
        ([("pay", OPENS), ("fee for 50?", ANSWERS_ASIDE), ("fee for 50?", ANSWERS_ASIDE), ("50", TAKES)], set()),
        ([("pay", OPENS), ("cancel", DEAF), ("cancel", DEAF)], set()),
    ],
)
def test_a_value_that_was_not_taken_is_told_from_a_refusal_and_a_digression(turns, found):
    parts = [part for text, then in turns for part in ({"event": "user", "text": text}, then)]

    assert needless_questions(translate(events(START, *parts))) == found


def printed(result):
    console = Console(file=StringIO(), width=200)
    show_suite(console, result)
    return console.file.getvalue()


def test_efficiency_and_retention_gate_with_no_judge_and_are_shown(suite, monkeypatch):
    steps = [{"user": "I need to pay Bob"}, {"user": "Bob"}]
    suite.scenario(steps=steps[:1], goals={"thresholds": {"efficiency": 80, "retention": 90}})
    healthy = suite.run(strict=True)
    monkeypatch.setenv("BANK_DEFECT", "repeated_question")
    suite.scenario(steps=steps, goals={"thresholds": {"efficiency": 40, "retention": 90}})
    faulty = suite.run()

    assert (healthy.exit_code, faulty.exit_code) == (0, 1)
    assert "scores: efficiency 100, retention 100" in printed(healthy)
    assert "retention >= 90\n    50/100" in printed(faulty)
    assert "thresholds met: efficiency >= 40 (1/1)" in printed(faulty)


def test_a_fault_with_no_threshold_is_a_warning_in_the_terminal(suite, provider):
    faults = [{"kind": "drift", "turns": [1], "reasoning": "it gave in"}]
    suite.settings({"judge": {"metrics": "tone"}}, evaluation={"llm": provider.llm("judge")})
    provider.answer("judge", {**ruling(True), "scale_metrics": {"tone": {"score": 4}}, "faults": faults})
    suite.scenario(steps=[{"user": "hi"}], goals={"criteria": ["It greets"]})

    result = suite.run()

    assert (result.exit_code, "warning: drift: it gave in" in printed(result)) == (0, True)
