"""Gets a project's assistant ready to talk: in this process, in a host, or on a server."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from rasa_convsim.assistants.driven import DrivenAssistant, Submit
from rasa_convsim.assistants.driver import Driver, Json
from rasa_convsim.assistants.endpoints import Endpoints
from rasa_convsim.assistants.hosting import hosted
from rasa_convsim.assistants.interpreters import find_python
from rasa_convsim.assistants.models import Model, newest_model
from rasa_convsim.assistants.protocol import Assistant, Identity, Target
from rasa_convsim.assistants.training import train
from rasa_convsim.errors import AssistantUnavailable, UsageError, shown
from rasa_convsim.project import Layout

Notify = Callable[[str], None]

# Imported code cannot be unloaded, so the driver lasts as long as the process. It does nothing until asked to load.
_DRIVER = Driver()
_SHUTDOWN_SECONDS = 6


@asynccontextmanager
async def connect(layout: Layout, target: Target, notify: Notify) -> AsyncIterator[Assistant]:
    """The assistant, trained first if need be. While this process holds it, its folder is the current one."""
    if target.server:
        from rasa_convsim.assistants.served import served  # httpx is slow to import.

        notify(f"Connecting to {target.server.url}")
        connection = served(target.server, target.turn_timeout)
    else:
        connection = _local(layout, target, notify)
    async with connection as assistant:
        yield assistant


@asynccontextmanager
async def _local(layout: Layout, target: Target, notify: Notify) -> AsyncIterator[Assistant]:
    endpoints = Endpoints.read(layout.endpoints)
    archive = _trained(layout, target)
    python = await asyncio.to_thread(find_python, target.python, [layout.root, *filter(None, [target.home])])
    if archive is None:
        if layout.config:
            notify("Training a model")
        archive = await train(layout, _models(layout, target), python or sys.executable, target.show_logs)
    model = Model.read(archive)
    notify(f"Loading {model.path.name}" + (f" with {shown(Path(python))}" if python else ""))
    async with AsyncExitStack() as stack:
        submit, loaded = await _held(stack, layout, target, python, _load_request(layout, target, model, endpoints))
        if "error" in loaded:
            raise (UsageError if loaded["usage"] else AssistantUnavailable)(loaded["error"])
        yield DrivenAssistant(submit, _identity(layout, model, endpoints, loaded), target.turn_timeout)


async def _held(
    stack: AsyncExitStack, layout: Layout, target: Target, python: str | None, request: Json
) -> tuple[Submit, Json]:
    """The driver that takes the assistant, and its answer."""
    # Variables for the assistant must not reach our own LLM calls, nor come after its code has read them.
    if not (python or target.own_process or target.variables):
        loaded = await _load(stack, _DRIVER.submit, request)
        if not loaded.get("elsewhere"):
            return _DRIVER.submit, loaded
        await stack.aclose()
    host = hosted(python or sys.executable, layout.root, target.variables, target.show_logs)
    submit = await stack.enter_async_context(host)
    return submit, await _load(stack, submit, request)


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
    backends = {"actions_url": target.actions_url, "stubs_only": target.stubs_only}
    return {
        "op": "load",
        "root": str(layout.root),
        "model": str(model.path),
        "endpoints": {**asdict(endpoints), **backends, "file": layout.endpoints and str(layout.endpoints)},
        "compare_with": files if layout.domain and not model.is_ours else None,
        "show_logs": target.show_logs,
    }


def _identity(layout: Layout, model: Model, endpoints: Endpoints, loaded: Json) -> Identity:
    warnings = [model.staleness(layout, loaded["domain_changes"]), *loaded["warnings"]]
    if endpoints.has_nlu_server:
        warnings.append("endpoints.yml names an NLU server, which is not used: the model's own NLU is tested.")
    told = {key: loaded[key] for key in ("model_id", "rasa_version", "engine", "uses_llm", "code_hash")}
    return Identity(model=model.path.name, warnings=tuple(filter(None, warnings)), **told)
