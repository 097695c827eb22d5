"""The crashes and outages that Rasa Pro, unlike Rasa Open Source, writes into the tracker."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rasa_convsim.conversation import mantle
from rasa_convsim.conversation.facts import Crash
from rasa_convsim.conversation.messages import Event

MODEL_ERROR = "utter_model_call_error"
HOOK_ERRORS = {"utter_model_request_hook_error": "model request hook", "utter_tool_call_hook_error": "tool call hook"}
MAX_ITERATIONS = 20
"""After so many rounds of tool calls Mantle gives up, with the same response as when its model is down."""

INTERNAL_ERROR = "rasa_internal_error_default"
NO_ACTION_SERVER = ("Couldn't connect to the server", "while calling the action server", "failed to connect to all")
NO_LLM = ("ProviderClientAPIException", "litellm")
NO_MCP_SERVER = ("Cannot connect to MCP server", "Failed to execute MCP tool call", "via MCP server")
MCP_ERROR = "encountered an error."
"""All that Mantle records, whether the server is down or its tool failed."""

_NETWORK = re.compile(r"connect|timed out|timeout|unreachable|unavailable|\b50[234]\b", re.IGNORECASE)
_URL_SECRETS = re.compile(r"(?<=://)[^/@\s]*@|\?[^\s'\"]+")
_LONGEST_ERROR = 500
_SEE_LOG = "Rasa's log has the reason"


@dataclass(frozen=True)
class _Outage:
    reason: str
    certain: bool = True
    """False where a crash leaves the same trace."""


def failures_in(
    events: Sequence[Event], reported: Sequence[Crash], meant: Collection[str]
) -> tuple[tuple[Crash, ...], str | None]:
    """One turn's crashes, and why it says nothing about the assistant, if so.

    `reported` are the crashes that the driver saw, and `meant` the actions and tools that the scenario wants to fail.
    """
    tools = {event.get("tool_name") for event in events if event.get("event") == "tool_executed"}
    reported = [crash for crash in reported if not (crash.action in meant and crash.action in tools)]
    found = list(_failures(events, meant))
    # The driver has the real exception, and knows the validator where Rasa names its form.
    crashes = tuple(reported or dict.fromkeys(each for each in found if isinstance(each, Crash)))
    outages = (each.reason for each in found if isinstance(each, _Outage) and (each.certain or not crashes))
    return crashes, next(outages, None)


def _failures(events: Sequence[Event], meant: Collection[str]) -> Iterator[Crash | _Outage]:
    explained = False
    for event in events:
        kind, metadata = event.get("event"), event.get("metadata") or {}
        if kind == "user":
            errors = [each.get("error_type") for each in _error_commands(event)]
            explained |= bool(errors)
            if {INTERNAL_ERROR, None} & set(errors):
                yield _Outage(f"the assistant's command generator failed, as it does when its LLM is down; {_SEE_LOG}")
        elif kind == "action" and metadata.get("execution_success") is False:
            explained = True
            yield from _of_action(event, meant)
        elif kind in ("tool_executed", "mcp_tool_executed"):
            explained |= bool(event.get("is_error")) and event.get("tool_name") in meant
            yield from _of_tool(event, meant)
        elif kind == "bot":
            yield from _of_response(metadata.get("utter_action"), events)
        elif kind == "flow_started" and event.get("flow_id") == "pattern_internal_error" and not explained:
            yield from _of_internal_error(metadata)


def _error_commands(event: Event) -> list[Event]:
    commands = (event.get("parse_data") or {}).get("commands") or ()
    return [
        each for each in commands if isinstance(each, dict) and ("error_type" in each or each.get("command") == "error")
    ]


def _of_action(event: Event, meant: Collection[str]) -> Iterator[Crash | _Outage]:
    name, error = str(event.get("name")), _shown(event["metadata"].get("execution_error_message"))
    if any(words in error for words in NO_ACTION_SERVER):
        yield _Outage(f"the action server is down: {error}")
    elif any(words in error for words in NO_LLM) or (name.startswith("utter_") and _NETWORK.search(error)):
        yield _Outage(f"the LLM or server that words the assistant's responses is down: {error}")
    # A form is marked as failed where its validator was made to fail.
    elif not any(each == name or f"'{each}'" in error for each in meant):
        yield Crash(action=name, kind="raised", error=error)


def _of_tool(event: Event, meant: Collection[str]) -> Iterator[Crash | _Outage]:
    name, error = str(event.get("tool_name")), mantle.tool_failure(event)
    if error is None:
        return
    remote = event.get("source", "mcp") == "mcp"
    if remote and any(words in error for words in NO_MCP_SERVER):
        yield _Outage(f"the MCP server of {name} is down: {_shown(error)}")
    elif name in meant:
        return
    elif name == mantle.SEARCH and mantle.is_own_call(event):
        yield _Outage(f"the assistant's knowledge search failed: {_shown(error)}")
    elif remote and (not error or error.endswith(MCP_ERROR) or _NETWORK.search(error)):
        yield _Outage(f"the MCP server of {name} is down, or the tool failed: {_shown(error)}", certain=False)
    else:
        yield Crash(action=name, kind="raised", error=_shown(error))


def _of_response(response: str | None, events: Sequence[Event]) -> Iterator[Crash | _Outage]:
    if response in HOOK_ERRORS:
        yield Crash(action=HOOK_ERRORS[str(response)], kind="raised", error=f"Rasa sent {response}; {_SEE_LOG}")
    elif response == MODEL_ERROR and mantle.rounds_of_calls(events) >= MAX_ITERATIONS:
        yield Crash(action="the agent", kind="looped", error=f"Rasa stopped it after {MAX_ITERATIONS} rounds of calls")
    elif response == MODEL_ERROR:
        yield _Outage(f"Rasa sent {MODEL_ERROR}, as it does when the assistant's LLM is down; {_SEE_LOG}", False)


def _of_internal_error(context: Event) -> Iterator[Crash | _Outage]:
    info = context.get("info") or {}
    if info.get("error_source") == "pre_call_hook":
        yield Crash(action=str(info.get("pre_call_hook")), kind="raised", error=_shown(info.get("error_message")))
    elif (context.get("error_type") or INTERNAL_ERROR) == INTERNAL_ERROR:
        service = info.get("agent_name") or info.get("mcp_server") or "its search, an MCP server or a sub-agent"
        why = _shown(info.get("error_message"))
        yield _Outage(f"the assistant began pattern_internal_error, as it does when {service} is down: {why}", False)


def _shown(error: object) -> str:
    """The error on one line, without the passwords and tokens that URLs in it may carry."""
    return _URL_SECRETS.sub("", " ".join(str(error or _SEE_LOG).split()))[:_LONGEST_ERROR]
