"""Gets a project's assistant ready to talk."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from rasa_convsim.assistants.driven import DrivenAssistant
from rasa_convsim.assistants.driver import Driver, Json
from rasa_convsim.assistants.endpoints import Endpoints
from rasa_convsim.assistants.models import Model, newest_model
from rasa_convsim.assistants.protocol import Assistant, Identity, Target
from rasa_convsim.assistants.training import train
from rasa_convsim.errors import AssistantUnavailable, UsageError, shown
from rasa_convsim.project import Layout

# Imported code cannot be unloaded, so the driver lasts as long as the process. It does nothing until asked to load.
_DRIVER = Driver()


@asynccontextmanager
async def connect(layout: Layout, target: Target, notify: Callable[[str], None]) -> AsyncIterator[Assistant]:
    """Load the assistant in this process, training it first if need be. Meanwhile its folder is the current one."""
    endpoints = Endpoints.read(layout.endpoints)
    model = Model.read(await _archive(layout, target, notify))
    _require_rasa()
    notify(f"Loading {model.path.name}")
    try:
        loaded = await asyncio.wrap_future(_DRIVER.submit(_load_request(layout, target, model, endpoints)))
        if "error" in loaded:
            raise (UsageError if loaded["usage"] else AssistantUnavailable)(loaded["error"])
        yield DrivenAssistant(_DRIVER.submit, _identity(layout, model, endpoints, loaded), target.turn_timeout)
    finally:
        _DRIVER.submit({"op": "shutdown"})


async def _archive(layout: Layout, target: Target, notify: Callable[[str], None]) -> Path:
    place = target.model.resolve() if target.model else layout.root / "models"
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
    if layout.config:
        _require_rasa()
        notify("Training a model")
    return await train(layout, place, sys.executable, target.show_logs)


def _require_rasa() -> None:
    if find_spec("rasa") is None or find_spec("rasa_sdk") is None:
        raise AssistantUnavailable(
            f"Rasa is not installed for {sys.executable}. Install rasa-convsim into the assistant's own environment, "
            "after Rasa. On Python 3.10 that is `pip install rasa==3.6.21`; Rasa 3.6 runs on nothing newer."
        )


def _load_request(layout: Layout, target: Target, model: Model, endpoints: Endpoints) -> Json:
    parts = {"domain": layout.domain, "config": layout.config, "data": layout.data}
    files = {name: path and str(path) for name, path in parts.items()}
    return {
        "op": "load",
        "root": str(layout.root),
        "model": str(model.path),
        "endpoints": asdict(endpoints),
        "compare_with": files if layout.domain and not model.is_ours else None,
        "show_logs": target.show_logs,
    }


def _identity(layout: Layout, model: Model, endpoints: Endpoints, loaded: Json) -> Identity:
    warnings = [model.staleness(layout, loaded["domain_changes"]), *loaded["warnings"]]
    if endpoints.has_nlu_server:
        warnings.append("endpoints.yml names an NLU server, which is not used: the model's own NLU is tested.")
    return Identity(model.path.name, loaded["model_id"], loaded["rasa_version"], tuple(filter(None, warnings)))
