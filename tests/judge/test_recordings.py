"""Replaying the judge. The sample was recorded by 1c38407, on a real agent with cards and custom actions."""

import asyncio
import json
from pathlib import Path

import pytest

from rasa_convsim.conversation import Conversation
from rasa_convsim.conversation.trackers import translate
from rasa_convsim.results import Ending, RunId
from rasa_convsim.running.judging import JudgeRunner
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import open_workspace
from tests.support.provider import ruling

SAMPLE = Path(__file__).parents[1] / "formats" / "judge_recording_1"
EVENTS = json.loads((SAMPLE / "events.json").read_text())
OWN_PROMPTS = {"criteria_judge_prompt": "criteria.jinja2", "metrics_judge_prompt": "metrics.jinja2"}


def judge_rooms(events, **flags):
    whole = translate(events)
    steps = tuple(Conversation((turn,)) for turn in whole.turns[1:])
    played = PlayedConversation(Ending(reason="script_done"), whole, steps, events=tuple(events))
    with open_workspace((), None) as workspace:
        scenario, options = workspace.scenarios[0].scenario, RunOptions(**flags)
        providers = Providers(workspace.conftest, options)
        runner = JudgeRunner.of(workspace, [scenario], options, providers)
        with providers.metered(RunId(slug="rooms", index=1)) as meter:
            return asyncio.run(runner.judge_run(scenario, played, meter))


@pytest.mark.parametrize(
    ("folder", "prompts", "scores"),
    [("built_in", {}, {"accuracy": 90}), ("own_prompts", OWN_PROMPTS, {"zest": 4, "accuracy": 90})],
)
def test_a_recording_of_the_first_release_gives_the_verdicts_that_it_gave(judged, folder, prompts, scores):
    for name in OWN_PROMPTS.values():
        judged.files.write(name, (SAMPLE / name).read_text())
    judged.files.write("eval/scenarios/rooms.yml", (SAMPLE / "rooms.yml").read_text())
    judged.files.settings(evaluation=prompts)

    judgement = judge_rooms(EVENTS, replay=SAMPLE / folder)

    assert judgement.error is None
    assert [check.status for check in judgement.checks] == ["holds", "holds", "holds", "holds", "unmet", "holds"]
    assert {metric.name: metric.score for metric in judgement.assessment.metrics} == scores


@pytest.mark.parametrize("prompts", [{}, {"criteria_judge_prompt": "criteria.jinja2"}])
def test_a_new_recording_replays_on_another_day_but_not_on_other_evidence(judged, provider, prompts):
    provider.answer("judge", ruling(True))
    judged.files.write("criteria.jinja2", "{{ today }}\n{{ criteria_text }}\n{{ event_ledger }}")
    judged.files.scenario("rooms", steps=[{"user": "rooms"}, {"user": "price"}], goals={"criteria": ["It helps"]})
    judged.files.settings(evaluation={"llm": provider.llm("judge"), **prompts})
    judge_rooms(EVENTS, record="tapes")
    later = [event | {"timestamp": event["timestamp"] + 3 * 86400} for event in EVENTS]
    # The change lies in the part of a long value that the first release left out.
    terms = "No pets. " * 395 + "No cats. " + "No pets. " * 64
    changed = [event | {"value": terms} if event.get("name") == "terms" else event for event in EVENTS]

    assert judge_rooms(later, replay="tapes").error is None
    assert "differs" in judge_rooms(changed, replay="tapes").error
