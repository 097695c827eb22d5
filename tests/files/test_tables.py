"""Tables read the same however they were saved."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files.tables import read_table

ROWS = [("name", "price", "note"), ("Café €", "1,50", 'a "b"; c|d'), ("Tee", "2", "two\nlines")]


def written(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def cells(path, *required):
    table = read_table(path, required)
    return [row.cells for row in (table.header, *table.rows)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_title_empty_rows_the_delimiter_and_the_encoding_change_nothing(tmp_path, encoding, delimiter):
    path = tmp_path / "menu.csv"
    rows = [("Menu, spring; 2026", "", ""), (), ROWS[0], ("", "", ""), *ROWS[1:], ()]
    path.write_bytes(written(rows, delimiter).encode(encoding))

    assert cells(path) == cells(path, "Name", "PRICE") == ROWS
    assert [row.number for row in read_table(path).rows] == [5, 6]


def test_a_sep_line_names_the_delimiter_and_is_no_row(tmp_path):
    (path := tmp_path / "menu.csv").write_text("sep=;\na,b;c\n1,2;3\n")

    [row] = read_table(path).rows

    assert (row.cells, row.number, row.line) == (("1,2", "3"), 2, 3)


def test_spaces_around_quoted_cells_are_no_part_of_them(tmp_path):
    (path := tmp_path / "menu.csv").write_text('a , b\n "1, ""x"" , 2" , "3" \n')

    assert cells(path) == [("a", "b"), ('1, "x" , 2', "3")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'a,b\n1,2\n"3,4\n5,6\n', "menu.csv:3: row 3: a cell cannot be read"),
        (b"\n\n", "this file is empty"),
        (b"PK\x03\x04\xff\xfe", "this is a workbook"),
        ("a,b\nCafé,Müller\n".encode() + b"\xe9,2\n", "menu.csv:3: this line is not UTF-8"),
        (b"a,b\n1,\x81\n", "menu.csv:2: this line is not Windows-1252 text; .* --encoding"),
        (b"a,c\n1,2\n", 'row 1: the header has no column "b"; it has a, c'),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(tmp_path, content, message):
    (path := tmp_path / "menu.csv").write_bytes(content)

    with pytest.raises(InvalidFiles, match=message):
        read_table(path, ["a", "b"])


CELL = st.text('xé1 ,;\t|"\n', max_size=6).map(str.strip)


@settings(max_examples=150)
@given(rows=st.lists(st.tuples(CELL, CELL).filter(any), max_size=4), delimiter=st.sampled_from(",;\t|"))
def test_any_cells_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(written([("a", "b"), *rows], delimiter).encode())

    assert cells(path, "a", "b") == [("a", "b"), *rows]
