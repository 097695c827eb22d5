"""Gets a project's assistant ready to talk: in this process, in hosts, warm, or on a server."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import NoReturn

from rasa_convsim.assistants.before_training import check_before_training
from rasa_convsim.assistants.driven import DrivenAssistant, Submit
from rasa_convsim.assistants.driver import Driver, Json
from rasa_convsim.assistants.endpoints import Endpoints
from rasa_convsim.assistants.hosting import echo, hosted
from rasa_convsim.assistants.interpreters import find_python
from rasa_convsim.assistants.models import Model, changed_since, listed, model_name, newest_model
from rasa_convsim.assistants.protocol import Assistant, Identity, Target
from rasa_convsim.assistants.training import train
from rasa_convsim.assistants.warm.client import free_host
from rasa_convsim.assistants.warm.fingerprint import fingerprint_of
from rasa_convsim.assistants.warm.folder import CannotKeepWarm, private_folder
from rasa_convsim.assistants.workers import Workers
from rasa_convsim.errors import AssistantUnavailable, UsageError, shown
from rasa_convsim.project import Layout

Notify = Callable[[str], None]
_Held = tuple[Submit, Json]
"""A driver, and its answer to `load`."""

# Imported code cannot be unloaded, so the driver lasts as long as the process. It does nothing until asked to load.
_DRIVER = Driver(in_host=False)
_SHUTDOWN_SECONDS = 6


@asynccontextmanager
async def connect(
    layout: Layout, target: Target, notify: Notify, meanwhile: Callable[[], None] = lambda: None
) -> AsyncIterator[Assistant]:
    """The assistant, trained first if need be. While this process holds it, its folder is the current one.

    `meanwhile` is called once hosts are under way, when this process has nothing to do but wait for them.
    """
    if target.server:
        from rasa_convsim.assistants.served import served  # httpx is slow to import.

        notify(f"Connecting to {target.server.url}")
        connection = served(target.server, target.turn_timeout)
    else:
        connection = _local(layout, target, notify, meanwhile)
    async with connection as assistant:
        yield assistant


def is_in_process(assistant: Assistant) -> bool:
    """Whether this process holds it, and will go on doing so after the connection ends."""
    return isinstance(assistant, DrivenAssistant) and assistant.submit == _DRIVER.submit


@asynccontextmanager
async def _local(
    layout: Layout, target: Target, notify: Notify, meanwhile: Callable[[], None]
) -> AsyncIterator[Assistant]:
    endpoints = Endpoints.read(layout.endpoints)
    loading = _Loading(layout, target, endpoints, notify, meanwhile)
    async with AsyncExitStack() as stack:
        model, held = await loading.load(stack)
        # Only Rasa can compare a domain with that of a model from `rasa train`, so this is known no earlier.
        if (changes := held[0][1]["domain_changes"]) and not target.model:
            notify(f"The domain of {model.path.name} differs from the project's ({listed(changes)})")
            await stack.aclose()
            loading = _Loading(layout, replace(target, train=True), endpoints, notify, meanwhile)
            model, held = await loading.load(stack)
        identity = _identity(layout, model, endpoints, held[0][1], loading.warnings)
        workers = [DrivenAssistant(submit, identity, target.turn_timeout) for submit, _ in held]
        another = partial(loading.another_host, stack, model, identity)
        yield workers[0] if is_in_process(workers[0]) else Workers(workers, another)


@dataclass
class _Loading:
    """One connection's way to loaded drivers. Each slow step is taken once at most, and only if it is needed."""

    layout: Layout
    target: Target
    endpoints: Endpoints
    notify: Notify
    meanwhile: Callable[[], None]
    warnings: list[str] = field(default_factory=list)

    async def load(self, stack: AsyncExitStack) -> tuple[Model, list[_Held]]:
        """Drivers that have all loaded the same assistant."""
        model, held = await (self.warm(stack) if self.target.keep_warm else self.cold(stack))
        for _, loaded in held:
            if "error" in loaded:
                raise (UsageError if loaded["usage"] else AssistantUnavailable)(loaded["error"])
        if len({(loaded["model_id"], loaded["code_hash"]) for _, loaded in held}) > 1:
            raise AssistantUnavailable("The model or the actions changed while the workers loaded them. Run again.")
        return model, held

    async def another_host(self, stack: AsyncExitStack, model: Model, identity: Identity) -> DrivenAssistant:
        """A host in place of one that has ended. It is not kept warm."""
        target = replace(self.target, model=model.path, train=False, workers=1, keep_warm=None, own_process=True)
        _, [(submit, loaded)] = await replace(self, target=target, meanwhile=lambda: None).load(stack)
        if (loaded["model_id"], loaded["code_hash"]) != (identity.model_id, identity.code_hash):
            raise AssistantUnavailable("the model or the actions have changed since the command began")
        return DrivenAssistant(submit, identity, target.turn_timeout)

    async def cold(self, stack: AsyncExitStack) -> tuple[Model, list[_Held]]:
        """Drivers that end with the stack, or that of this process."""
        target = self.target
        model, python, request = await self._prepared(await self._archive())
        # Variables for the assistant must not reach our own LLM calls, nor come after its code has read them.
        if not (python or target.own_process or target.variables or target.workers > 1):
            stack.enter_context(_no_quiet_exit())
            loaded = await _load(stack, _DRIVER.submit, request)
            if not loaded.get("elsewhere"):
                return model, [(_DRIVER.submit, loaded)]
            await stack.aclose()
        host = python or sys.executable, self.layout.root, target.variables, echo if target.show_logs else None
        submits = [await stack.enter_async_context(hosted(*host)) for _ in range(target.workers)]
        self.meanwhile()
        answers = await asyncio.gather(*(_load(stack, submit, request) for submit in submits))
        return model, list(zip(submits, answers, strict=True))

    async def warm(self, stack: AsyncExitStack) -> tuple[Model, list[_Held]]:
        """Drivers that outlast the stack, and that may have been loaded before it."""
        root, target = self.layout.root, self.target
        try:
            folder = private_folder()
        except CannotKeepWarm as obstacle:
            self.warnings.append(f"{obstacle} The assistant was loaded for this command only.")
            return await self.cold(stack)
        archive = await self._archive()
        fingerprint = await asyncio.to_thread(fingerprint_of, root, target, archive)
        hosts = [
            await stack.enter_async_context(free_host(folder, root, target.keep_warm)) for _ in range(target.workers)
        ]
        changes = await asyncio.gather(*(host.resume(root, fingerprint) for host in hosts))
        if cold := [host for host in hosts if not host.state]:
            model, python, request = await self._prepared(archive, max(changes, key=len))
            settings: Json = {"python": python or sys.executable, "root": root, "variables": dict(target.variables)}
            settings["show_logs"] = target.show_logs
            state = {"fingerprint": fingerprint, "trained_at": model.trained_at.isoformat()}
            await asyncio.gather(*(host.start(settings, request, state) for host in cold))
        else:
            self.notify(f"Using {archive.name}, which is warm")
            model = Model(archive, datetime.fromisoformat(hosts[0].state["trained_at"]))
        return model, [(host.submit, host.state["loaded"]) for host in hosts]

    @cached_property
    def _python(self) -> Awaitable[str | None]:
        folders = [self.layout.root, *filter(None, [self.target.home])]
        return asyncio.ensure_future(asyncio.to_thread(find_python, self.target.python, folders))

    async def _archive(self) -> Path:
        archive = _trained(self.layout, self.target)
        if archive and not self.target.model and (changed := changed_since(archive, self.layout)):
            self.notify(f"The {changed} have changed since {archive.name} was trained")
            # It is there already when a change was taken back, or another branch checked out.
            archive = next(archive.parent.glob(model_name(self.layout)), None)
        if archive:
            return archive
        python = await self._python or sys.executable
        if self.layout.config or self.layout.is_mantle:
            endpoints = _endpoints(self.layout, self.target, self.endpoints)
            warning = await check_before_training(self.layout, self.target, python, endpoints)
            self.notify(f"Training a model. {warning}" if warning else "Training a model")
        return await train(self.layout, _models(self.layout, self.target), python, self.target.show_logs, self.notify)

    async def _prepared(self, archive: Path, changed: Sequence[str] = ()) -> tuple[Model, str | None, Json]:
        python, model = await self._python, Model.read(archive)
        where = f" with {shown(Path(python))}" if python else ""
        self.notify(f"Loading {archive.name}{where}" + (f" again: {listed(list(changed))} changed" if changed else ""))
        return model, python, _load_request(self.layout, self.target, model, self.endpoints)


async def _load(stack: AsyncExitStack, submit: Submit, request: Json) -> Json:
    stack.push_async_callback(_shut_down, submit)
    return await asyncio.wrap_future(submit(request))


async def _shut_down(submit: Submit) -> None:
    done = submit({"op": "shutdown"})
    if not done.done():
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(done), _SHUTDOWN_SECONDS)


def _models(layout: Layout, target: Target) -> Path:
    return target.model.resolve() if target.model else layout.root / "models"


def _trained(layout: Layout, target: Target) -> Path | None:
    """The archive to load, or None if one is to be trained."""
    place = _models(layout, target)
    if target.model and not place.exists():
        raise UsageError(f"There is no model at {shown(place)}. Correct --model, or leave it out to use the project's.")
    if place.is_file() and target.model:
        if target.train:
            raise UsageError(f"--train makes a new model, but --model names {shown(place)}. Leave out one of them.")
        return place
    if not target.train and (newest := newest_model(place)):
        return newest
    if target.model and not target.train:
        raise UsageError(f"There is no model (*.tar.gz) in {shown(place)}. Correct --model, or add --train.")
    return None


def _load_request(layout: Layout, target: Target, model: Model, endpoints: Endpoints) -> Json:
    parts = {"domain": layout.domain, "config": layout.config, "data": layout.data}
    files = {name: path and str(path) for name, path in parts.items()}
    return {
        "op": "load",
        "root": str(layout.root),
        "model": str(model.path),
        "endpoints": _endpoints(layout, target, endpoints),
        "compare_with": files if layout.domain and not model.is_ours else None,
        "show_logs": target.show_logs,
        "shortcuts": target.shortcuts,
    }


def _endpoints(layout: Layout, target: Target, endpoints: Endpoints) -> Json:
    backends = {"actions_url": target.actions_url, "stubs_only": target.stubs_only}
    return {**asdict(endpoints), **backends, "file": layout.endpoints and str(layout.endpoints)}


def _identity(layout: Layout, model: Model, endpoints: Endpoints, loaded: Json, own: list[str]) -> Identity:
    warnings = [model.staleness(layout, loaded["domain_changes"]), *loaded["warnings"], *own]
    if endpoints.has_nlu_server:
        warnings.append("endpoints.yml names an NLU server, which is not used: the model's own NLU is tested.")
    told = {key: loaded[key] for key in ("model_id", "rasa_version", "engine", "uses_llm", "code_hash")}
    return Identity(model=model.path.name, warnings=tuple(filter(None, warnings)), **told)


@contextmanager
def _no_quiet_exit() -> Iterator[None]:
    """An action's `os._exit(0)` would end the command as a pass. Here it crashes the action, as `sys.exit` does."""
    real, process = os._exit, os.getpid()

    def exit_thread(status: int) -> NoReturn:
        if os.getpid() == process and threading.current_thread() is not threading.main_thread():
            raise SystemExit(status)
        real(status)

    os._exit = exit_thread
    try:
        yield
    finally:
        os._exit = real
