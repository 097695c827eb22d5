"""A scenario's `user:` section: the customer as data."""

import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rasa_convsim.errors import suggestion
from rasa_convsim.project import SlotName, known
from rasa_convsim.values import Many, Text, UserInput, as_written, problem


def _intent_or_text(words: str, info: ValidationInfo) -> str:
    intents = info.context.names("intent") if info.context else None
    # A misspelt intent would be sent as text. Only a word with an underscore or a slash cannot be meant as text.
    if intents is not None and words not in intents and re.fullmatch(r"\w+([_/]\w+)+", words):
        raise ValueError(f'no intent "{words}"; {suggestion(words, intents)}')
    return words


def _sayable(value: Any) -> Any:
    if value is None or isinstance(value, dict | list) or value == "":
        raise ValueError("a fact is one text, number, true or false")
    return value


def _one_or_several(value: Any) -> Any:
    if not isinstance(value, list):
        return _sayable(value)
    written = [as_written(_sayable(each)) for each in value]
    if not written or len(set(written)) < len(written):
        raise ValueError("a list of values needs at least one, and each only once")
    return value


IntentOrText = Annotated[Text, AfterValidator(_intent_or_text)]
Facts = dict[SlotName, Annotated[Any, AfterValidator(_sayable)]]


class Behaviour(UserInput):
    """One way in which the customer strays from simply answering."""

    corrects: Annotated[Facts, Field(min_length=1)] | None = None
    """Gives these values first, and later corrects them to the facts."""
    refused: Annotated[Facts, Field(min_length=1)] | None = None
    """Gives these values first. The assistant must refuse them, and the customer then gives the facts."""
    digresses: IntentOrText | None = None
    volunteers: Many[SlotName] | None = None
    """Gives these facts in the opening, unasked; `true`, which leaves this empty, means as many as it can."""
    repeats: Annotated[PositiveInt, BeforeValidator(lambda times: 1 if times is True else times)] | None = None
    cancels: Many[IntentOrText] | None = None
    """Calls the task off with one of these; `true`, which leaves this empty, means the project's own way."""

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        data = {data: True} if isinstance(data, str) else data
        if not isinstance(data, dict):
            return data
        if any(value is False or value is None for value in data.values()):
            raise ValueError("a behaviour cannot be empty or false; give it a value or remove it")
        if data.get("digresses") is True:
            raise ValueError('say what about: "digresses" takes an intent or a text')
        return {key: [] if value is True and key in ("volunteers", "cancels") else value for key, value in data.items()}


class Customer(UserInput):
    """Drives the offline user, and briefs the LLM-played one."""

    wants: Annotated[Text, known("intent", "flow")] | None = None
    opening: Many[Text] = ()
    facts: dict[SlotName, Annotated[Any, AfterValidator(_one_or_several)]] = Field(default_factory=dict)
    """A list gives the scenario a variant for each value; a variant's own facts are single."""
    chooses: Many[SlotName] = ()
    """The slots whose value is left to the customer. A fact for one of them is only its first choice."""
    answers: dict[Text, Text] = Field(default_factory=dict)
    """The very words with which to answer a question, by its slot or by the response or action that asks it."""
    behaviours: Many[Behaviour] = ()

    @property
    def fact_values(self) -> dict[str, list[Any]]:
        """All the values of each fact."""
        return {slot: value if isinstance(value, list) else [value] for slot, value in self.facts.items()}

    @field_validator("answers")
    @classmethod
    def _known_questions(cls, answers: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        kinds = [info.context.names(kind) for kind in ("slot", "response", "action")] if info.context else [None]
        for key in answers:
            if all(names is not None and key not in names for names in kinds):
                hint = suggestion(key, [name for names in kinds for name in names or ()])
                raise ValueError(f'no slot, response or action "{key}"; {hint}')
        return answers

    @model_validator(mode="after")
    def _coherent(self) -> "Customer":
        if self.wants is None and not self.opening:
            raise ValueError('say what the user "wants" (an intent or a flow), or give an "opening"')
        problems = [
            problem(message, "behaviours", index)
            for index, behaviour in enumerate(self.behaviours)
            for message in self._contradictions(behaviour)
        ]
        if problems:
            raise ValidationError.from_exception_data("Customer", problems)
        return self

    def _contradictions(self, behaviour: Behaviour) -> list[str]:
        first_values = {**(behaviour.corrects or {}), **(behaviour.refused or {})}
        unknown = [slot for slot in (*first_values, *(behaviour.volunteers or ())) if slot not in self.facts]
        same = [slot for slot, value in first_values.items() if value in self.fact_values.get(slot, ())]
        key = "corrects" if behaviour.corrects else "refused"
        return [f'"{slot}" is not among the facts; add its true value there' for slot in unknown] + [
            f'"{key}" gives the value that is said first, so "{slot}" must differ from the fact' for slot in same
        ]
