"""The records of a data catalog, in whichever format and however deeply they are wrapped."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from rasa_convsim.authoring.generating.totals import without_totals
from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files import read_yaml
from rasa_convsim.files.code_pages import read_any_text
from rasa_convsim.files.json_values import read_json_values
from rasa_convsim.files.tables import open_table

LONGEST_RECORD = 2_000
LONGEST_VALUE = 300
"""What is kept of each text in a record that would be too long."""


def read_records(path: Path, left_out: list[str]) -> Iterable[Any]:
    """The records in the order of the file. Faults are raised, and `left_out` is filled, as they are read."""
    if (suffix := path.suffix.lower()) in _TABLES:
        return _table(path, left_out)
    if suffix not in _READERS:
        message = f"a catalog's name ends in one of {', '.join([*_TABLES, *_READERS])}; convert it"
        raise InvalidFiles([FileError(path, None, message)])
    return _READERS[suffix](path)


def leaves(data: Any) -> Iterator[Any]:
    """The single values, at any depth."""
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from leaves(item)
    elif data not in (None, ""):
        yield data


def _split(data: Any) -> Iterator[Any]:
    """Whatever is short enough stays together. A category's own fields come before its products."""
    if isinstance(data, list):
        for item in data:
            yield from [item] if isinstance(item, list) and item and _length_left(item) > 0 else _split(item)
    elif isinstance(data, dict) and _length_left(data) <= 0:
        short = {key: value for key, value in data.items() if _length_left(value) > 0}
        parts = [short] if _length_left(short) > 0 else ({key: value} for key, value in short.items())
        yield from (part for part in parts if next(leaves(part), None) is not None)
        yield from _split([value for key, value in data.items() if key not in short])
    elif next(leaves(data), None) is not None:
        yield data


def _length_left(data: Any, left: int = LONGEST_RECORD) -> int:
    """Roughly what is left of a record's length after this; the count stops once there is none."""
    if not isinstance(data, dict | list):
        return left - 4 - (min(len(data), LONGEST_VALUE) if isinstance(data, str) else 4)
    for item in chain.from_iterable(data.items()) if isinstance(data, dict) else data:
        if (left := _length_left(item, left)) <= 0:
            break
    return left - 2


def _table(path: Path, left_out: list[str]) -> Iterator[dict[str, str]]:
    table, rows = open_table(path, read_any_text(path))
    headings = table.header.cells
    for row in without_totals(table, rows, left_out):
        record: dict[str, str] = {}
        for key, cell in zip(chain(headings, repeat(headings[-1])), row.cells, strict=False):
            if cell:
                record[key] = f"{record[key]}, {cell}" if key in record else cell
        yield record


def _json(path: Path) -> Iterator[Any]:
    return (record for _, value in read_json_values(path) for record in _split(value))


def _xml(path: Path) -> Iterator[Any]:
    whole = read_any_text(path)
    # XML allows nothing before its declaration, but templates leave blank lines there.
    text = whole.lstrip()
    blank_lines = whole.count("\n", 0, len(whole) - len(text))
    parser = DefusedXMLParser(target=_PlainXml())
    try:
        parser.feed(text)
        return _split(parser.close())
    except DefusedXmlException:
        line, message = parser.parser.CurrentLineNumber, "entity declarations are not read; write their text out"
    except ParseError as error:
        line, message = error.position[0], f"not valid XML ({str(error).split(':')[0]}); mend it there"
    raise InvalidFiles([FileError(path, line + blank_lines, message)])


class _PlainXml:
    """Makes plain data of XML as it is parsed: attributes and children by name, with a list for a repeated name."""

    def __init__(self) -> None:
        self._open: list[tuple[dict[str, Any], list[str]]] = [({}, [])]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(({name.rpartition("}")[2]: value for name, value in attributes.items()}, []))

    def data(self, text: str) -> None:
        self._open[-1][1].append(text)

    def end(self, tag: str) -> None:
        fields, pieces = self._open.pop()
        text = " ".join("".join(pieces).split())
        value = {**fields, "#text": text} if fields and text else fields or text
        parent, name = self._open[-1][0], tag.rpartition("}")[2]
        if isinstance(parent.get(name), list):
            parent[name].append(value)
        else:
            parent[name] = [parent[name], value] if name in parent else value

    def close(self) -> dict[str, Any]:
        return self._open[0][0]


_TABLES = (".csv", ".tsv")
_READERS: dict[str, Callable[[Path], Iterable[Any]]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    ".xml": _xml,
    **dict.fromkeys((".yml", ".yaml"), lambda path: _split(read_yaml(path, keeps_lines=False).data)),
    ".txt": lambda path: filter(None, map(str.strip, read_any_text(path).split("\n"))),
}
