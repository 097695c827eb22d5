"""From flags, settings and a scenario to the assistant's side of a run."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from rasa_convsim.assistants import Assistant, Start, Target, connect
from rasa_convsim.assistants.protocol import NO_STUBS
from rasa_convsim.assistants.seeds import split_seeds
from rasa_convsim.errors import UsageError, suggestion
from rasa_convsim.project import files_under
from rasa_convsim.project.skills import seed_fields
from rasa_convsim.running.backend import RunLock
from rasa_convsim.running.environments import TargetOptions, chosen_environment, target_of
from rasa_convsim.running.hooks import HookedRun, Hooks, SetupFailure
from rasa_convsim.scenario import Scenario, Workspace
from rasa_convsim.scenario.setup import Stub

__all__ = ["AssistantSetup", "SetupFailure", "TargetOptions"]


@dataclass(frozen=True)
class AssistantSetup:
    """Where conversations take place. Its paths are absolute."""

    workspace: Workspace
    target: Target
    environment: str | None
    stubs: Mapping[str, Stub]
    """The settings' own, by action or by `slug::action`."""
    seeds: frozenset[str]
    before: Hooks
    after: Hooks
    lock: RunLock

    @classmethod
    def of(cls, workspace: Workspace, options: TargetOptions) -> "AssistantSetup":
        """Combine flags and settings, or raise the `UsageError` that stands in the way."""
        chosen = chosen_environment(workspace.conftest.convsim, options.env)
        target = target_of(chosen, options, workspace.root)
        if target.server is None:
            workspace.project.require()
        _check_stubs(chosen.stub_custom_actions, workspace, target)
        return cls(
            workspace=workspace,
            target=target,
            environment=options.env,
            stubs=chosen.stub_custom_actions,
            seeds=seed_fields(workspace.project.layout.root),
            before=Hooks.load("before_run", chosen.before_run, workspace.root),
            after=Hooks.load("after_run", chosen.after_run, workspace.root),
            lock=RunLock(workspace.root),
        )

    def connect(
        self, notify: Callable[[str], None], workers: int = 1, meanwhile: Callable[[], None] = lambda: None
    ) -> AbstractAsyncContextManager[Assistant]:
        """The assistant, ready to talk while the block lasts."""
        return connect(self.workspace.project.layout, replace(self.target, workers=workers), notify, meanwhile)

    @asynccontextmanager
    async def prepared(self, scenario: Scenario, slug: str, conversation_id: str, seed: int) -> AsyncIterator[Start]:
        """How one run's conversation begins; the block is that conversation."""
        setup = scenario.setup
        stubs, failing = self._stubs_of(scenario, slug), {each.action: each.times for each in setup.failing_actions}
        if self.target.server and (stubs or failing):
            raise SetupFailure(NO_STUBS)
        run = HookedRun(
            slug=slug,
            tags=tuple(scenario.tags),
            conversation_id=conversation_id,
            seed=seed,
            slots=deepcopy(setup.initial_slots),
            metadata={"is_simulation": True, **deepcopy(setup.metadata)},
            environment=self.environment,
            action_environment=dict(self.target.variables),
        )
        try:
            await self.before.run(run)
            slots, seeds = split_seeds(run.slots, self.seeds)
            yield Start(seed, slots, run.metadata, stubs=stubs, failing=failing, seeds=seeds)
        except BaseException:
            # Half-made test data is cleared too, but it is the first failure that explains the run.
            with suppress(SetupFailure):
                await self.after.run(run)
            raise
        await self.after.run(run)

    def _stubs_of(self, scenario: Scenario, slug: str) -> dict[str, dict[str, Any]]:
        shared = {name: stub for name, stub in self.stubs.items() if "::" not in name}
        own = {name.rpartition("::")[2]: stub for name, stub in self.stubs.items() if name.startswith(f"{slug}::")}
        stubs = {**shared, **own, **scenario.setup.stub_custom_actions}
        return {action: stub.model_dump(mode="json") for action, stub in stubs.items()}


def _check_stubs(stubs: Mapping[str, Stub], workspace: Workspace, target: Target) -> None:
    """A stub that is misspelt, or that cannot work, would let the real action run."""
    if target.server and any("::" not in name for name in stubs):
        raise UsageError(
            "conftest.yml stubs actions, but a running server calls its own. To let them really run, "
            'name the server under "environments" with "stub_custom_actions: {}", and choose it with --env'
        )
    if workspace.project.layout.is_mantle and (stubs or target.stubs_only or target.actions_url):
        raise UsageError(
            "Mantle runs its tools itself, so they cannot be stubbed or sent to an action server: each would really "
            'run. Leave out --actions, "actions" and "stub_custom_actions", and give the tools a test backend, '
            'for example through "action_environment"'
        )
    actions = workspace.project.names("action")
    for name in stubs:
        slug, _, action = name.rpartition("::")
        if actions is not None and action not in actions:
            raise UsageError(f'conftest.yml stubs "{action}", which is no action; {suggestion(action, actions)}')
        if slug and slug not in (slugs := _slugs(workspace)):
            raise UsageError(f'conftest.yml has a stub for "{slug}", which is no scenario; {suggestion(slug, slugs)}')


def _slugs(workspace: Workspace) -> set[str]:
    on_disk = files_under(workspace.eval_folder / "scenarios")
    return {file.slug for file in workspace.scenarios} | {path.stem for path in on_disk if path.exists()}
