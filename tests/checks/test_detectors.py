import pytest

from rasa_convsim.checks.detectors import detect
from tests.support.events import bot, conversation


def script(*texts):
    return [{"user": text} for text in texts]


@pytest.mark.parametrize(
    ("detector", "defect", "texts"),
    [
        ("asked_again", "repeated_question", ["I need to pay Bob"]),
        ("loop", "inescapable_form", ["I need to pay Bob", "cancel", "cancel"]),
        ("silence", "silent_action", ["/check_balance", "savings"]),
        ("placeholder", "unfilled_response", ["/check_balance", "savings"]),
        ("fallback", "needless_fallback", ["/ask_human"]),
    ],
)
def test_a_planted_defect_warns_and_can_be_made_to_fail(suite, monkeypatch, detector, defect, texts):
    def ran(**goals):
        suite.scenario(steps=script(*texts), goals={"assertions": [{"within_turns": 9}], **goals})
        run = suite.run_one()
        return run.outcome, [each.check for each in run.failures], [each.check for each in run.warnings]

    assert ran(detectors="fail") == ("passed", [], [])
    monkeypatch.setenv("BANK_DEFECT", defect)
    assert ran() == ("passed", [], [detector])
    suite.settings({"detectors": {detector: "fail"}})
    assert ran() == ("failed", [detector], [])
    assert ran(detectors={detector: "off"}) == ("passed", [], [])


@pytest.mark.parametrize(
    "texts",
    [
        ["I need to pay Bob", "What does it cost to send 900?", "/ask_fees", "/ask_fees", "/ask_fees", "50", "yes"],
        ["I need to pay Bob", "9000", "8000", "7000", "50", "yes"],
        ["I need to pay Bob", "50", "cancel", "I want to send money", "Bob", "50", "no", "I want to send money"],
        ["I need to pay Bob", "/check_balance", "savings", "500", "actually, make it 50", "yes"],
    ],
)
def test_a_question_that_is_rightly_asked_again_is_no_fault(suite, texts):
    suite.scenario(steps=script(*texts), goals={"assertions": [{"tool_executed": "action_transfer"}]})

    run = suite.run_one()

    assert (run.outcome, run.warnings) == ("passed", ())
    assert (run.measures.efficiency, run.measures.retention, run.measures.goal) == (100, 100, "reached")


def test_a_forgotten_value_costs_efficiency_and_retention(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "repeated_question")
    suite.scenario(steps=script("I need to pay Bob", "Bob"))

    measures = suite.run_one().measures

    assert (measures.efficiency, measures.retention, measures.goal) == (50, 50, "abandoned")


@pytest.mark.parametrize(
    ("parts", "found"),
    [
        (("U", bot("You have None left")), ["placeholder"]),
        (("U", bot("None of them. None is left, and {} is empty", None, ["None"])), []),
        (("U", bot(" ")), ["silence"]),
        (("U B pause U U resume U",), ["silence", "silence"]),
        (("U A:F loop:F rs=a B L U a=1 A:F a=1 rs=b B:b L U b=2 A:F b=2 a=null rs=a B:a L",), ["asked_again"]),
        (('U A:F loop:F rs=a B L U a="AB12" b=34 A:F a="AB12" b=null rs=b B:b L',), ["asked_again"]),
        (("U A:F loop:F rs=a B L U a=12 b=2 A:F a=12 b=null rs=b B:b L",), ["asked_again"]),
        (("U A:F loop:F rs=a B L U a=2 b=2 A:F a=2 b=null rs=b B:b L",), ["asked_again"]),
        (('U A:F loop:F rs=a B L U a="ham" b="M" A:F a="ham" b=null rs=b B:b L',), ["asked_again"]),
        (('U A:F loop:F rs=a B L U a="AB12" b=2 A:F a="AB12" b=null rs=b B:b L',), ["asked_again"]),
        (('U A:F loop:F rs=a B L U a="AB12" b=12 A:F a="AB12" b=null rs=b B:b L',), []),
        (("U A:F loop:F rs=a B L U a=1 A:F a=1 rs=b B:b L U b=false A:F b=false a=null rs=a B:a L",), []),
        (("U A:F loop:F rs=a B L U a=1 A:F a=1 rs=b B:b L U b=true A:F b=true a=null rs=a B:a L",), ["asked_again"]),
        (("U A:F loop:F rs=a B L U a=1 A:F a=1 rs=b B:b L U b=true A:F b=null a=null rs=a B:a L",), []),
        (("U A:F loop:F rs=a B L U a=1 A:F a=1 rs=edit B:b L U edit=true A:F edit=true a=null rs=a B:a L",), []),
    ],
)
def test_detectors_tell_faults_from_their_lookalikes(parts, found):
    assert [each.detector for each in detect(conversation(*parts))] == found
