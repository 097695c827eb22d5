"""Assertions on tool calls. A custom action is a tool."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PrivateAttr, ValidationInfo, model_validator

from rasa_convsim.checks.assertion import Assertion, Occurrence, absent
from rasa_convsim.checks.unrecorded import OnAction
from rasa_convsim.checks.values import decoded, is_forbidden, items_of, same
from rasa_convsim.checks.verdict import Verdict, holds, listing, unmet, weakly
from rasa_convsim.conversation import Conversation, Fact, ToolCalled, ToolHeld, Turn, call_in, show_value
from rasa_convsim.conversation.actions import RESULT_EVENTS
from rasa_convsim.errors import nearest, suggestion
from rasa_convsim.project import FlowName, Project, ToolName
from rasa_convsim.values import Text, UserInput

Wanted = Callable[[ToolCalled], bool]
Comparison = Callable[[Any, Any], bool]


class CallLike(UserInput):
    """A call by its tool's name, and by whatever else is given."""

    shorthand = "tool_name"

    tool_name: ToolName
    source: Literal["local", "mcp"] | None = None
    mcp_server: Text | None = None
    skill_id: FlowName | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    is_error: bool | None = None

    @model_validator(mode="after")
    def _one_source(self) -> "CallLike":
        if self.source == "local" and self.mcp_server:
            raise ValueError('a local tool has no "mcp_server"; remove it, or say "source: mcp"')
        return self

    @model_validator(mode="after")
    def _can_fit(self, info: ValidationInfo) -> "CallLike":
        if "result" in self.model_fields_set and self.result in (None, {}):
            raise ValueError('"result" is empty; say what it must hold, as in "result: {status: submitted}"')
        project = info.context
        if not (isinstance(project, Project) and project.names("tool") and self.tool_name in project.domain.actions):
            return self
        if self.source == "mcp" or self.mcp_server:
            raise ValueError(f'"{self.tool_name}" is a custom action, so its "source" is local and it has no server')
        if not isinstance(self.result, dict | None):
            raise ValueError('a custom action\'s "result" is the slots that it set, as in "{status: submitted}"')
        slots = project.names("slot") or ()
        for name in (*self.arguments, *(key for key in self.result or () if key not in RESULT_EVENTS)):
            if name not in slots:
                raise ValueError(
                    f'a custom action takes and sets slots, and "{name}" is none; {suggestion(name, slots)}'
                )
        return self

    @property
    def subject(self) -> str:
        return self.tool_name

    @property
    def described(self) -> str:
        details = self.model_dump(exclude={"tool_name", "arguments"}, exclude_none=True) | self.arguments
        return self.tool_name + _listed(details)

    def fits(self, call: ToolCalled) -> bool:
        return self._fits_by(same, call)

    def fits_soundly(self, call: ToolCalled) -> bool:
        """Whether the call fits, and did not fail unless it was meant to."""
        return self.fits(call) and call.is_error == bool(self.is_error)

    def _fits_by(self, compare: Comparison, call: ToolCalled) -> bool:
        if not (self._is_about(call) and all(compare(call.arguments.get(k), v) for k, v in self.arguments.items())):
            return False
        return self.result is None or any(
            _has(each, self.result, compare) for each in (call.result, decoded(call.result))
        )

    def _is_about(self, call: ToolCalled) -> bool:
        given = (self.tool_name.strip(), self.source, self.mcp_server, self.skill_id, self.is_error)
        actual = (call.name, call.source, call.server, call.flow, call.is_error)
        return all(wanted in (None, found) for wanted, found in zip(given, actual, strict=True))


class ToolExecuted(CallLike, OnAction, Occurrence):
    """The tool was called."""

    key = "tool_executed"

    @property
    def expected(self) -> str:
        return f"a call of {self.described}"

    def matches(self, fact: Fact) -> bool:
        call = call_in(fact)
        return call is not None and self.fits(call)

    def weakness(self, fact: Fact) -> str | None:
        call = call_in(fact)
        return None if call and self.fits_soundly(call) else _failed(self.tool_name)

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        story, turn = other_calls(conversation, self.tool_name, results=self.result is not None)
        return self.unknowable(conversation) or story, turn


class ToolNotExecuted(CallLike, OnAction):
    """No call fits, not even one that failed."""

    key = "tool_not_executed"
    takes_list = True

    _slots: frozenset[str] = PrivateAttr(frozenset())

    @model_validator(mode="after")
    def _note_slots(self, info: ValidationInfo) -> "ToolNotExecuted":
        if isinstance(info.context, Project):
            self._slots = frozenset(info.context.domain.slots)
        return self

    def fits(self, call: ToolCalled) -> bool:
        return self._fits_by(is_forbidden, call)

    def check(self, conversation: Conversation) -> Verdict:
        calls = [(turn, call) for turn, call in _calls(conversation) if call.name == self.tool_name.strip()]
        doubt = self.unknowable(conversation) or self._misspelling([call for _, call in calls])
        return absent(f"no call of {self.described}", (each for each in calls if self.fits(each[1])), doubt)

    def _misspelling(self, calls: list[ToolCalled]) -> str | None:
        """An argument may be optional, so one that no call has is suspect only if it is close to one that they have."""
        arguments, results = [call.arguments for call in calls], [decoded(call.result) for call in calls]
        for written, found in ((self.arguments, arguments), (self.result, results)):
            named, real = set(_keys(written)), set(_keys(found))
            for key in sorted(named - real - self._slots):
                if meant := nearest(key, real - named, likeness=0.75):
                    return f'no call of {self.tool_name} has "{key}", so this cannot fail; did you mean "{meant}"?'
        return None


class _Listed(UserInput):
    tool_executed: CallLike


class ToolsWithinOneTurn(Assertion):
    """One turn has a call of its own for each that is listed."""

    key = "tools_within_one_turn"

    calls: Annotated[tuple[_Listed, ...], Field(min_length=1)]
    allow_extra_calls: bool
    ordered: bool = False

    @property
    def subject(self) -> str:
        return ", ".join(each.tool_executed.subject for each in self.calls)

    def check(self, conversation: Conversation) -> Verdict:
        likes = [each.tool_executed for each in self.calls]
        if turn := self._turn_with([like.fits_soundly for like in likes], conversation):
            return holds(show_calls(calls_of(turn)), turn.number)
        if turn := self._turn_with([like.fits for like in likes], conversation):
            return weakly(_failed(listing(call.name for call in calls_of(turn) if call.is_error)), turn.number)
        wanted = [like.fits for like in likes]
        best = max(
            conversation.turns, key=lambda turn: (len(paired(wanted, calls_of(turn), ordered=False)), turn.number)
        )
        rules = (" in that order" if self.ordered else "") + ("" if self.allow_extra_calls else " and no other")
        expected = f"one turn with calls of {', '.join(like.described for like in likes)}{rules}"
        return unmet(expected, f"the nearest has {show_calls(calls_of(best))}", best.number)

    def _turn_with(self, wanted: list[Wanted], conversation: Conversation) -> Turn | None:
        for turn in conversation.turns:
            calls = calls_of(turn)
            complete = len(paired(wanted, calls, ordered=self.ordered)) == len(wanted)
            if complete and (self.allow_extra_calls or len(calls) == len(wanted)):
                return turn
        return None


def tools_meant_to_fail(written: object) -> set[str]:
    """The tools of which a scenario, or any part of one, expects `is_error: true`."""
    if isinstance(written, CallLike):
        return {written.tool_name} if written.is_error and not isinstance(written, ToolNotExecuted) else set()
    parts = vars(written).values() if isinstance(written, BaseModel) else written if isinstance(written, tuple) else ()
    return set().union(*map(tools_meant_to_fail, parts))


def calls_of(turn: Turn) -> list[ToolCalled]:
    """The turn's calls, without those that only steer the dialogue."""
    return [call for fact in turn.facts if (call := call_in(fact)) and not call.steering]


def paired(wanted: Sequence[Wanted], calls: Sequence[ToolCalled], *, ordered: bool) -> list[int]:
    """The places of the calls that serve as many of the wanted as can be served, each call serving one."""
    serves: dict[int, int] = {}

    def place(item: int, tried: set[int]) -> bool:
        # Taking the earliest fit could use up the only call that a later, stricter item fits.
        for index, call in enumerate(calls):
            if index not in tried and wanted[item](call):
                tried.add(index)
                if index not in serves or place(serves[index], tried):
                    serves[index] = item
                    return True
        return False

    if ordered:
        for index, call in enumerate(calls):
            if len(serves) < len(wanted) and wanted[len(serves)](call):
                serves[index] = len(serves)
    else:
        for item in range(len(wanted)):
            place(item, set())
    return sorted(serves)


def other_calls(conversation: Conversation, name: str, *, results: bool = False) -> tuple[str, int]:
    """The tool's own calls, or else those of other tools, and the turn to look at."""
    calls = _calls(conversation)
    if own := [(turn, call) for turn, call in calls if call.name == name]:
        told = (f"{show_calls([call])} {_origin(call)}{_result(call) * results} (turn {turn})" for turn, call in own)
        return f"it was only called as {listing(told)}", own[-1][0]
    if held := [(turn, each) for turn, each in conversation.facts(ToolHeld) if each.name == name]:
        return f"it was asked for and has not run: {held[-1][1].reason}", held[-1][0]
    others = listing(call.name for _, call in calls if not call.steering)
    return f"only these were called: {others}" if others else "no tool was called", conversation.last_turn


def show_calls(calls: Sequence[ToolCalled]) -> str:
    """Calls with their arguments, but not their results."""
    return ", ".join(c.name + _listed(c.arguments) + (" (failed)" if c.is_error else "") for c in calls) or "no call"


def _origin(call: ToolCalled) -> str:
    return f"from {call.server or call.source}" + (f" for {call.flow}" if call.flow else "")


def _listed(values: dict[str, Any]) -> str:
    return f"({', '.join(f'{key}={show_value(value)}' for key, value in values.items())})" if values else ""


def _result(call: ToolCalled) -> str:
    return f" with the result {show_value(decoded(call.result))}"


def _calls(conversation: Conversation) -> list[tuple[int, ToolCalled]]:
    return [(turn, call) for turn, fact in conversation.all_facts() if (call := call_in(fact))]


def _has(result: Any, wanted: Any, compare: Comparison) -> bool:
    """Whether the result has what is wanted. At any depth a map may have further keys, and be one of a list."""
    if not isinstance(wanted, Mapping):
        return compare(result, wanted)
    maps = (each for each in items_of(result) if isinstance(each, Mapping))
    return any(all(key in each and _has(each[key], value, compare) for key, value in wanted.items()) for each in maps)


def _keys(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Mapping):
            yield from map(str, item)
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item


def _failed(names: str) -> str:
    return f'{names} was called, but failed; if that is meant, say "is_error: true"'
