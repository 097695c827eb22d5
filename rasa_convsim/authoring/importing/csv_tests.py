"""Behaviour tests in CSV: a goal and a persona to each row."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rasa_convsim.authoring.draft import present
from rasa_convsim.authoring.importing.drafts import Source, quoted, title
from rasa_convsim.errors import InvalidFiles, nearest
from rasa_convsim.files.tables import column_key, read_table

_REQUIRED = ("goal", "user_persona")
_NAMES = (*_REQUIRED, "input", "stopping_criterias", "max_iterations", "scenario")
_COLUMNS = {column_key(name): name for name in _NAMES} | {"stoppingcriteria": "stopping_criterias"}
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।][)"'”“’»«」]*$""")
# A `simulate` step that uses up its share just ends, so the share must outlast the turn budget, which fails the run.
_AMPLE_TURNS = 1000


def read_behaviours(source: Source) -> None:
    """Add a scenario for each sound row, and the faults of the others."""
    table = read_table(source.path, _REQUIRED)
    names = [_COLUMNS.get(column_key(heading), heading) for heading in table.header.cells]
    if twice := [name for name in _NAMES if names.count(name) > 1]:
        raise InvalidFiles(table.fault(table.header, f'the column "{name}" is there twice; keep one') for name in twice)
    if not table.rows:
        raise InvalidFiles([table.fault(table.header, "no row follows the header; add one for each test")])
    source.leave_out(*(f"row {row.number} stands above the header, and was taken for a title" for row in table.title))
    for row in table.rows:
        try:
            if any(row.cells[len(names) :]):
                raise ValueError("it has more cells than the header; put quotes around a cell that holds the delimiter")
            scenario = _scenario(dict(zip(names, row.cells, strict=False)))
        except ValueError as error:
            source.batch.faults.found.append(table.fault(row, str(error)))
        else:
            source.add(scenario, f"{source.path.name}, row {row.number}", _notes(names, row.cells), {(): row.line})


def _notes(names: Sequence[str], cells: Sequence[str]) -> Iterator[str]:
    for number, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        if cell and name not in _NAMES:
            close = nearest(name, _NAMES, 0.7)
            which = f'the column "{name}"' if name else f"column {number}, which has no heading,"
            yield f"{which} was left out" + (f'; if it means "{close}", rename it' if close else "")
    if lacking := [name for name in names[len(cells) :] if name in _NAMES]:
        yield f"the row ends before {quoted(lacking)}, which counts as empty"


def _scenario(cells: dict[str, str]) -> dict[str, Any]:
    if empty := [name for name in _REQUIRED if not cells.get(name)]:
        raise ValueError(f"{quoted(empty)} {'is' if len(empty) == 1 else 'are'} empty; fill it in or remove the row")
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
