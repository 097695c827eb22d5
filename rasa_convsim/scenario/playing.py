"""The settings for simulated users and generated turns."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, model_validator

from rasa_convsim.llm import ModelChoice
from rasa_convsim.project.callables import CallableName
from rasa_convsim.scenario.personas import Persona, resolve
from rasa_convsim.values import Count, Many, Text, UserInput

DEFAULT_GENERATOR = "default"

GuardRule = Literal["role", "recital", "facts", "quitting"]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a whole number; say how many")
    return value


Times = Annotated[NonNegativeInt, BeforeValidator(_not_boolean)]


class Generator(UserInput):
    """One way of wording a `generate` step's turn."""

    llm: ModelChoice | None = None
    temperature: NonNegativeFloat | None = None
    history: Times | None = None
    """How many of the latest turns it sees; by default all."""
    instruction: Text | None = None
    """For a step that gives none."""
    prompt: Text | None = None
    variables: dict[str, Any] = Field(default_factory=dict)
    function: CallableName | None = None

    @model_validator(mode="after")
    def _one_author(self) -> "Generator":
        if self.function and (unused := sorted({"llm", "temperature", "prompt"} & self.model_fields_set)):
            raise ValueError(f'a generator with a "function" calls no model; remove "{unused[0]}"')
        return self


class UserSettings(UserInput):
    """How every scenario's user is played."""

    max_turns: Count = 30
    language: Text | None = None
    """By default the one in the project's `config.yml`."""
    simulation_rules: Many[Text] = ()
    personas: dict[Text, Persona] = Field(default_factory=dict)
    generators: dict[Text, Generator] = Field(default_factory=dict)
    guard_retries: Times = 2
    unguarded: Many[GuardRule] = ()

    @model_validator(mode="after")
    def _personas_exist(self) -> "UserSettings":
        for name in self.personas:
            try:
                resolve(Persona(like=name), self.personas)
            except ValueError as error:
                raise ValueError(f'the persona "{name}" builds on another, but there is {error}') from None
        return self
