"""The assistant's side of a test: where it runs, and the state in which a conversation begins."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from rasa_convsim.conversation.messages import CHANNEL_KEY
from rasa_convsim.errors import suggestion
from rasa_convsim.project import ActionName, SlotName
from rasa_convsim.project.callables import CallableName
from rasa_convsim.scenario.slot_types import check_slot_types
from rasa_convsim.values import Count, Many, Text, UserInput

_RESPONSE_PARTS = ("text", "buttons", "response", "image", "attachment", "elements", "custom")


def _an_event(event: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(event.get("event"), str):
        raise ValueError('an event needs its kind under "event", as in {event: slot, name: status, value: sent}')
    if event["event"] == "slot" and not (isinstance(event.get("name"), str) and "value" in event):
        raise ValueError('a slot event needs "name" and "value"')
    return event


def _a_response(response: dict[str, Any]) -> dict[str, Any]:
    # Other keys are allowed beside these: they fill a named response's placeholders.
    if not response.keys() & set(_RESPONSE_PARTS):
        raise ValueError(f"this response says nothing; {suggestion(next(iter(response), ''), _RESPONSE_PARTS)}")
    return response


class Stub(UserInput):
    """What a custom action answers in place of running."""

    events: Many[Annotated[dict[str, Any], AfterValidator(_an_event)]] = ()
    responses: Many[Annotated[dict[str, Any], AfterValidator(_a_response)]] = ()

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        return {} if data is None else data


class FailingAction(UserInput):
    """A custom action that fails as if its server had answered 500."""

    shorthand = "action"

    action: ActionName
    times: Count | None = None
    """Only so many of its first calls fail."""


class Setup(UserInput):
    """A scenario's `setup:` section."""

    initial_slots: Annotated[dict[SlotName, Any], AfterValidator(check_slot_types)] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)
    """Sent with every message."""
    stub_custom_actions: dict[ActionName, Stub] = Field(default_factory=dict)
    failing_actions: Many[FailingAction] = ()
    channel: Text | None = None
    """The channel from which the messages come, and for which responses are chosen, such as `slack`."""

    @model_validator(mode="after")
    def _send_channel(self) -> "Setup":
        if self.channel:
            self.metadata[CHANNEL_KEY] = self.channel
        return self


class _Surroundings(UserInput):
    """The settings that a named environment may replace."""

    turn_timeout: PositiveFloat = 30.0
    keep_warm_minutes: PositiveFloat = 15.0
    """How long an assistant that is kept warm waits for the next command."""
    shortcuts: bool = True
    """With `false`, Rasa loads and runs the model in its own, slower way."""
    rasa_python: Text | None = None
    actions: Text | None = None
    """An action server's URL, or `stubs`."""
    action_environment: dict[str, Annotated[str, Field(strict=True)] | Text] = Field(default_factory=dict)
    stub_custom_actions: dict[Text, Stub] = Field(default_factory=dict)
    """By action, or by `slug::action` for one scenario."""
    before_run: Many[CallableName] = ()
    after_run: Many[CallableName] = ()


class Environment(_Surroundings):
    """One entry of `environments`. Its `${VARIABLES}` are filled in only once it is chosen."""

    url: Text | None = None
    token: Text | None = None
    jwt: Text | None = None
    jwt_secret: Text | None = None
    jwt_method: Text = "HS256"
    headers: dict[str, Text] = Field(default_factory=dict)


class AssistantSettings(_Surroundings):
    """The settings that say how to reach the assistant."""

    environments: dict[Text, Environment] = Field(default_factory=dict)

    def surroundings(self) -> dict[str, Any]:
        """Those of the settings that hold in an environment unless it has its own."""
        return {name: getattr(self, name) for name in _Surroundings.model_fields}
