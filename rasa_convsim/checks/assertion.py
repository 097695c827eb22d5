"""What every assertion is made of. A new one is one subclass: its schema, its check, its label, its message."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from rasa_convsim.checks.verdict import Verdict, combined, holds, unmet, violated, weakly
from rasa_convsim.conversation import ActionRan, Conversation, Fact, show_fact
from rasa_convsim.values import UserInput

BY_KEY: dict[str, type["Assertion"]] = {}

LISTENED = ActionRan(name="action_listen")


def happenings(conversation: Conversation) -> Iterator[tuple[int, Fact]]:
    """Each fact with its turn, and the listening with which every turn ends."""
    return ((turn.number, fact) for turn in conversation.turns for fact in (*turn.facts, LISTENED))


class Assertion(UserInput):
    """A check on the tracker's facts. Its fields are what stands under `key` in a scenario."""

    key: ClassVar[str]
    takes_list: ClassVar[bool] = False
    """A list may stand under the key, and then every item must hold."""
    judged: ClassVar[bool] = False
    """It needs an LLM's scores, so the judge decides it and `check` is not called."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "key" in cls.__dict__:
            BY_KEY[cls.key] = cls

    @property
    def label(self) -> str:
        """Its name in reports."""
        return f"{self.key}({self.subject})"

    @property
    @abstractmethod
    def subject(self) -> str:
        """What it is about, in a few words."""

    @property
    def parts(self) -> tuple["Assertion", ...]:
        """The assertions inside this one."""
        return ()

    @abstractmethod
    def check(self, conversation: Conversation) -> Verdict:
        """Rule on the conversation."""


class Occurrence(Assertion):
    """Holds once some fact matches. These can also be the steps of a sequence."""

    @property
    @abstractmethod
    def expected(self) -> str:
        """The words after "expected"."""

    @abstractmethod
    def matches(self, fact: Fact) -> bool:
        """Whether this is the fact that is sought."""

    @abstractmethod
    def instead(self, conversation: Conversation) -> tuple[str, int]:
        """What happened in its place, and the turn to look at."""

    def weakness(self, fact: Fact) -> str | None:
        """Why a matching fact is poor evidence, if it is."""
        return None

    def advances(self, fact: Fact, earlier: list[Fact]) -> bool:
        """Whether the fact is this step of a sequence, given those that were the steps before."""
        return self.matches(fact)

    def found(self, conversation: Conversation) -> Iterator[tuple[int, Fact]]:
        """The matching facts and their turns."""
        return ((turn, fact) for turn, fact in happenings(conversation) if self.matches(fact))

    def check(self, conversation: Conversation) -> Verdict:
        weak = None
        for turn, fact in self.found(conversation):
            if (reason := self.weakness(fact)) is None:
                return holds(show_fact(fact), turn)
            weak = weak or weakly(reason, turn)
        return weak or unmet(self.expected, *self.instead(conversation))


def absent(expected: str, found: Iterator[tuple[int, Fact]], doubt: str | None = None) -> Verdict:
    """The verdict of a prohibition, given the facts that break it, and any reason why some would not be found."""
    first_turns: dict[str, int] = {}
    for turn, fact in found:
        first_turns.setdefault(show_fact(fact), turn)
    if first_turns:
        return combined([violated(expected, f"turn {turn} has {fact}", turn) for fact, turn in first_turns.items()])
    return weakly(doubt, None) if doubt else holds(f"as expected, {expected}")


class Nothing(Assertion):
    """An empty list under a key, which Rasa accepts and passes."""

    under: str

    @property
    def label(self) -> str:
        return f"{self.under}()"

    @property
    def subject(self) -> str:
        return ""

    def check(self, conversation: Conversation) -> Verdict:
        return weakly(f'"{self.under}" lists nothing, so it cannot fail; fill it or remove it', None)


class AllOf(Assertion):
    """The items of a list under one key."""

    items: tuple[Assertion, ...]

    @property
    def label(self) -> str:
        return f"{self.items[0].key}({self.subject})"

    @property
    def subject(self) -> str:
        return ", ".join(item.subject for item in self.items)

    def check(self, conversation: Conversation) -> Verdict:
        return combined([item.check(conversation) for item in self.items])
