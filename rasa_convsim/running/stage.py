"""Everything that a run needs besides the assistant itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasa_convsim.results import Ending, Secrets
from rasa_convsim.running.cast import Cast
from rasa_convsim.running.checking import Checker
from rasa_convsim.running.judging import Bench
from rasa_convsim.running.options import StageOptions
from rasa_convsim.running.providers import Providers
from rasa_convsim.running.target import Venue
from rasa_convsim.scenario import Scenario, ScenarioFile, Workspace


@dataclass(frozen=True)
class Stage:
    """Where scenarios are played, by whom, and what rules on them."""

    venue: Venue
    cast: Cast
    checker: Checker
    bench: Bench
    providers: Providers
    secrets: Secrets
    strict: bool

    @classmethod
    def of(cls, workspace: Workspace, files: Sequence[ScenarioFile], options: StageOptions) -> "Stage":
        """Get ready for these scenarios, or raise the `UsageError` that stands in the way. No model is loaded."""
        venue = Venue.of(workspace, options)
        providers = Providers(workspace.conftest, options)
        cast = Cast.of(workspace, files, options, providers)
        playable = [file.scenario for file in files if cast.obstacle(file.scenario) is None]
        return cls(
            venue=venue,
            cast=cast,
            checker=Checker(workspace),
            bench=Bench.of(workspace, playable, options, providers),
            providers=providers,
            secrets=Secrets(workspace.conftest.model_dump(), options.model_dump()),
            strict=workspace.conftest.convsim.strict if options.strict is None else options.strict,
        )

    def obstacle(self, scenario: Scenario) -> Ending | None:
        """Why the scenario must be skipped, if it must."""
        if unplayable := self.cast.obstacle(scenario):
            return unplayable
        if self.bench.judge is None and self.bench.is_needed(scenario) and not self.checker.has_checks(scenario):
            why = "its only checks are criteria, and nothing judges them"
            return Ending(reason="no_judge", detail=f"{why}; set evaluation.llm, or add assertions")
        return None
