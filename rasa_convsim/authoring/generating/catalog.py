"""A data catalog, sampled from end to end."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.generating.records import LONGEST_RECORD, LONGEST_VALUE, leaves, read_records
from rasa_convsim.errors import FileError, InvalidFiles

SAMPLE_CHARACTERS = 50_000
_MOST_RECORDS = SAMPLE_CHARACTERS // 2


@dataclass(frozen=True)
class Catalog:
    """Some of a catalog's records, a line each."""

    records: tuple[str, ...]
    values: frozenset[str]
    """The single values in them that are distinctive enough to be recognised in other text."""
    left_out: tuple[str, ...] = ()
    """A line on each row that is no record."""

    def found_in(self, text: str) -> str | None:
        """A value that the text names."""
        present = sorted(value for value in self.values if value in text)
        return next((value for value in present if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)), None)


def read_catalog(path: Path) -> Catalog:
    """About `SAMPLE_CHARACTERS` of records, evenly spread over the file."""
    left_out: list[str] = []
    try:
        sample = _sample(_thinned(read_records(path, left_out)))
    except RecursionError:
        raise InvalidFiles([FileError(path, None, "this is nested too deeply to read; flatten it")]) from None
    if not sample:
        raise InvalidFiles([FileError(path, None, "this catalog holds no records; add some, or leave it out")])
    values = {value.strip() for record in sample for value in leaves(record) if _is_distinctive(value)}
    return Catalog(tuple(map(_line, sample)), frozenset(values), tuple(left_out))


def spread(items: Sequence[Any], count: int) -> list[Any]:
    """So many items at even steps, the first and the last among them."""
    if count >= len(items):
        return list(items)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]


def _thinned(records: Iterable[Any]) -> list[Any]:
    """Evenly spaced records and the last: more than any sample needs, without holding them all."""
    kept: list[Any] = []
    last, step = [], 1
    for number, record in enumerate(records):
        if len(kept) == 2 * _MOST_RECORDS:
            kept, step = kept[::2], 2 * step
        last = [record] if number % step else []
        if not last:
            kept.append(record)
    return kept + last


def _sample(records: Sequence[Any]) -> list[Any]:
    count = min(len(records), _MOST_RECORDS)
    while (size := sum(len(_line(each)) + 1 for each in spread(records, count))) > SAMPLE_CHARACTERS:
        count = min(count - 1, count * SAMPLE_CHARACTERS // size)
    return spread(records, count)


def _line(record: Any) -> str:
    if isinstance(record, str):
        line = record
    elif len(line := json.dumps(_as_written(record, LONGEST_RECORD), ensure_ascii=False)) > LONGEST_RECORD:
        line = json.dumps(_as_written(record, LONGEST_VALUE), ensure_ascii=False)
    # JSON can hold half of an emoji, which no request can carry.
    return line[:LONGEST_RECORD].encode(errors="replace").decode()


def _as_written(data: Any, longest: int) -> Any:
    """With `007` spelt as in the file, and texts cut short, so that a description does not push out the name."""
    if isinstance(data, dict):
        return {key: _as_written(item, longest) for key, item in data.items()}
    if isinstance(data, list):
        return [_as_written(item, longest) for item in data]
    return data[:longest] if isinstance(data, str) else getattr(data, "written", data)


def _is_distinctive(value: Any) -> bool:
    # "active" or "42" may describe any person; "Aurora Lamp" and "SKU-7" cannot.
    return isinstance(value, str) and 3 < len(value.strip()) < 80 and value != value.lower()
