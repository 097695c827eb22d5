"""What a customer is like: the built-in personas, a project's own, or prose."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from rasa_convsim.errors import suggestion
from rasa_convsim.values import Many, Text, UserInput, as_written

Chance = Annotated[float, Field(ge=0, le=1, strict=True)]


class Persona(UserInput):
    """Prose and attributes for an LLM, and the habits that the offline user can play."""

    like: Text | None = None
    """The persona that this one builds on."""
    description: Text | None = None
    attributes: dict[Text, Many[Text]] = Field(default_factory=dict)
    wording: Literal["terse", "plain", "wordy"] = "plain"
    typos: Chance = 0.0
    """The share of messages with a slip of the finger."""
    skips: Chance = 0.0
    """The share of questions that are passed over once."""

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return data
        text = as_written(data)
        return {"like": text.strip()} if isinstance(text, str) and _is_one_word(text) else {"description": text}

    @model_validator(mode="after")
    def _not_empty(self) -> "Persona":
        if not self.model_fields_set:
            raise ValueError("this persona is empty; give a name, prose or a description")
        return self

    @property
    def label(self) -> str:
        """What reports call it."""
        attributes = (value for values in self.attributes.values() for value in values)
        habits = (f"{key} {getattr(self, key)}" for key in _HABITS if key in self.model_fields_set)
        return " ".join(", ".join(filter(None, [self.like, self.description, *attributes, *habits])).split())


_HABITS = ("wording", "typos", "skips")

_BUILT_IN: dict[str, dict[str, Any]] = {
    "confused": {
        "description": "You are unsure how this works. You sometimes misread a question or ask what it means.",
        "skips": 0.5,
    },
    "impatient": {
        "description": "You are in a hurry. You are curt, and complain when you are asked twice or kept waiting.",
        "wording": "terse",
    },
    "terse": {"description": "You type as few words as will do, with no greetings or courtesies.", "wording": "terse"},
    "non-native": {
        "description": "You are still learning the language: simple words, slips of grammar and spelling, no idioms.",
        "typos": 0.5,
    },
    "indecisive": {
        "description": "You hesitate, ask about your options and think aloud, but in the end you keep to your facts.",
        "skips": 0.3,
    },
    "chatty": {
        "description": "You are friendly and talkative, and wrap each answer in small talk about your day.",
        "wording": "wordy",
    },
}


def resolve(persona: Persona, own: Mapping[str, Persona]) -> Persona:
    """The persona with all that it builds on, or a `ValueError` for an unknown name. A project's own come first."""
    known = {_key(name): each for name, each in own.items()}
    name = persona.like
    # A name may have spaces in it, or be in a script that has none.
    if name is None and persona.description and _key(persona.description) in {*known, *_BUILT_IN}:
        name, persona = persona.description, persona.model_copy(update={"description": None})
    if name is None:
        return persona
    if _key(name) in known:
        parent = resolve(known[_key(name)], {key: each for key, each in own.items() if _key(key) != _key(name)})
    elif _key(name) in _BUILT_IN:
        parent = Persona(**_BUILT_IN[_key(name)])
    else:
        raise ValueError(f'no persona "{name}"; {suggestion(name, {*own, *_BUILT_IN})} (prose needs several words)')
    return parent.model_copy(
        update={
            **{key: getattr(persona, key) for key in _HABITS if key in persona.model_fields_set},
            "description": " ".join(filter(None, [parent.description, persona.description])) or None,
            "attributes": {**parent.attributes, **persona.attributes},
        }
    )


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().casefold())


def _is_one_word(text: str) -> bool:
    # Scripts without capitals, such as Chinese, may write a whole sentence without a space.
    return len(text.split()) == 1 and all(char.lower() != char.upper() for char in text if char.isalpha())
