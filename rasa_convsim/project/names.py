"""Field types for names that the project must know. A typo in a negative assertion would otherwise pass for ever."""

from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from pydantic import AfterValidator, ValidationInfo

from rasa_convsim.errors import nearest, suggestion
from rasa_convsim.values import Text


class Vocabulary(Protocol):
    """The validation context against which names are checked."""

    def names(self, kind: str) -> Collection[str] | None:
        """Every name of one kind, or None where they cannot be known."""


@dataclass(frozen=True, eq=False)
class Names(Set[str]):
    """The names that a project declares, and the families to which Rasa adds names of its own."""

    declared: frozenset[str]
    open_prefixes: tuple[str, ...] = ()
    """An undeclared name that begins so is accepted, unless it looks like a misspelling of a declared one."""

    @classmethod
    def _from_iterable(cls, names: Iterable[Any]) -> frozenset[Any]:
        return frozenset(names)

    def __contains__(self, name: object) -> bool:
        return name in self.declared or any(
            not nearest(str(name), (each for each in self.declared if each.startswith(prefix)), likeness=0.9)
            for prefix in self.open_prefixes
            if str(name).startswith(prefix)
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.declared)

    def __len__(self) -> int:
        return len(self.declared)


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
ToolName = Annotated[Text, known("tool")]
