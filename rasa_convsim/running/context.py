"""Everything that a run needs besides the assistant itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasa_convsim.results import Ending, Secrets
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

    @classmethod
    def of(cls, workspace: Workspace, files: Sequence[ScenarioFile], options: RunOptions) -> "RunContext":
        """Get ready for these scenarios, or raise the `UsageError` that stands in the way. No model is loaded."""
        assistant_setup = AssistantSetup.of(workspace, options)
        providers = Providers(workspace.conftest, options)
        users = UserFactory.of(workspace, files, options, providers)
        playable = [file.scenario for file in files if users.obstacle(file.scenario) is None]
        return cls(
            assistant_setup=assistant_setup,
            users=users,
            checker=Checker(workspace),
            judge_runner=JudgeRunner.of(workspace, playable, options, providers),
            providers=providers,
            secrets=Secrets(workspace.conftest.model_dump(), options.model_dump()),
            strict=workspace.conftest.convsim.strict if options.strict is None else options.strict,
        )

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
