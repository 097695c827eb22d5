"""A data catalog, sampled from end to end."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rasa_convsim.errors import Fault, InvalidFiles
from rasa_convsim.files import read_text, read_yaml
from rasa_convsim.files.tables import read_any_text, read_table

SAMPLE_CHARACTERS = 50_000
_LONGEST_RECORD = 2_000


@dataclass(frozen=True)
class Catalog:
    """Some of a catalog's records, a line each."""

    records: tuple[str, ...]
    values: frozenset[str]
    """The single values in them that are distinctive enough to be recognised in other text."""

    def found_in(self, text: str) -> str | None:
        """A value that the text names."""
        present = sorted(value for value in self.values if value in text)
        return next((value for value in present if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)), None)


def read_catalog(path: Path) -> Catalog:
    """About `SAMPLE_CHARACTERS` of records, evenly spread over the file."""
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise InvalidFiles([Fault(path, None, f"a catalog's name ends in one of {', '.join(_READERS)}; convert it")])
    try:
        records = reader(path)
        sample = _sample(records)
    except RecursionError:
        raise InvalidFiles([Fault(path, None, "this is nested too deeply to read; flatten it")]) from None
    if not sample:
        raise InvalidFiles([Fault(path, None, "this catalog holds no records; add some, or leave it out")])
    values = {value for record in sample for value in _texts(record) if _is_distinctive(value)}
    return Catalog(tuple(map(_line, sample)), frozenset(values))


def spread(items: Sequence[Any], count: int) -> list[Any]:
    """So many items at even steps, the first and the last among them."""
    if count >= len(items):
        return list(items)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]


def _sample(records: Sequence[Any]) -> list[Any]:
    count = min(len(records), SAMPLE_CHARACTERS // 2)
    while (size := sum(len(_line(each)) + 1 for each in spread(records, count))) > SAMPLE_CHARACTERS:
        count = min(count - 1, count * SAMPLE_CHARACTERS // size)
    return spread(records, count)


def _line(record: Any) -> str:
    line = record if isinstance(record, str) else json.dumps(record, ensure_ascii=False)
    # JSON can hold half of an emoji, which no request can carry.
    return line[:_LONGEST_RECORD].encode(errors="replace").decode()


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        yield from (text for item in (data.values() if isinstance(data, dict) else data) for text in _texts(item))
    elif isinstance(data, str):
        yield data.strip()


def _is_distinctive(value: str) -> bool:
    # "active" or "42" may describe any person; "Aurora Lamp" and "SKU-7" cannot.
    return 3 < len(value) < 80 and value != value.lower()


def _records_in(data: Any) -> list[Any]:
    """The items of lists, however they are wrapped, and whatever is small enough to stand alone."""
    if isinstance(data, list):
        return [item for item in data if item not in (None, "", {}, [])]
    if not isinstance(data, dict):
        return [] if data in (None, "") else [data]
    parts = (
        (key, value, isinstance(value, list) or len(_line(value)) >= _LONGEST_RECORD) for key, value in data.items()
    )
    return [record for key, value, large in parts for record in (_records_in(value) if large else [{key: value}])]


def _table(path: Path) -> list[Any]:
    table = read_table(path)
    return [{key: cell for key, cell in zip(table.header.cells, row.cells, strict=False) if cell} for row in table.rows]


def _parsed(path: Path, text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        message = f"not valid JSON ({error.msg}); mend it there"
        raise InvalidFiles([Fault(path, first_line + error.lineno - 1, message)]) from None
    except ValueError:
        raise InvalidFiles([Fault(path, first_line, "a number is too long to read; put quotes around it")]) from None


def _json_lines(path: Path) -> list[Any]:
    lines = enumerate(read_text(path).split("\n"), 1)
    return _records_in([_parsed(path, line, number) for number, line in lines if line.strip()])


def _xml(path: Path) -> list[Any]:
    text = read_any_text(path).lstrip()
    if "<!ENTITY" in text:
        line = text.count("\n", 0, text.index("<!ENTITY")) + 1
        raise InvalidFiles([Fault(path, line, "entity declarations are not read; write their text out")])
    try:
        return _xml_records(ElementTree.fromstring(text))
    except ElementTree.ParseError as error:
        raise InvalidFiles([Fault(path, error.position[0], f"not valid XML ({error}); mend it there")]) from None


def _xml_records(element: ElementTree.Element) -> list[Any]:
    records: list[Any] = []
    for child in element:
        is_list = len(child) > 1 and (child[0].tag == child[1].tag or len(element) == 1)
        records += _xml_records(child) if is_list else [_xml_data(child)]
    return records


def _xml_data(element: ElementTree.Element) -> dict[str, Any]:
    parts: list[Any] = [*filter(None, [element.attrib, (element.text or "").strip()]), *map(_xml_data, element)]
    return {element.tag.rpartition("}")[2]: parts[0] if len(parts) == 1 else parts}


def _yaml(path: Path) -> list[Any]:
    return _records_in(read_yaml(path).data)


_READERS: dict[str, Callable[[Path], Sequence[Any]]] = {
    ".csv": _table,
    ".tsv": _table,
    ".json": lambda path: _records_in(_parsed(path, read_text(path))),
    ".jsonl": _json_lines,
    ".xml": _xml,
    ".yml": _yaml,
    ".yaml": _yaml,
    ".txt": lambda path: [line.strip() for line in read_any_text(path).split("\n") if line.strip()],
}
