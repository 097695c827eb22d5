"""Field types for names that the project must know. A typo in a negative assertion would otherwise pass for ever."""

import re
from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from pydantic import AfterValidator, ValidationInfo

from rasa_convsim.errors import nearest, suggestion
from rasa_convsim.values import Text

UNLISTED = "is not in the project's files, so it is taken for one of Rasa's own"
_ACCEPTED: ContextVar[list[str]] = ContextVar("unlisted")


class Vocabulary(Protocol):
    """The validation context against which names are checked."""

    def names(self, kind: str) -> Collection[str] | None:
        """Every name of one kind, or None where they cannot be known."""


@dataclass(frozen=True, eq=False)
class Names(Set[str]):
    """The names that a project declares, and those that Rasa Pro adds. Only the project's are listed."""

    declared: frozenset[str]
    built_in: frozenset[str] = frozenset()
    open_prefixes: tuple[str, ...] = ()
    """A name that begins so may be real, though no file has it: each release of Rasa Pro adds some."""

    @classmethod
    def _from_iterable(cls, names: Iterable[Any]) -> frozenset[Any]:
        return frozenset(names)

    def may_have(self, name: str) -> bool:
        """Whether an unknown name could be real, and is no near miss of one of the project's."""
        prefixes = tuple(prefix for prefix in self.open_prefixes if name.startswith(prefix))
        own = [each for each in self.declared if each.startswith(prefixes)]
        # A shared beginning such as "utter_ask_" makes any two names look alike.
        return bool(prefixes) and not (nearest(name, own, 0.9) or nearest(_stem(name), map(_stem, own), 0.75))

    def __contains__(self, name: object) -> bool:
        return name in self.declared or name in self.built_in

    def __iter__(self) -> Iterator[str]:
        return iter(self.declared)

    def __len__(self) -> int:
        return len(self.declared)


def _stem(name: str) -> str:
    return re.sub(r"^(?:(?:utter|action)_(?:ask_)?|pattern_|default_|builtin_)", "", name)


@contextmanager
def unlisted_names() -> Iterator[list[str]]:
    """The names that are accepted inside the block only because they may be Rasa's own."""
    names: list[str] = []
    token = _ACCEPTED.set(names)
    try:
        yield names
    finally:
        _ACCEPTED.reset(token)


def known(*kinds: str) -> AfterValidator:
    """A validator for a name of any of these kinds. With no context, as for a stored scenario, any name will do."""

    def check(name: str, info: ValidationInfo) -> str:
        vocabulary: Vocabulary | None = info.context
        found = [vocabulary.names(kind) if vocabulary else None for kind in kinds]
        if any(names is None or name in names for names in found):
            return name
        if any(isinstance(names, Names) and names.may_have(name) for names in found):
            _ACCEPTED.get([]).append(name)
            return name
        choices = {choice for names in found for choice in names or ()}
        raise ValueError(f'no {" or ".join(kinds)} "{name}"; {suggestion(name, choices)}')

    return AfterValidator(check)


SlotName = Annotated[Text, known("slot")]
FlowName = Annotated[Text, known("flow")]
ActionName = Annotated[Text, known("action")]
ResponseName = Annotated[Text, known("response")]
ToolName = Annotated[Text, known("tool")]
