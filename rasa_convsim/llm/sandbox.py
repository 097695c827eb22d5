"""Where templates run: with no way to Python's insides, and with bounds on the work that a slip can cause."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

MAX_STEPS = 200_000
"""Rounds of loops, and calls."""
LONGEST_PROMPT = 5_000_000
_LARGEST_POWER_BITS = 10_000


class _Environment(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})
    steps = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise SecurityError(f"it takes more than {MAX_STEPS:,} steps; loop less")

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self.step()
        return super().call(context, function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if _is_huge(operator, left, right) or (operator == "*" and _is_huge(operator, right, left)):
            raise SecurityError(f'the result of "{operator}" is too large; use smaller numbers')
        return super().call_binop(context, operator, left, right)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Any:
        raise SecurityError(f'"{attribute}" is out of bounds for a template; remove it')


class Sandboxed:
    """One template. Making it may raise `TemplateSyntaxError`."""

    def __init__(self, source: str) -> None:
        self._environment = _Environment(trim_blocks=True, lstrip_blocks=True)
        self._environment.filters["counted_rounds"] = _counted
        tree = self._environment.parse(source)
        for loop in list(tree.find_all(nodes.For)):
            loop.iter = nodes.Filter(loop.iter, "counted_rounds", [], [], None, None, lineno=loop.lineno)
        self._template = self._environment.from_string(tree.set_environment(self._environment))  # type: ignore[arg-type]

    def render(self, variables: Mapping[str, Any]) -> str:
        """The text, or whatever the template raises."""
        self._environment.steps = 0
        parts, length = [], 0
        for part in self._template.generate(variables):
            parts.append(part)
            if (length := length + len(part)) > LONGEST_PROMPT:
                raise SecurityError(f"it gives more than {LONGEST_PROMPT:,} characters; shorten it")
        return "".join(parts)


@pass_context
def _counted(context: Context, items: Iterable[Any]) -> Iterator[Any]:
    assert isinstance(context.environment, _Environment)
    for item in items:
        context.environment.step()
        yield item


def _is_huge(operator: str, value: Any, times: Any) -> bool:
    if not isinstance(times, int):
        return False
    if isinstance(value, int):
        bits = value.bit_length()
        return (bits * times if operator == "**" else bits + times.bit_length()) > _LARGEST_POWER_BITS
    return isinstance(value, str | list | tuple) and len(value) * times > LONGEST_PROMPT
