"""A `JudgeRunner` with a loopback judge, for conversations that are built and not played."""

import asyncio

import pytest

from rasa_convsim.conversation import Conversation
from rasa_convsim.llm import Meter
from rasa_convsim.results import Ending
from rasa_convsim.running.judging import JudgeRunner
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.outcome import decide
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import open_workspace
from tests.support.suites import Suite


class Judged:
    def __init__(self, root, provider):
        self.files, self.provider = Suite(root, root), provider

    def runner(self, goals=None, judge=None, evaluation=None, steps=({"user": "hi"},)):
        evaluation = {"llm": self.provider.llm("judge"), **(evaluation or {})}
        self.files.settings({"judge": judge or {}}, evaluation=evaluation)
        self.files.scenario(steps=list(steps), goals=goals or {})
        with open_workspace((), None) as workspace:
            scenario, options = workspace.scenarios[0].scenario, RunOptions()
            return JudgeRunner.of(workspace, [scenario], options, Providers(workspace.conftest, options)), scenario

    def outcome(self, conversation, *replies, strict=False, events=(), **asked):
        """The outcome and the judgement."""
        self.provider.answer("judge", *replies)
        runner, scenario = self.runner(**asked)
        steps = tuple(Conversation((turn,)) for turn in conversation.turns[1:])
        played = PlayedConversation(Ending(reason="script_done"), conversation, steps, events=events)
        judgement = asyncio.run(runner.judge_run(scenario, played, Meter()))
        return decide(played, judgement.checks, judgement.error, strict=strict).outcome, judgement

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.provider.asked("judge")]


@pytest.fixture
def judged(tmp_path, monkeypatch, provider):
    monkeypatch.chdir(tmp_path)
    return Judged(tmp_path.resolve(), provider)
