"""The parts of an assistant that its tests leave out."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.gate.coverage import inventory
from rasa_convsim.results import SuiteResult, read_result
from rasa_convsim.scenario import Workspace


def gaps(workspace: Workspace) -> Mapping[str, Sequence[str]]:
    """What the latest whole suite never reached; with none on record, what no scenario names."""
    summaries = (workspace.eval_folder / "results").glob("*/summary.json")
    for path in sorted(summaries, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        with suppress(InvalidFiles):
            if (suite := read_result(path, SuiteResult)).coverage and not suite.filtered:
                return {each.kind: each.missed for each in suite.coverage}
    named = set(re.findall(r"[\w.-]+", json.dumps([file.written for file in workspace.scenarios], ensure_ascii=False)))
    parts = inventory(workspace.project)
    return {
        kind: [name for name in parts.get(kind, ()) if name not in named] for kind in ("flows", "actions", "intents")
    }
