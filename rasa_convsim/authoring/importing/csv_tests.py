"""Behaviour tests in CSV: a goal and a persona to each row."""

import json
import re
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Batch, ScenarioDraft, present
from rasa_convsim.authoring.importing.drafts import imported, quoted, title
from rasa_convsim.errors import FileError, InvalidFiles, nearest
from rasa_convsim.files.tables import Row, Table, column_key, read_table

_REQUIRED = ("goal", "user_persona")
_NAMES = (*_REQUIRED, "input", "stopping_criterias", "max_iterations", "scenario")
_COLUMNS = {column_key(name): name for name in _NAMES} | {"stoppingcriteria": "stopping_criterias"}
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।][)"'”“’»«」]*$""")
# A `simulate` step that uses up its share just ends, so the share must outlast the turn budget, which fails the run.
_AMPLE_TURNS = 1000


def read_behaviours(path: Path, batch: Batch) -> None:
    """Add a scenario for each sound row, and the faults of the others."""
    table = read_table(path, _REQUIRED)
    columns = _columns(table)
    if not table.rows:
        raise InvalidFiles([table.fault(table.header, "no row follows the header; add one for each test")])
    batch.left_out += [f"row {row.number} stands above the header, and was taken for a title" for row in table.title]
    for row in table.rows:
        try:
            batch.drafts.append(_draft(table, row, columns))
        except ValueError as error:
            batch.faults.found.append(table.fault(row, str(error)))


def _columns(table: Table) -> dict[str, int]:
    columns: dict[str, int] = {}
    faults: list[FileError] = []
    for place, heading in enumerate(table.header.cells):
        if (name := _COLUMNS.get(column_key(heading))) and columns.setdefault(name, place) != place:
            faults.append(table.fault(table.header, f'the column "{name}" is there twice; keep one'))
    if faults:
        raise InvalidFiles(faults)
    return columns


def _draft(table: Table, row: Row, columns: dict[str, int]) -> ScenarioDraft:
    headings = table.header.cells
    if any(row.cells[len(headings) :]):
        raise ValueError("it has more cells than the header; put quotes around a cell that holds the delimiter")
    cells = {name: row.cells[place] for name, place in columns.items() if place < len(row.cells)}
    if empty := [name for name in _REQUIRED if not cells.get(name)]:
        raise ValueError(f"{quoted(empty)} {'is' if len(empty) == 1 else 'are'} empty; fill it in or remove the row")
    unknown = [place for place, cell in enumerate(row.cells) if cell and place not in columns.values()]
    notes = [_unknown_column(headings[place], place) for place in unknown]
    if len(row.cells) < len(headings) and (lacking := [name for name in columns if name not in cells]):
        notes.append(f"the row ends before {quoted(lacking)}, which counts as empty")
    return imported(table.path, f"row {row.number}", _scenario(cells), notes, {(): row.line})


def _unknown_column(heading: str, place: int) -> str:
    close = nearest(heading, _NAMES, 0.7)
    which = f'the column "{heading}"' if heading else f"column {place + 1}, which has no heading,"
    return f"{which} was left out" + (f'; if it means "{close}", rename it' if close else "")


def _scenario(cells: dict[str, str]) -> dict[str, Any]:
    goal, persona, situation = cells["goal"], cells["user_persona"], cells.get("scenario", "")
    message, metadata = _opening(cells.get("input", ""))
    return present(
        name=title(situation or goal),
        simulation_context=f"{_sentence(situation)} Your goal: {goal}".strip(),
        # One bare word would have to be the name of a persona.
        persona=persona if len(persona.split()) > 1 else {"description": persona},
        max_turns=_turns(cells.get("max_iterations", "")),
        stop_when=[part.strip() for part in re.split("[;|]", cells.get("stopping_criterias", "")) if part.strip()],
        setup=present(metadata=metadata),
        steps=message and [{"user": message}, {"simulate": _AMPLE_TURNS}],
        goals={"criteria": [f"This goal is achieved in the conversation: {goal}"]},
    )


def _sentence(text: str) -> str:
    """The text with a full stop, unless it has one in its own script. A cell is often a mere title."""
    text = text.rstrip(",;: ")
    return text if not text or _SENTENCE_END.search(text) else f"{text}."


def _opening(cell: str) -> tuple[str, dict[str, Any]]:
    """The first message and the metadata."""
    if not re.match(r"\{\s*([\"'“„}]|\w+\s*:)", cell):
        return cell, {}
    try:
        data = json.loads(cell, strict=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f'"input" is not valid JSON ({error}); write {{"user_message": "Hello"}} or plain text'
        ) from None
    message, nested = data.pop("user_message", None), data.pop("metadata", None) or {}
    if isinstance(message, bool) or not isinstance(message, str | int | float):
        raise ValueError('the JSON under "input" needs "user_message" with the text of the first message')
    if not isinstance(nested, dict):
        raise ValueError('"metadata" under "input" must be a JSON object, such as {"channel": "web"}')
    return str(message).strip(), {**data, **nested}


def _turns(cell: str) -> int | None:
    if not cell:
        return None
    whole = re.fullmatch(r"\+?(\d{1,3})(?:[.,]0{1,2})?", cell)
    if not whole or not int(whole[1]):
        raise ValueError(f'"max_iterations" must be a whole number from 1 to 999, not "{cell[:40]}"')
    return int(whole[1])
