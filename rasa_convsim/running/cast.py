"""Who plays each scenario."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.llm import Meter
from rasa_convsim.project import Project
from rasa_convsim.results import Ending
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.options import StageOptions
from rasa_convsim.running.play import Played, play
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import Scenario, ScenarioFile, Workspace
from rasa_convsim.users import OfflineUser, PlayedUser, Simulator, User, missing_words


@dataclass(frozen=True)
class Cast:
    """The users at a suite's disposal."""

    workspace: Workspace
    simulator: Simulator | None

    @classmethod
    def of(
        cls, workspace: Workspace, files: Sequence[ScenarioFile], options: StageOptions, providers: Providers
    ) -> "Cast":
        """Set up a model only if these scenarios will call it, so that no other needs a key."""
        choice = None if options.user == "offline" else providers.choice("simulation")
        if options.user == "llm" and choice is None:
            raise UsageError("--user llm needs a model; set simulation.llm in eval/conftest.yml, or pass --user-model")
        if choice and any(file.scenario.simulated for file in files):
            prompt = workspace.prompt_file(workspace.conftest.simulation.simulated_user_prompt)
            return cls(workspace, Simulator.of(providers.llm("simulation", choice), prompt))
        _check_words(files, workspace.project)
        return cls(workspace, None)

    def kind_of_user(self, scenario: Scenario) -> Literal["scripted", "offline", "llm", "custom"] | None:
        """Who plays the scenario, if anybody can."""
        if not scenario.simulated:
            return "scripted"
        return "llm" if self.simulator else "offline" if scenario.user else None

    def obstacle(self, scenario: Scenario) -> Ending | None:
        """Why nobody can play the scenario, if that is so."""
        if self.kind_of_user(scenario):
            return None
        why = 'no LLM plays the user, and the scenario has no "user" data for the offline one'
        return Ending(reason="no_user", detail=f"{why}; set simulation.llm, or add it")

    async def play(self, scenario: Scenario, dialogue: Dialogue, seed: int, meter: Meter) -> Played:
        """Hold one run's conversation."""
        max_turns = scenario.max_turns or self.workspace.conftest.convsim.max_turns
        return await play(scenario, self._user(scenario, seed, meter), dialogue, max_turns)

    def _user(self, scenario: Scenario, seed: int, meter: Meter) -> User | None:
        if scenario.simulated and self.simulator:
            return PlayedUser(self.simulator, scenario, self.workspace.project, seed, meter)
        if scenario.simulated and scenario.user:
            return OfflineUser(scenario.user, self.workspace.project, scenario.setup.initial_slots, seed)
        return None


def _check_words(files: Sequence[ScenarioFile], project: Project) -> None:
    faults = [
        file.document.fault(("scenario", "user", *location), message)
        for file in files
        if file.scenario.user and file.scenario.simulated
        for location, message in missing_words(file.scenario.user, project)
    ]
    if faults:
        raise InvalidFiles(faults)
