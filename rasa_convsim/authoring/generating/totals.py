"""The totals rows of a spreadsheet, which are no records."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from rasa_convsim.files.tables import Row, Table

_LABEL = re.compile(
    r"(grand |sub-? ?|zwischen|gesamt)?(totals?|sum|summe|gesamt|totaal|totale|razem|suma|итого|合計|合计|总计)"
    r"( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"[^\w-]{0,2}(?P<whole>-?\d{1,15}(?:[.,'\s]\d{3}){0,4})(?:[.,](?P<cents>\d{1,2}))?\s?(?:\W|[A-Z]{3}|zł|kr)?"
)
_MOST_NAMED = 5


@dataclass
class _Column:
    """What the records so far have in one column."""

    filled: int = 0
    total: Decimal = Decimal(0)
    addends: int = 0

    def add(self, cell: str) -> None:
        self.filled += bool(cell)
        if cell and not self.total.is_nan() and (amount := _amount(cell)):
            self.total += amount
            self.addends += 1


def without_totals(table: Table, rows: Iterable[Row], left_out: list[str]) -> Iterator[Row]:
    """The rows but for those labelled as a total, and a last one that adds up a column. `left_out` names them."""
    columns = [_Column() for _ in table.header.cells]
    totals: list[Row] = []
    records = 0
    # A sum in the middle of a table is more likely chance, so a row is held back until another follows it.
    held: Row | None = None
    for row in rows:
        if _LABEL.fullmatch(next(filter(None, row.cells))) and len(columns) > 1:
            totals.append(row)
            continue
        if held:
            yield held
            records += 1
            for column, cell in zip(columns, held.cells, strict=False):
                column.add(cell)
        held = row
    if held and _adds_up(held, columns, records):
        totals.append(held)
    elif held:
        yield held
    for row in totals[:_MOST_NAMED]:
        cells = ", ".join(filter(None, row.cells))[:80]
        left_out.append(str(table.fault(row, f'"{cells}" was taken for a totals row, and is no record')))
    if more := totals[_MOST_NAMED:]:
        left_out.append(str(table.fault(more[0], f"this and later totals rows, {len(more)} in all, are no records")))


def _adds_up(row: Row, columns: list[_Column], records: int) -> bool:
    cells = list(zip(columns, (*row.cells, *[""] * len(columns)), strict=False))
    # Rows numbered 1, 2 and 3 add up too, so two addends count only in a row that lacks what every record has.
    least = 2 if any(column.filled == records and not cell for column, cell in cells) else 3
    return any(column.total and column.addends >= least and column.total == _amount(cell) for column, cell in cells)


def _amount(cell: str) -> Decimal:
    """NaN for what is no number, so that its column adds up to nothing."""
    found = _AMOUNT.fullmatch(cell)
    return Decimal(re.sub(r"[^\d-]", "", found["whole"]) + f".{found['cents'] or 0}" if found else "NaN")
