"""The parts of an assistant that its tests leave out."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate.coverage import inventory
from rasa_convsim.results import SuiteResult, read_result
from rasa_convsim.scenario import Workspace

Gaps = list[tuple[str, str]]
"""Each is a kind, such as "flows", and a name."""


def find_gaps(workspace: Workspace) -> Gaps:
    """What the latest whole suite never reached; with none on record, what no scenario names."""
    summaries = (workspace.eval_folder / "results").glob("*/summary.json")
    for path in sorted(summaries, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        with suppress(InvalidFiles):
            if (suite := read_result(path, SuiteResult)).coverage and not suite.filtered:
                return [(each.kind, name) for each in suite.coverage for name in each.missed]
    parts = inventory(workspace.project)
    everything = [(kind, name) for kind in ("flows", "actions", "intents", "responses") for name in parts.get(kind, ())]
    return not_named(everything, (file.written for file in workspace.scenarios))


def not_named(gaps: Gaps, scenarios: Iterable[Mapping[str, Any]]) -> Gaps:
    """The gaps that none of these scenarios names."""
    named = set(re.findall(r"[\w./-]+", json.dumps(list(scenarios), ensure_ascii=False)))
    return [(kind, name) for kind, name in gaps if name not in named]
