"""The settings for calls to models."""

from typing import Annotated

from pydantic import AfterValidator, Field

from rasa_convsim.files.patterns import replaced, usable
from rasa_convsim.llm.usage import Price
from rasa_convsim.values import Many, Text, UserInput

Cap = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def _mask(pattern: str) -> str:
    line = "Any text at all, 1 or 2 words."
    if not replaced(usable(pattern), "", line)[0]:
        raise ValueError("this mask matches any line, so no change would be noticed; match only the part that varies")
    return pattern


class ProviderSettings(UserInput):
    """What holds for every model, whatever its role."""

    max_cost: Cap | None = None
    """US dollars for one command."""
    prices: dict[str, Price] = Field(default_factory=dict)
    """By the model's name. These beat litellm's list."""
    replay_masks: Many[Annotated[Text, AfterValidator(_mask)]] = ()
    """Regular expressions for what may differ between a recording and its replay."""
