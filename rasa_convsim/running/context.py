"""Everything that a run needs besides the assistant itself."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from rasa_convsim.errors import UsageError
from rasa_convsim.llm import Llm
from rasa_convsim.results import Ending, Secrets
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running.assistant_setup import AssistantSetup
from rasa_convsim.running.checking import Checker
from rasa_convsim.running.judging import JudgeRunner
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.providers import Providers
from rasa_convsim.running.user_factory import UserFactory
from rasa_convsim.scenario import Scenario, ScenarioFile, Workspace


@dataclass(frozen=True)
class RunContext:
    """Where scenarios are played, by whom, and what rules on them."""

    assistant_setup: AssistantSetup
    users: UserFactory
    checker: Checker
    judge_runner: JudgeRunner
    providers: Providers
    secrets: Secrets
    strict: bool
    assertions_only: bool = False

    @classmethod
    def of(cls, workspace: Workspace, files: Sequence[ScenarioFile], options: RunOptions) -> "RunContext":
        """Get ready for these scenarios, or raise the `UsageError` that stands in the way. No model is loaded."""
        assistant_setup = AssistantSetup.of(workspace, options)
        providers = Providers(workspace.conftest, options, configuration(workspace))
        users = UserFactory.of(workspace, files, options, providers)
        playable = [file.scenario for file in files if users.obstacle(file.scenario) is None]
        return cls(
            assistant_setup=assistant_setup,
            users=users,
            checker=Checker(workspace),
            judge_runner=JudgeRunner.of(workspace, playable, options, providers),
            providers=providers,
            secrets=Secrets(configuration(workspace), options.model_dump()),
            strict=workspace.conftest.convsim.strict if options.strict is None else options.strict,
            assertions_only=options.assertions_only,
        )

    @cached_property
    def reviewers(self) -> list[Llm]:
        """The models that can review an LLM-played user, in the order of asking: the judge's, then the user's own."""
        found = []
        if not self.assertions_only and (choice := self.providers.choice("evaluation")):
            # A suite with no criteria needs no key for its judge.
            with suppress(UsageError):
                found.append(self.providers.llm("evaluation", choice))
        if (own := self.users.simulator) and all(own.llm.name != each.name for each in found):
            found.append(own.llm)
        return found

    def obstacle(self, scenario: Scenario) -> Ending | None:
        """Why the scenario must be skipped, if it must."""
        if unplayable := self.users.obstacle(scenario):
            return unplayable
        if (
            self.judge_runner.judge is None
            and self.judge_runner.is_needed(scenario)
            and not self.checker.has_checks(scenario)
        ):
            why = "its only checks are criteria, and nothing judges them"
            return Ending(reason="no_judge", detail=f"{why}; set evaluation.llm, or add assertions")
        return None
