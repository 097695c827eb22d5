"""A check on the team's own backend, by what a function of theirs read before and after the run."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.deadlines import WithinTurns
from rasa_convsim.checks.verdict import Verdict, holds, unmet, weakly
from rasa_convsim.conversation import Conversation, show_value
from rasa_convsim.errors import ConvsimError
from rasa_convsim.project.callables import CallableName
from rasa_convsim.values import Text

# Finer than any currency, and coarser than what floats lose in a sum of money.
_DIGITS = 6


def _amount(text: str) -> str:
    number = _number(text)
    if "{{" not in text and (number is None or number <= 0):
        raise ValueError(f'expected a number above 0, found {text}; for no change write "changed: false"')
    return text


Amount = Annotated[Text, AfterValidator(_amount)]


class Backend(Assertion):
    """What the function returns after the run, or how that differs from before it."""

    key = "backend"

    function: CallableName
    arguments: dict[str, Any] = Field(default_factory=dict)
    value: Any = None
    fell_by: Amount | None = None
    rose_by: Amount | None = None
    changed: bool | None = None
    per_run: bool = False
    """No other run can change the value, so this run need not be played alone."""
    external: bool = False
    """The function reaches the backend from outside, so it also works where the actions run elsewhere."""

    @model_validator(mode="after")
    def _expects_something(self) -> "Backend":
        changes = sum(each is not None for each in (self.fell_by, self.rose_by, self.changed))
        if changes > 1:
            raise ValueError('give only one of "fell_by", "rose_by" and "changed"')
        if not (changes or self._has_value):
            raise ValueError('say what is expected of the backend: "value", "fell_by", "rose_by" or "changed"')
        return self

    @property
    def call(self) -> str:
        """The name under which its readings are stored."""
        arguments = (f"{name}={show_value(value)}" for name, value in sorted(self.arguments.items()))
        return f"{self.function}({', '.join(arguments)})"

    @property
    def subject(self) -> str:
        return f"{self.call} {self._expected}"

    def check(self, conversation: Conversation) -> Verdict:
        expected, turn = f"that {self.call} {self._expected}", conversation.last_turn
        if self.call not in conversation.backend:
            return unmet(expected, "the backend was not read; only a scenario's goals have it read", turn)
        before, after = conversation.backend[self.call]
        found = f"it {_change(before, after)} (before: {show_value(before)}, after: {show_value(after)})"
        if not (self._change_fits(before, after) and (not self._has_value or _same(after, self.value))):
            return unmet(expected, found, turn)
        if not self._expects_change and _same(before, after):
            why = f'it was {show_value(before)} before the run too; reset it first, or add "changed: false"'
            return weakly(why, turn)
        if before is None and after is None and not self._has_value:
            return weakly(f'{self.call} returned None both times; return the value, or add "value: null"', turn)
        return holds(found, turn)

    def fault_in(self, reading: Any) -> str | None:
        """Why a reading is of no use to this check, if it is not."""
        if (amount := self.fell_by or self.rose_by) is None:
            return None
        if _number(amount) is None:
            return f"{amount} is not a number by which {self.call} could change"
        if _number(reading) is None:
            return f"{self.call} returned {show_value(reading):.60}, which is not a number"
        return None

    @property
    def _has_value(self) -> bool:
        return "value" in self.model_fields_set

    @property
    def _expects_change(self) -> bool:
        return (self.fell_by, self.rose_by, self.changed) != (None, None, None)

    @property
    def _expected(self) -> str:
        parts = [f"is {show_value(self.value)}"] if self._has_value else []
        parts += [f"fell by {self.fell_by}"] if self.fell_by else []
        parts += [f"rose by {self.rose_by}"] if self.rose_by else []
        parts += [] if self.changed is None else ["changed" if self.changed else "did not change"]
        return " and ".join(parts)

    def _change_fits(self, before: Any, after: Any) -> bool:
        if (amount := self.fell_by or self.rose_by) is None:
            return self.changed is None or self.changed != _same(before, after)
        if fault := self.fault_in(before) or self.fault_in(after):
            raise ConvsimError(f"{fault}. This says nothing about the assistant")
        rise = _rise(after, before) if self.fell_by else _rise(before, after)
        return _rise(amount, rise) == 0


def backend_checks(assertions: Sequence[Assertion]) -> Iterator[Backend]:
    """Those among the assertions, at any depth, that need the backend read."""
    for assertion in assertions:
        if isinstance(assertion, Backend):
            yield assertion
        yield from backend_checks(assertion.parts)


def has_deadline(assertion: Assertion) -> bool:
    """Whether it holds, at any depth, a `within_turns` that has a backend check inside."""
    if isinstance(assertion, WithinTurns):
        return any(backend_checks(assertion.parts))
    return any(map(has_deadline, assertion.parts))


def _number(value: Any) -> Decimal | None:
    try:
        number = Decimal(str(value))
    except ArithmeticError:
        return None
    return number if number.is_finite() else None


def _rise(before: Any, after: Any) -> float | None:
    old, new = _number(before), _number(after)
    return None if old is None or new is None else round(float(new - old), _DIGITS)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        one, other = ({str(key): item for key, item in each.items()} for each in (one, other))
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    return bool(one == other or (_are_numbers(one, other) and _rise(one, other) == 0))


def _are_numbers(*values: Any) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _change(before: Any, after: Any) -> str:
    if rise := _rise(before, after):
        return f"{'rose' if rise > 0 else 'fell'} by {json.dumps(abs(rise)).removesuffix('.0')}"
    return "did not change" if _same(before, after) else "changed"
