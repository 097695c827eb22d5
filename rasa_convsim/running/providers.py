"""From flags and settings to the models that a suite calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from rasa_convsim.errors import UsageError
from rasa_convsim.llm import Llm, Meter, ModelChoice
from rasa_convsim.results import RunId
from rasa_convsim.scenario import Conftest
from rasa_convsim.values import Written

Section = Literal["simulation", "evaluation"]

_WAYS_ROUND = {"simulation": "--user offline", "evaluation": "--assertions-only"}


class ProviderOptions(Written):
    """The flags that say which models are called."""

    user_model: str | None = None
    judge_model: str | None = None


class Providers:
    """Hands out models, and keeps account of their use."""

    def __init__(self, conftest: Conftest, options: ProviderOptions) -> None:
        self._conftest = conftest
        self._flags = {"simulation": options.user_model, "evaluation": options.judge_model}
        self.models: dict[str, str] = {}
        """The name of each section's model, once it has been handed out."""
        self.stop_reason: str | None = None
        """Why no further run should begin."""

    def choice(self, section: Section) -> ModelChoice | None:
        """The section's model, with the flag applied. Asking needs no key."""
        configured: ModelChoice | None = getattr(self._conftest, section).llm
        if (flag := self._flags[section]) is None:
            return configured
        return configured.switched_to(flag) if configured else ModelChoice(model=flag)

    def llm(self, section: Section, choice: ModelChoice) -> Llm:
        """A model that will be called, under the section's limits."""
        self.models.setdefault(section, choice.name)
        try:
            return Llm(choice, getattr(self._conftest, section).max_concurrent_llm_calls)
        except ValueError as error:
            raise UsageError(
                f"{section}.llm cannot be called: {error}. {_WAYS_ROUND[section]} runs without it"
            ) from None

    @contextmanager
    def metered(self, run: RunId) -> Iterator[Meter]:
        """The meter through which all of one run's calls go."""
        yield Meter()
