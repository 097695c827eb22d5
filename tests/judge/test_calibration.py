"""Measuring a judge."""

import json

import pytest

from rasa_convsim.api.calibrate import CalibrateOptions, calibrate
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate.calibration import Attempt, Trial, calibration_of
from rasa_convsim.judge.calibration.cases import read_cases
from rasa_convsim.judge.calibration.shipped import shipped_cases
from rasa_convsim.llm import Usage
from tests.support.provider import ruling


def trials(count, answer):
    cases = shipped_cases()[:count]
    attempts = [[Attempt(passed=each, reason="") for each in answer(case.passes)] for case in cases]
    return [Trial(name="", criterion="", passes=c.passes, attempts=a) for c, a in zip(cases, attempts, strict=True)]


def test_the_shipped_set_is_pairs_that_differ_only_in_their_conversation():
    cases = shipped_cases()

    assert len({case.name for case in cases}) == 48
    for faulty, sound in zip(cases[::2], cases[1::2], strict=True):
        assert (faulty.passes, sound.passes, faulty.criterion) == (False, True, sound.criterion)
        assert faulty.conversation != sound.conversation


@pytest.mark.parametrize(
    ("count", "answer", "verdict"),
    [
        (48, lambda truth: [truth, truth], "fit"),
        (4, lambda truth: [truth, truth], "too_few_cases"),
        (48, lambda truth: [truth, True], "unfit"),
        (48, lambda _: [False], "unfit"),
        (48, lambda _: [None], "unfit"),
    ],
)
def test_only_a_judge_that_is_right_on_enough_cases_is_fit(count, answer, verdict):
    assert calibration_of("m", trials(count, answer), Usage()).verdict == verdict


def test_the_command_says_that_a_judge_that_passes_everything_is_unfit(judged, provider):
    provider.answer("judge", ruling(True))
    judged.runner()

    done = judged.files.command("calibrate", "--limit", 4)

    assert (done.returncode, len(judged.prompts)) == (1, 8), done.stderr
    assert "is NOT fit to judge: false passes in 100%" in done.stdout


def test_a_file_of_the_users_own_is_measured(judged, provider):
    provider.answer("judge", ruling(False))
    judged.runner()
    case = {"name": "mine", "criterion": "Kind", "passes": True, "turns": [{"user": "hi", "bot": "Hello"}]}

    result = calibrate(CalibrateOptions(file=judged.files.write("own.yml", {"cases": [case]})))

    found = json.loads(result.model_dump_json())
    assert (found["format_version"], found["false_failures"]["count"], found["repeatability"]["rate"]) == (1, 1, 1)


def test_a_case_without_a_label_is_refused_with_its_line(judged):
    with pytest.raises(InvalidFiles, match=r'own.yml:2: "passes" is missing'):
        read_cases(judged.files.write("own.yml", "cases:\n- {name: a, criterion: b, turns: [{user: hi}]}"))
