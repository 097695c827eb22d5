"""What would stop every conversation, and can be known before the minutes that training takes."""

import asyncio
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.driver.outages import address
from rasa_convsim.assistants.hosting import hosted
from rasa_convsim.assistants.protocol import Target
from rasa_convsim.errors import AssistantUnavailable, UsageError
from rasa_convsim.project import Layout
from rasa_convsim.project.sections import as_list, as_map

_CONNECT_SECONDS = 3


async def check_before_training(layout: Layout, target: Target, python: str, endpoints: Json) -> str | None:
    """Raise if the actions or a language model cannot be loaded. Duckling may yet be started, so it gets a warning."""
    pipeline = _pipeline(layout)
    models = {
        name: str(pipeline[name]["model"]) for name in ("SpacyNLP", "MitieNLP") if "model" in pipeline.get(name, ())
    }
    request = {"op": "load", "root": str(layout.root), "model": None, "endpoints": endpoints, "show_logs": False}
    async with hosted(python, layout.root, target.variables, None) as submit:
        loaded = await asyncio.wrap_future(submit({**request, "language_models": models, "mantle": layout.is_mantle}))
    if "error" in loaded:
        raise (UsageError if loaded["usage"] else AssistantUnavailable)(loaded["error"])
    if (duckling := pipeline.get("DucklingEntityExtractor")) is None:
        return None
    url = {**os.environ, **target.variables}.get("RASA_DUCKLING_HTTP_URL") or duckling.get("url")
    if url and not await asyncio.to_thread(_answers, str(url)):
        return f"Duckling does not answer at {address(str(url))}. Start it now: no message is understood without it"
    return None


def _pipeline(layout: Layout) -> Mapping[str, dict[str, Any]]:
    """The components by name. What is wrong with a config is left for Rasa to say."""
    return {str(each.get("name")): each for each in map(as_map, as_list(layout.read_config().get("pipeline")))}


def _answers(url: str) -> bool:
    with suppress(OSError, ValueError):
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        socket.create_connection((parts.hostname, port), _CONNECT_SECONDS).close()
        return True
    return False
