"""What we expect of Rasa's events. A new release may break that, and must not change a verdict unnoticed."""

from collections.abc import Iterable

from rasa_convsim.conversation import calm, mantle
from rasa_convsim.conversation.messages import Event

KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(calm.FLOW_EVENTS, ("flow_id",)),
    **{kind: ("skill_id", "block_id") if "block" in kind else ("skill_id",) for kind in mantle.SKILL_EVENTS},
    "memory_set": ("key", "value"),
    "memory_cleared": ("key",),
    "tool_executed": ("tool_name",),
    "mcp_tool_executed": ("tool_name",),
}
"""The keys without which an event of Rasa Pro cannot be read."""

PASSED_OVER = frozenset(
    {
        "agent",
        "agent_cancelled",
        "agent_completed",
        "agent_interrupted",
        "agent_processing",
        "agent_resumed",
        "agent_started",
        "cancel_reminder",
        "error",
        "export",
        "followup",
        "form_validation",
        "inactive",
        "loop_interrupted",
        "reminder",
        "routing_session_ended",
        "stack",
        "tts_finished",
        "unsupported_request_classified",
        "user_barge_in",
        "user_featurization",
        "user_input_suppressed",
        "user_silence_timeout",
    }
)
"""The events that we know, and that are no facts of their own."""


def misshapen(events: Iterable[Event]) -> str | None:
    """Which expectation an event breaks, if one does."""
    for event in events:
        for key in KEYS.get(event.get("event", ""), ()):
            if key not in event:
                return f'a "{event["event"]}" event was expected to have "{key}", so this turn cannot be read'
    return None
