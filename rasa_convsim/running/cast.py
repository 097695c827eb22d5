"""Who plays each scenario and who judges it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rasa_convsim.errors import InvalidFiles, UsageError, shown
from rasa_convsim.judge import Judge
from rasa_convsim.llm import Llm, Meter, ModelChoice
from rasa_convsim.project import Project
from rasa_convsim.results import Ending
from rasa_convsim.running.options import Options
from rasa_convsim.scenario import Scenario, ScenarioFile, Workspace
from rasa_convsim.users import OfflineUser, PlayedUser, Simulator, User, missing_words


@dataclass(frozen=True)
class Cast:
    """The simulator and the judge; either may be absent."""

    project: Project
    simulator: Simulator | None
    judge: Judge | None

    @property
    def models(self) -> dict[str, str]:
        """The name of the model in each role that has one."""
        roles = {"simulator": self.simulator, "judge": self.judge}
        return {role: player.llm.name for role, player in roles.items() if player}

    def kind_of_user(self, scenario: Scenario) -> Literal["scripted", "offline", "llm"] | None:
        """Who plays the scenario, if anybody can."""
        if not scenario.simulated:
            return "scripted"
        return "llm" if self.simulator else "offline" if scenario.user else None

    def user(self, scenario: Scenario, seed: int, meter: Meter) -> User | None:
        """The simulated user of one run, if the scenario has one."""
        if scenario.simulated and self.simulator:
            return PlayedUser(self.simulator, scenario, self.project, seed, meter)
        if scenario.simulated and scenario.user:
            return OfflineUser(scenario.user, self.project, scenario.setup.initial_slots, seed)
        return None

    def obstacle(self, scenario: Scenario) -> Ending | None:
        """Why the scenario must be skipped, if it must."""
        if self.kind_of_user(scenario) is None:
            why = 'no LLM plays the user, and the scenario has no "user" data for the offline one'
            return Ending(reason="no_user", detail=f"{why}; set simulation.llm, or add it")
        if scenario.has_criteria and not scenario.has_assertions and self.judge is None:
            why = "its only checks are criteria, and nothing judges them"
            return Ending(reason="no_judge", detail=f"{why}; set evaluation.llm, or add assertions")
        return None


def make_cast(workspace: Workspace, files: Sequence[ScenarioFile], options: Options) -> Cast:
    """Set up only the models that these scenarios will call, so that no other needs a key."""
    simulation, evaluation = workspace.conftest.simulation, workspace.conftest.evaluation
    player = None if options.user == "offline" else _chosen(simulation.llm, options.user_model)
    if options.user == "llm" and player is None:
        raise UsageError("--user llm needs a model; set simulation.llm in eval/conftest.yml, or pass --user-model")
    simulator = judge = None
    if player and any(file.scenario.simulated for file in files):
        llm = _connect(player, simulation.max_concurrent_llm_calls, "simulation", "--user offline")
        simulator = Simulator.of(llm, _prompt_file(workspace, simulation.simulated_user_prompt))
    playable = [file for file in files if Cast(workspace.project, simulator, None).kind_of_user(file.scenario)]
    arbiter = None if options.assertions_only else _chosen(evaluation.llm, options.judge_model)
    if arbiter and any(file.scenario.has_criteria for file in playable):
        llm = _connect(arbiter, evaluation.max_concurrent_llm_calls, "evaluation", "--assertions-only")
        judge = Judge(llm, _prompt_file(workspace, evaluation.criteria_judge_prompt))
    if simulator is None:
        _check_words(playable, workspace.project)
    return Cast(workspace.project, simulator, judge)


def _chosen(configured: ModelChoice | None, flag: str | None) -> ModelChoice | None:
    if flag is None:
        return configured
    return configured.switched_to(flag) if configured else ModelChoice(model=flag)


def _connect(choice: ModelChoice, concurrency: int, section: str, way_round: str) -> Llm:
    try:
        return Llm(choice, concurrency)
    except ValueError as error:
        raise UsageError(f"{section}.llm cannot be called: {error}. {way_round} runs without it") from None


def _prompt_file(workspace: Workspace, name: str | None) -> Path | None:
    if name is None:
        return None
    root = workspace.eval_folder.parent
    if not (path := (root / name).resolve()).is_relative_to(root):
        raise UsageError(f'the prompt "{name}" is outside the project; move it into {shown(root)}')
    return path


def _check_words(files: Sequence[ScenarioFile], project: Project) -> None:
    faults = [
        file.document.fault(("scenario", "user", *location), message)
        for file in files
        if file.scenario.user and file.scenario.simulated
        for location, message in missing_words(file.scenario.user, project)
    ]
    if faults:
        raise InvalidFiles(faults)
