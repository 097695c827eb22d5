"""CALM's flows: how each is asked for, what it asks, and where it branches."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rasa_convsim.project.sections import as_list, as_map

START, CANCEL = "start flow", "cancel flow"
"""CALM's commands. They stand where Rasa Open Source has intents, the first with the flow's id after it."""

_ABOUT_THE_USER = re.compile(
    r"^(this flow )?((lets|allows|helps|enables) (the |a )?users? (to )?|(the )?user (asks|wants) (for|to) )", re.I
)

Step = dict[str, Any]


@dataclass(frozen=True)
class Collect:
    """A `collect` step."""

    slot: str
    response: str
    description: str
    rejections: tuple[str, ...]
    """The conditions under which a value is refused."""
    always_asks: bool
    """A value that was given earlier does not count."""
    takes_anything: bool
    """While it is open, no message is read as anything but the answer."""
    sure: bool
    """No branch leads past it."""


@dataclass(frozen=True)
class Flow:
    """A flow, with the steps of those that it calls."""

    name: str
    description: str
    guard: str
    """The condition under which a message can start it."""
    triggers: tuple[str, ...]
    collects: tuple[Collect, ...]
    conditions: tuple[str, ...]
    """Those of its branches."""
    ending: tuple[str, ...]
    """The actions that surely run after its last question."""
    leads_to: tuple[str, ...]
    """The flows that it calls or links to."""
    only_responds: bool
    calls_outside: bool
    """Whether it calls an MCP tool or a sub-agent, whose tools no file of the project lists."""

    @property
    def request(self) -> str:
        """Words with which to ask for it. The command generator chooses a flow by its name and description."""
        purpose = _ABOUT_THE_USER.sub("", first_sentence(self.description))
        return f"{self.name}: {purpose}" if purpose and purpose.casefold() != self.name.casefold() else self.name


def read_flows(files: Iterable[dict[str, Any]]) -> dict[str, Flow]:
    """Each flow by its id."""
    written: dict[str, Any] = {}
    for section in (data.get("flows") for data in files):
        # Files hold a map, and a server's `/flows` is a list.
        listed = (flow for flow in map(as_map, as_list(section)) if "id" in flow)
        written |= section if isinstance(section, dict) else {str(flow["id"]): flow for flow in listed}
    return {name: _flow(name, written) for name in written}


def rejections_in(entry: Mapping[str, Any]) -> tuple[str, ...]:
    """The conditions under a step's `rejections`, or under those of a slot's `validation`."""
    return tuple(str(as_map(each).get("if")) for each in as_list(entry.get("rejections")))


def first_sentence(text: object) -> str:
    return re.split(r"(?<=[.!?]) (?=[A-Z])", " ".join(str(text or "").split()))[0].rstrip(".")


def _flow(name: str, written: Mapping[str, Any]) -> Flow:
    entry, steps = as_map(written[name]), list(_with_called(name, written, set(), sure=True))
    last_question = max((index for index, (step, _) in enumerate(steps) if "collect" in step), default=-1)
    intents = (as_map(each).get("intent") for each in as_list(entry.get("nlu_trigger")))
    return Flow(
        name=" ".join(str(entry.get("name") or name).replace("_", " ").split()),
        description=str(entry.get("description") or ""),
        guard=str(entry.get("if", True)),
        triggers=tuple(str(as_map(each).get("name", each)) for each in intents),
        collects=tuple(_collect(step, sure) for step, sure in steps if "collect" in step),
        conditions=tuple(str(way["if"]) for step, _ in steps for way in _branches(step) if "if" in way),
        ending=tuple(str(step["action"]) for step, sure in steps[last_question + 1 :] if sure and "action" in step),
        leads_to=tuple(
            str(step[key]) for step, _ in steps for key in ("call", "link") if str(step.get(key)) in written
        ),
        only_responds=all(str(step.get("action")).startswith("utter_") for step, _ in steps),
        calls_outside=any("call" in step and str(step["call"]) not in written for step, _ in steps),
    )


def _collect(step: Step, sure: bool) -> Collect:
    return Collect(
        slot=str(step["collect"]),
        response=str(step.get("utter") or f"utter_ask_{step['collect']}"),
        description=str(step.get("description") or ""),
        rejections=rejections_in(step),
        always_asks=bool(step.get("ask_before_filling")),
        takes_anything=bool(step.get("force_slot_filling")),
        sure=sure,
    )


def _with_called(name: str, written: Mapping[str, Any], seen: set[str], *, sure: bool) -> Iterator[tuple[Step, bool]]:
    """The flow's steps as they are written, each with whether every way through passes it."""
    seen.add(name)
    first = _maps(as_map(written[name]).get("steps"))
    steps = list(_with_next(first))
    named = {step["id"]: step for step, _ in steps if isinstance(step.get("id"), str)}
    onward = {id(step): [named.get(way) if isinstance(way, str) else way for way in ways] for step, ways in steps}
    for step, _ in steps:
        passed = sure and not _ends_without(step, first[0], onward)
        yield step, passed
        if (called := str(step.get("call"))) in written and called not in seen:
            yield from _with_called(called, written, seen, sure=passed)


def _with_next(row: list[Step]) -> Iterator[tuple[Step, list[Step | str | None]]]:
    """Each step of a list and of the lists inside it, with the steps or ids that may follow; None is the end."""
    for step, following in zip(row, [*row[1:], None], strict=False):
        ways = [way.get("then", way.get("else")) for way in _branches(step)] or [step.get("next", following)]
        yield step, [way if isinstance(way, str) else next(iter(_maps(way)), None) for way in ways]
        for way in ways:
            yield from _with_next(_maps(way)) if isinstance(way, list) else ()


def _ends_without(avoided: Step, first: Step, onward: Mapping[int, list[Step | None]]) -> bool:
    reached: list[Step | None] = [first]
    seen = {id(avoided)}
    for step in reached:
        if step is None:
            return True
        if id(step) not in seen:
            seen.add(id(step))
            reached += onward.get(id(step), [None])
    return False


def _branches(step: Step) -> list[Step]:
    return [way for way in _maps(step.get("next")) if "if" in way or "else" in way]


def _maps(items: Any) -> list[Step]:
    return [each for each in as_list(items) if isinstance(each, dict)]
