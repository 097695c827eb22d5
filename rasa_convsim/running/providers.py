"""From flags and settings to the models that a suite calls."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal

from rasa_convsim.conversation.masks import Masks
from rasa_convsim.errors import UsageError, shown
from rasa_convsim.llm import Llm, Meter, ModelChoice
from rasa_convsim.llm.account import Account, ConcurrencyLimit
from rasa_convsim.llm.litellm_calls import preload
from rasa_convsim.llm.replay import Player, Recorder, Rewrite
from rasa_convsim.results import RunId, Secrets
from rasa_convsim.running.recordings import Recordings
from rasa_convsim.scenario import Conftest
from rasa_convsim.scenario.providers import Cap
from rasa_convsim.values import UserInput

Section = Literal["simulation", "evaluation"]

_SECTIONS: tuple[Section, ...] = ("simulation", "evaluation")
_WAYS_ROUND = {"simulation": "--user offline", "evaluation": "--assertions-only"}


class ProviderOptions(UserInput):
    """The flags that say which models are called."""

    user_model: str | None = None
    judge_model: str | None = None
    max_cost: Cap | None = None
    record: Path | None = None
    replay: Path | None = None


class Providers:
    """Hands out models, and keeps account of their use."""

    def __init__(self, conftest: Conftest, options: ProviderOptions, *secret_sources: dict[str, Any]) -> None:
        if options.record and options.replay:
            raise UsageError("--record calls the models and --replay does not; pass one of them")
        settings = conftest.convsim
        self._conftest = conftest
        self._flags = {"simulation": options.user_model, "evaluation": options.judge_model}
        self._limits = {
            section: ConcurrencyLimit(getattr(conftest, section).max_concurrent_llm_calls) for section in _SECTIONS
        }
        self._secret_sources: list[dict[str, Any]] = [conftest.model_dump(), options.model_dump(), *secret_sources]
        self._secrets = Secrets(*self._secret_sources)
        self._account = Account(options.max_cost or settings.max_cost, settings.prices, self._hidden_in_error)
        self._record = Recordings.to_write(options.record) if options.record else None
        self._replay = Recordings.to_read(options.replay) if options.replay else None
        self._recorded = self._replay.models() if self._replay else {}
        self.models: dict[str, str] = {}
        """The name of each section's model, once it has been handed out."""

    @property
    def stop_reason(self) -> str | None:
        """Why no further run should begin: a bad key, or the spending cap."""
        return self._account.stop_reason

    @stop_reason.setter
    def stop_reason(self, reason: str | None) -> None:
        self._account.stop_reason = reason

    def choice(self, section: Section) -> ModelChoice | None:
        """The section's model, with the flag applied; in a replay, the one that was recorded. Asking needs no key."""
        configured: ModelChoice | None = getattr(self._conftest, section).llm
        if (flag := self._flags[section]) is not None:
            configured = configured.switched_to(flag) if configured else ModelChoice(model=flag)
        # Where nothing was recorded the settings stand, so that a new criterion is an error and not left unjudged.
        if not (recorded := self._recorded.get(section)):
            return configured
        if flag and not any(f"/{name}".endswith(f"/{flag}") for name in recorded):
            raise UsageError(f"the recording was made with {recorded[0]}, not {flag}; drop the flag, or record again")
        return configured if configured and configured.name in recorded else ModelChoice(model=recorded[0])

    def llm(self, section: Section, choice: ModelChoice) -> Llm:
        """A model that will be called, under the section's limits."""
        self.models.setdefault(section, choice.name)
        if self._replay:
            return Llm(choice, self._limits[section], live=False)
        try:
            # A key may come from a variable whose name does not give it away.
            self._secret_sources.append(choice.arguments())
            self._secrets = Secrets(*self._secret_sources)
            return Llm(choice, self._limits[section], self._account)
        except ValueError as error:
            raise UsageError(
                f"{section}.llm cannot be called: {error}. {_WAYS_ROUND[section]} runs without it"
            ) from None

    def get_ready(self) -> None:
        """Begin what would hold up the first call, if one will be made."""
        if self.models and not self._replay:
            preload()

    @contextmanager
    def metered(self, run: RunId, from_hooks: Mapping[str, Any] | None = None) -> Iterator[Meter]:
        """The meter through which all of one run's calls go. A run that is interrupted leaves no recording.

        `from_hooks` holds further secrets, and may be filled until the first call.
        """
        secrets = cache(lambda: self._secrets.including(from_hooks or {}))

        def hidden(text: str) -> str:
            return secrets().hidden(text)

        if self._replay:
            masks = Masks(self._conftest.convsim.replay_masks)
            yield Meter(player=Player(self._replay.read(run), shown(self._replay.file(run)), masks, hidden))
        elif self._record:
            recorder = Recorder()
            yield Meter(recorder=recorder)
            self._keep(self._record, run, recorder, hidden)
        else:
            yield Meter()

    def _keep(self, folder: Recordings, run: RunId, recorder: Recorder, hidden: Rewrite) -> None:
        # An expired key or an outage must not cost a project the recording that it has.
        if not recorder.drafts or (recorder.met_outage and folder.file(run).exists()):
            return
        used = {section: self.choice(section) for section in _SECTIONS if section in self.models}
        models: dict[str, str] = {section: choice.name for section, choice in used.items() if choice}
        folder.save(run, recorder.recording(models, hidden))

    def _hidden_in_error(self, text: str) -> str:
        return self._secrets.hidden_in_error(text)
