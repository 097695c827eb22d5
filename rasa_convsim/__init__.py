"""Test Rasa assistants with simulated customers. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rasa_convsim.api.suites import run, run_async
    from rasa_convsim.conversation import (
        ActionRan,
        Button,
        Conversation,
        Crash,
        Entity,
        FlowChanged,
        Message,
        Said,
        SessionChanged,
        SlotSet,
        ToolCalled,
        Turn,
        Understanding,
    )
    from rasa_convsim.errors import AssistantUnavailable, ConvsimError, InvalidFiles, UsageError
    from rasa_convsim.results import SuiteResult
    from rasa_convsim.running import Options, RunEnded
    from rasa_convsim.running.hooks import HookedRun

__all__ = [
    "ActionRan",
    "AssistantUnavailable",
    "Button",
    "Conversation",
    "ConvsimError",
    "Crash",
    "Entity",
    "FlowChanged",
    "HookedRun",
    "InvalidFiles",
    "Message",
    "Options",
    "RunEnded",
    "Said",
    "SessionChanged",
    "SlotSet",
    "SuiteResult",
    "ToolCalled",
    "Turn",
    "Understanding",
    "UsageError",
    "run",
    "run_async",
]

_MODULES = ("errors", "conversation", "running.hooks", "api.suites")
"""Where the public names are, the quickest to import first."""


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing one part of the package does not import them all.
    if name in __all__:
        homes = (import_module(f"{__name__}.{module}") for module in _MODULES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
