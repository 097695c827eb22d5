"""Who plays each scenario."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rasa_convsim.errors import FileError, InvalidFiles, UsageError
from rasa_convsim.llm import Meter, Prompt
from rasa_convsim.llm.replay import is_v1
from rasa_convsim.project import Project
from rasa_convsim.results import Ending
from rasa_convsim.running.authors import authors_for
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.play import PlayedConversation, Players, Review, play
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import Scenario, ScenarioFile, Workspace
from rasa_convsim.scenario.casting import casting_faults, generators_of
from rasa_convsim.scenario.personas import resolve
from rasa_convsim.users import LlmUser, OfflineUser, User, missing_words
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.custom import CustomUser, Function
from rasa_convsim.users.generated import Author, TurnWriter
from rasa_convsim.users.guard import Guard
from rasa_convsim.users.llm_user import USER_PROMPT, PromptedLlm


@dataclass(frozen=True)
class UserFactory:
    """The users at a suite's disposal."""

    workspace: Workspace
    simulator: PromptedLlm | None
    authors: Mapping[str, Author] = field(default_factory=dict)
    functions: Mapping[str, Function] = field(default_factory=dict)
    language: str | None = None

    @classmethod
    def of(
        cls, workspace: Workspace, files: Sequence[ScenarioFile], options: RunOptions, providers: Providers
    ) -> "UserFactory":
        """Set up a model only if these scenarios will call it, so that no other needs a key."""
        settings, offline = workspace.conftest.convsim, options.user == "offline"
        choice = None if offline else providers.choice("simulation")
        if options.user == "llm" and choice is None:
            raise UsageError("--user llm needs a model; set simulation.llm in eval/conftest.yml, or pass --user-model")
        ours = [file for file in files if file.scenario.simulated and not file.scenario.played_by]
        faults = [*casting_faults(files, settings), *(() if choice else _missing_words(ours, workspace.project))]
        if faults:
            raise InvalidFiles(faults)
        simulator = None
        if choice and ours:
            prompt = workspace.prompt_file(workspace.conftest.simulation.simulated_user_prompt)
            simulator = PromptedLlm(providers.llm("simulation", choice), Prompt(prompt or USER_PROMPT))
        authors = authors_for([file.scenario for file in files], workspace, None if offline else providers)
        functions = _functions(files, workspace)
        language = workspace.language if simulator or authors or functions else None
        return cls(workspace, simulator, authors, functions, language)

    def kind_of_user(self, scenario: Scenario) -> Literal["scripted", "offline", "llm", "custom"] | None:
        """Who plays the scenario, if anybody can."""
        if self.obstacle(scenario):
            return None
        if scenario.simulated:
            return "custom" if scenario.played_by else "llm" if self.simulator else "offline"
        sources = [self.authors[step.generator] for step in scenario.steps if step.generator]
        return "llm" if any(isinstance(each, PromptedLlm) for each in sources) else "custom" if sources else "scripted"

    def obstacle(self, scenario: Scenario) -> Ending | None:
        """Why nobody can play the scenario, if that is so."""
        if any(step.generator and step.generator not in self.authors for step in scenario.steps):
            return Ending(reason="no_user", detail='no LLM words its "generate" step; set simulation.llm')
        if not scenario.simulated or scenario.played_by or self.simulator or scenario.user:
            return None
        why = 'no LLM plays the user, and the scenario has no "user" data for the offline one'
        return Ending(reason="no_user", detail=f"{why}; set simulation.llm, or add it")

    async def play(
        self, scenario: Scenario, dialogue: Dialogue, seed: int, meter: Meter, review: Review | None = None
    ) -> PlayedConversation:
        """Hold one run's conversation. The scenario is one of `variants_of`."""
        settings = self.workspace.conftest.convsim
        persona = resolve(scenario.persona[0], settings.personas) if scenario.persona else None
        briefing = Briefing(scenario, self.workspace.project, persona, settings.simulation_rules, self.language)
        # Of the attempts at a turn, a recording of format 1 serves only the last.
        retries = 0 if is_v1(meter.player) else settings.guard_retries
        guard = Guard(briefing, retries, {*settings.unguarded, *scenario.unguarded})
        user = self._user(briefing, guard, seed, meter) if scenario.simulated else None
        players = Players(user, TurnWriter(generators_of(settings), self.authors, briefing, guard, seed, meter), review)
        played = await play(scenario, players, dialogue, scenario.max_turns or settings.max_turns)
        return replace(played, lacking=user.lacking) if isinstance(user, OfflineUser) else played

    def _user(self, briefing: Briefing, guard: Guard, seed: int, meter: Meter) -> User:
        scenario = briefing.scenario
        if scenario.played_by:
            return CustomUser(self.functions[scenario.played_by], briefing)
        if self.simulator:
            return LlmUser(self.simulator, briefing, guard, seed, meter)
        assert scenario.user is not None
        return OfflineUser(scenario.user, briefing.project, scenario.setup.initial_slots, seed, briefing.persona)


def _missing_words(files: Sequence[ScenarioFile], project: Project) -> Iterator[FileError]:
    for file in files:
        for location, message in missing_words(file.scenario.user, project) if file.scenario.user else ():
            yield file.document.fault(("scenario", "user", *location), message)


def _functions(files: Sequence[ScenarioFile], workspace: Workspace) -> dict[str, Function]:
    functions = {}
    for file in files:
        if name := file.scenario.played_by:
            try:
                functions[name] = Function.load(name, workspace.root)
            except UsageError as error:
                raise InvalidFiles([file.document.fault(("scenario", "played_by"), str(error))]) from None
    return functions
