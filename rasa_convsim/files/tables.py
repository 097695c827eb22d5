"""CSV and its kin, however a spreadsheet saved them.

The delimiter is found here: `csv.Sniffer` takes commas in prose for it, and `clevercsv` cannot be installed with Rasa.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files.code_pages import read_any_text

MAX_ROWS = 500_000
MAX_CELLS = 5_000_000

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_DECLARATION = re.compile(r'"?sep=([^"\n ])"?[ ,;\t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One row's cells, without the spaces around them."""

    number: int
    """As a spreadsheet counts, with the title, the header and empty rows."""
    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A header and the rows below it. Empty rows, and repeats of the header, are left out."""

    path: Path
    header: Row
    rows: tuple[Row, ...]
    title: tuple[Row, ...] = ()
    """What stood above the header."""

    def fault(self, row: Row, message: str) -> FileError:
        """A fault that names its row."""
        return FileError(self.path, row.line, f"row {row.number}: {message}")


def column_key(heading: str) -> str:
    """A heading without its spelling: `User Persona`, `user-persona` and `userPersona` are all `userpersona`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def read_table(path: Path, required: Collection[str] = ()) -> Table:
    """The table whose header has the required columns; with none required, the header is the first full row."""
    text = read_any_text(path)
    if text.count("\n") > MAX_ROWS or max(map(text.count, _DELIMITERS)) > MAX_CELLS:
        message = f"a table may have {MAX_ROWS:,} lines and {MAX_CELLS:,} cells; give a part of it"
        raise InvalidFiles([FileError(path, None, message)])
    table, rows = open_table(path, text, required)
    return replace(table, rows=tuple(rows))


def open_table(path: Path, text: str, required: Collection[str] = ()) -> tuple[Table, Iterator[Row]]:
    """The table without its rows, and those one at a time, however many they are."""
    declared = _DECLARATION.match(text)
    text, skipped = (text[declared.end() :], 1) if declared else (text, 0)
    wanted = set(map(column_key, required))
    delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda each: _fitness(_sample(text, each), wanted))
    rows = (row for row in _rows(path, text, delimiter, skipped) if any(row.cells))
    if not (first := list(islice(rows, _SAMPLE_ROWS))):
        raise InvalidFiles([FileError(path, None, "this file is empty; it needs a header and a row below it")])
    place = _header_place([row.cells for row in first], wanted)
    header = first[place]
    table = Table(path, header, (), tuple(first[:place]))
    if missing := [name for name in required if column_key(name) not in map(column_key, header.cells)]:
        found = ", ".join(filter(None, header.cells))[:200]
        raise InvalidFiles([table.fault(header, f'the header has no column "{missing[0]}"; it has {found}')])
    return table, (row for row in chain(first[place + 1 :], rows) if row.cells != header.cells)


def _rows(path: Path, text: str, delimiter: str, skipped: int) -> Iterator[Row]:
    # Strictness keeps an open quote from swallowing the rows below.
    reader = csv.reader(
        io.StringIO(_unpadded(text, delimiter)), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number, line = 1, 1 + skipped
    try:
        for cells in reader:
            yield Row(number, line, tuple(cell.strip().strip("\ufeff\u200b") for cell in cells))
            number, line = number + 1, reader.line_num + 1 + skipped
    except csv.Error as error:
        mend = 'put quotes around the whole cell, close them, and write a quote inside it as ""'
        message = f"a cell cannot be read ({error}); {mend}"
        if "field limit" in str(error):
            message = f"a cell has more than {csv.field_size_limit():,} characters; shorten it, or close its quote"
        raise InvalidFiles([FileError(path, line, f"row {number}: {message}")]) from None


def _unpadded(text: str, delimiter: str) -> str:
    """Without spaces after a closing quote, which the strict reader refuses."""
    if '" ' not in text:
        return text
    edge = re.escape(delimiter)
    quoted_cell = re.compile(rf'((?:^|(?<={edge})) *"[^"]*(?:""[^"]*)*") *(?={edge}|$)', re.MULTILINE)
    return quoted_cell.sub(r"\1", text)


def _sample(text: str, delimiter: str) -> list[tuple[str, ...]]:
    reader = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
    return [tuple(cells) for cells in islice(reader, _SAMPLE_ROWS) if "".join(cells).strip()]


def _fitness(rows: list[tuple[str, ...]], wanted: set[str]) -> tuple[int, int, int]:
    """How well a delimiter did: the required columns that it found, then the rows of one width, then that width."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, times = max(widths.items(), key=lambda each: (each[1], each[0]), default=(0, 0))
    return max((_found(cells, wanted) for cells in rows), default=0), times, width


def _found(cells: tuple[str, ...], wanted: set[str]) -> int:
    return len(wanted.intersection(map(column_key, cells))) if wanted else 0


def _header_place(rows: list[tuple[str, ...]], wanted: set[str]) -> int:
    if most := max(_found(cells, wanted) for cells in rows):
        return next(place for place, cells in enumerate(rows) if _found(cells, wanted) == most)
    filled = [sum(map(bool, cells)) for cells in rows]
    usual = Counter(filled[::-1]).most_common(1)[0][0]
    return next(place for place, count in enumerate(filled) if count > usual / 2)
