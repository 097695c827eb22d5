"""The one vocabulary into which every engine's tracker events are translated."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rasa_convsim.project.builtin import OWN_FLOW_PREFIXES
from rasa_convsim.values import Record

FlowChange = Literal["started", "completed", "cancelled", "interrupted", "resumed"]

GENERATORS = ("EnterpriseSearchPolicy", "ContextualResponseRephraser", "IntentlessPolicy")
"""CALM's components that have a model write a message."""


class Button(Record):
    """A choice offered with a message."""

    title: str
    payload: str | None = None
    url: str | None = None
    """The page that it opens."""


class Said(Record):
    """A message from the assistant."""

    kind: Literal["said"] = "said"
    text: str | None = None
    buttons: tuple[Button, ...] = ()
    media: dict[str, Any] = Field(default_factory=dict)
    """Whatever else it carries: image, attachment, elements, custom."""
    image_attached: bool = False
    """The event has the image as its attachment too, though Rasa sends it once."""
    response: str | None = None
    """The name of the domain's response, where one was used."""
    source: str | None = None
    """The component that worded it, such as `EnterpriseSearchPolicy`."""
    generated: bool = False
    """The engine says that a model wrote or reworded it."""
    grounding: str | None = None
    """The text on which a generated message was meant to rest."""


class ToolCalled(Record):
    """A tool was called: a Mantle or MCP tool, or a custom action. It is an action too."""

    kind: Literal["tool"] = "tool"
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    is_error: bool = False
    error: str | None = None
    source: str | None = None
    """`local` or `mcp`."""
    server: str | None = None
    flow: str | None = None
    """The flow or skill on whose behalf it was called."""
    steering: bool = False
    """It only steers the dialogue, as Mantle's `activate` or a slot's validator does."""


class ToolHeld(Record):
    """Mantle's model asked for a tool, which has not run: it waits for the user's yes, or was not allowed."""

    kind: Literal["tool_held"] = "tool_held"
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    reason: str


class ActionRan(Record):
    """An action ran. Listening is not recorded."""

    kind: Literal["action"] = "action"
    name: str
    call: ToolCalled | None = None
    """A custom action as a tool call, whose arguments are the slots that were filled when it ran."""


class InnerAction(Record):
    """An action ran with no event of its own: a form, a slot mapping or the fallback called it, or it declined."""

    kind: Literal["inner_action"] = "inner_action"
    name: str
    call: ToolCalled | None = None


class SlotSet(Record):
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


class FlowChanged(Record):
    """A flow (or form, skill or ordered block) changed its state."""

    kind: Literal["flow"] = "flow"
    flow: str
    change: FlowChange
    step: str | None = None
    undone: bool = False
    block_of: str | None = None
    """For an ordered block, its skill; `flow` is then `skill__block`."""
    after_cancel: bool = False
    """CALM sends a cancelled flow to its end, and records that as a completion."""
    offered: tuple[str, ...] = ()
    """The ids of the flows between which a clarification asks the user to choose."""
    offered_names: tuple[str, ...] = ()

    @property
    def is_own(self) -> bool:
        """Whether this happened to a task of the project's, and stood."""
        return not (self.undone or self.block_of or self.after_cancel or self.flow.startswith(OWN_FLOW_PREFIXES))


class SessionChanged(Record):
    """The conversation as a whole was reset, halted or wound back."""

    kind: Literal["session"] = "session"
    change: Literal["started", "restarted", "slots_reset", "paused", "resumed", "rewound", "ended"]


Fact = Annotated[
    Said | ActionRan | InnerAction | ToolCalled | ToolHeld | SlotSet | FlowChanged | SessionChanged,
    Field(discriminator="kind"),
]


def call_in(fact: Fact) -> ToolCalled | None:
    """The fact as a tool call, if it is one."""
    return fact.call if isinstance(fact, ActionRan | InnerAction) else fact if isinstance(fact, ToolCalled) else None


class Crash(Record):
    """A failure of a custom action, a tool or a hook, which Rasa itself hides."""

    action: str
    kind: Literal["raised", "missing", "hung", "invalid_reply", "looped"]
    error: str
    """One line, such as `KeyError: 'iban'`."""
    traceback: str = ""
