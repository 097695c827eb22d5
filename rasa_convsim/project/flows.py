"""CALM flows, and the slots that they collect."""

from collections.abc import Iterable, Iterator
from typing import Any

from rasa_convsim.project.sections import as_list, as_map


def read_flows(files: Iterable[dict[str, Any]]) -> dict[str, tuple[str, ...]]:
    """For each flow, the slots that it or a flow that it calls may ask for, in the order written."""
    flows = _by_id(files)
    return {name: tuple(dict.fromkeys(_collected(name, flows, set()))) for name in flows}


def calls_outside(files: Iterable[dict[str, Any]]) -> bool:
    """Whether a step calls an MCP tool or a sub-agent, whose tools no file of the project lists."""
    flows = _by_id(files)
    return any("call" in step and str(step["call"]) not in flows for flow in flows.values() for step in _steps(flow))


def _by_id(files: Iterable[dict[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for section in (data.get("flows") for data in files):
        # Files hold a map, and a server's `/flows` is a list.
        listed = (flow for flow in map(as_map, as_list(section)) if "id" in flow)
        found |= section if isinstance(section, dict) else {str(flow["id"]): flow for flow in listed}
    return found


def _collected(name: str, flows: dict[str, Any], visited: set[str]) -> Iterator[str]:
    visited.add(name)
    for step in _steps(flows[name]):
        if "collect" in step:
            yield str(step["collect"])
        if (called := str(step.get("call"))) in flows and called not in visited:
            yield from _collected(called, flows, visited)


def _steps(node: Any) -> Iterator[dict[str, Any]]:
    for key in ("steps", "next", "then", "else"):
        for step in map(as_map, as_list(as_map(node).get(key))):
            yield step
            yield from _steps(step)
