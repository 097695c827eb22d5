"""The one vocabulary into which every engine's tracker events are translated."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rasa_convsim.values import Value

FlowChange = Literal["started", "completed", "cancelled", "interrupted", "resumed"]


class Button(Value):
    """A choice offered with a message."""

    title: str
    payload: str | None = None


class Said(Value):
    """A message from the assistant."""

    kind: Literal["said"] = "said"
    text: str | None = None
    buttons: tuple[Button, ...] = ()
    media: dict[str, Any] = Field(default_factory=dict)
    """Whatever else it carries: image, attachment, elements, custom."""
    response: str | None = None
    """The name of the domain's response, where one was used."""
    source: str | None = None
    """The component that worded it, such as `EnterpriseSearchPolicy`."""
    grounding: str | None = None
    """The text on which a generated message was meant to rest."""


class ActionRan(Value):
    """An action ran. Listening is not recorded."""

    kind: Literal["action"] = "action"
    name: str


class ToolCalled(Value):
    """A tool was called: a Mantle or MCP tool, or a custom action. It is an action too."""

    kind: Literal["tool"] = "tool"
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    is_error: bool = False
    error: str | None = None


class SlotSet(Value):
    """The value on which a slot settled, once extraction and validation had both had their say."""

    kind: Literal["slot"] = "slot"
    name: str
    value: Any = None
    changed: bool = True
    """False where the slot held this value already."""
    overruled: Any = None
    """The value that was extracted, where validation rejected it or put another in its place."""
    injected: bool = False
    """Set by the scenario's setup, not by the assistant."""
    undone: bool = False
    """Rasa later rewound the turn."""


class FlowChanged(Value):
    """A flow (or form) changed its state."""

    kind: Literal["flow"] = "flow"
    flow: str
    change: FlowChange
    step: str | None = None
    undone: bool = False


class SessionChanged(Value):
    """The conversation as a whole was reset, halted or wound back."""

    kind: Literal["session"] = "session"
    change: Literal["started", "restarted", "slots_reset", "paused", "resumed", "rewound", "ended"]


Fact = Annotated[Said | ActionRan | ToolCalled | SlotSet | FlowChanged | SessionChanged, Field(discriminator="kind")]


class Crash(Value):
    """A failure of a custom action, which Rasa itself hides."""

    action: str
    kind: Literal["raised", "missing", "hung", "invalid_reply", "looped"]
    error: str
    """One line, such as `KeyError: 'iban'`."""
    traceback: str = ""
