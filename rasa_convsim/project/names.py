"""Field types for names that the project must know. A typo in a negative assertion would otherwise pass for ever."""

from collections.abc import Collection
from typing import Annotated, Protocol

from pydantic import AfterValidator, ValidationInfo

from rasa_convsim.errors import suggestion
from rasa_convsim.values import Text


class Vocabulary(Protocol):
    """The validation context against which names are checked."""

    def names(self, kind: str) -> Collection[str] | None:
        """Every name of one kind, or None where they cannot be known."""


def known(*kinds: str) -> AfterValidator:
    """A validator for a name of any of these kinds. With no context, as for a stored scenario, any name will do."""

    def check(name: str, info: ValidationInfo) -> str:
        vocabulary: Vocabulary | None = info.context
        found = [vocabulary.names(kind) if vocabulary else None for kind in kinds]
        if any(names is None or name in names for names in found):
            return name
        choices = {choice for names in found for choice in names or ()}
        raise ValueError(f'no {" or ".join(kinds)} "{name}"; {suggestion(name, choices)}')

    return AfterValidator(check)


SlotName = Annotated[Text, known("slot")]
FlowName = Annotated[Text, known("flow")]
ActionName = Annotated[Text, known("action")]
ResponseName = Annotated[Text, known("response")]
