"""The parts of an assistant that its tests leave out."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate.coverage import inventory
from rasa_convsim.results import SuiteResult, read_result
from rasa_convsim.scenario import Workspace

Gaps = Mapping[str, Sequence[str]]
"""Names by their kind, such as "flows"."""


def find_gaps(workspace: Workspace) -> Gaps:
    """What the latest whole suite never reached; with none on record, what no scenario names."""
    summaries = (workspace.eval_folder / "results").glob("*/summary.json")
    for path in sorted(summaries, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        with suppress(InvalidFiles):
            if (suite := read_result(path, SuiteResult)).coverage and not suite.filtered:
                return {each.kind: each.missed for each in suite.coverage}
    parts = inventory(workspace.project)
    everything = {kind: parts.get(kind, ()) for kind in ("flows", "actions", "intents", "responses")}
    return not_named(everything, (file.written for file in workspace.scenarios))


def not_named(gaps: Gaps, scenarios: Iterable[Mapping[str, Any]]) -> Gaps:
    """The gaps that none of these scenarios names."""
    named = set(re.findall(r"[\w./-]+", json.dumps(list(scenarios), ensure_ascii=False)))
    return {kind: [name for name in names if name not in named] for kind, names in gaps.items()}


def split_gaps(gaps: Gaps, count: int) -> list[Gaps]:
    """So many shares with no gap in common, since parallel calls cannot see what the others write."""
    shares: list[dict[str, list[str]]] = [{} for _ in range(count)]
    for share, (kind, name) in zip(cycle(shares), ((kind, name) for kind, names in gaps.items() for name in names)):
        share.setdefault(kind, []).append(name)
    return list(shares)
