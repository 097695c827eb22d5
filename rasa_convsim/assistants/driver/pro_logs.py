"""The failures that Rasa Pro only logs: its tracker shows a healthy turn, or does not show whose fault it was."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Iterator

import structlog

from .messages import Json
from .outages import address
from .tracebacks import one_line, shortened

OUTAGES = {
    "command_generator.predict.error": "command generator",
    "llm_based_command_generator.llm.error": "LLM",
    "llm_based_router.llm.error": "router's LLM",
    "flow_retrieval.query_vector_store.error": "flow retrieval",
    "enterprise_search_policy._generate_llm_answer.llm_error": "search's LLM",
    "enterprise_search_policy._invoke_llm_with_streaming.error": "search's LLM",
    "intentless_policy.answer_embedding.failed": "embedding model",
    "intentless_policy.answer_generation.failed": "LLM",
    "nlg.llm.error": "rephraser's LLM",
    "summarization.error": "rephraser's LLM",
    "call_mcp_tool.tool_availability_check_failed": "MCP server",
    "mantle.completion_judge.llm_error": "LLM",
    "mantle.orchestrator.llm_error": "LLM",
    "mantle.orchestrator.rephrase_llm_error": "LLM",
    "mantle.orchestrator.set_fields_fill_llm_error": "LLM",
    "mantle.orchestrator.skill_retrieval_error": "skill search",
    "mantle.skill_executor.search_knowledge.failed": "knowledge search",
}
"""For each entry of the log, the service that failed."""

CRASHES = {
    "flow.circuit_breaker": ("looped", "the flows go round in a circle"),
    "flow.step.run.collect_missing_utter_or_collect_action": ("missing", "nothing asks for this slot"),
    "mantle.orchestrator.max_iterations": ("looped", "Rasa stopped it at its limit of iterations"),
    "mantle.mcp.tool_call_failed": ("raised", "its MCP server answered with an error"),
    "mantle.skill_executor.tool_error": ("raised", "it raised"),
    "mantle.hooks.execution": ("raised", "the hook raised, or ran out of time"),
}
_CULPRITS = ("tool", "tool_name", "hook_name", "slot_name")


@dataclass
class Logged:
    """What went wrong in one turn."""

    crashes: list[Json] = field(default_factory=list)
    outages: list[str] = field(default_factory=list)


_LOGGED: ContextVar[Logged] = ContextVar("logged")


@contextmanager
def logged_failures() -> Iterator[Logged]:
    """Gather those of this task and the tasks that it starts, whatever the log's level."""
    processors = structlog.get_config()["processors"]
    if _note not in processors:
        structlog.configure(processors=[_note, *processors])
    token = _LOGGED.set(logged := Logged())
    try:
        yield logged
    finally:
        _LOGGED.reset(token)


def _note(_logger: Any, _level: str, entry: Any) -> Any:
    logged, name = _LOGGED.get(Logged()), str(entry.get("event"))
    if name in OUTAGES:
        logged.outages.append(f"the assistant's {OUTAGES[name]} failed: {_error(entry) or name}")
    elif name in CRASHES and entry.get("outcome", "error") in ("error", "timeout"):
        kind, what = CRASHES[name]
        culprit = next((str(entry[key]) for key in _CULPRITS if key in entry), "the agent")
        logged.crashes.append({"action": culprit, "kind": kind, "error": _error(entry) or what})
    return entry


def _error(entry: Json) -> str:
    # Rasa logs from inside its `except`, and often leaves the exception's text out.
    error = sys.exc_info()[1]
    return address(one_line(error) if error else shortened(str(entry.get("error") or "")))
