import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files import read_text, read_yaml, write_text
from rasa_convsim.values import as_written


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("yaml") / "file.yml"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_yaml(path, **options)

    return read


WORDS = st.sampled_from(["yes", "No", "on", "OFF", "y", "true", "False", "tRue", "null", "~", "12:30", ".inf", "0x1F"])
NUMBERS = st.from_regex(r"[-+]?(0[ob])?[0-9][0-9_]{0,3}(\.[0-9]{0,2})?([eE][-+]?[0-9])?", fullmatch=True)


@given(st.lists(WORDS | NUMBERS, min_size=1, max_size=8))
def test_plain_scalars_mean_what_they_mean_to_rasas_parser(read, scalars):
    text = "".join(f"- {scalar}\n" for scalar in scalars)
    theirs, ours = YAML(typ="safe", pure=True).load("%YAML 1.2\n---\n" + text), read(text).data
    assert ours == theirs
    assert all(isinstance(one, type(other)) for one, other in zip(ours, theirs, strict=True))


@given(st.text("ab1 \n\t:-[]{},&*!|>'\"#<?%\\", max_size=25))
def test_any_text_is_read_or_refused_with_a_line(read, text):
    try:
        read(text)
    except InvalidFiles as invalid:
        assert all(1 <= fault.line <= text.count("\n") + 2 for fault in invalid.faults)


def test_dates_stay_text_and_numbers_keep_their_spelling(read):
    assert [as_written(value) for value in read("[2024-01-31, 007, 9.50]").data] == ["2024-01-31", "007", "9.50"]


def test_own_keys_beat_merged_ones(read):
    assert read("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}").data["b"] == {"x": 1, "y": 3}


def test_only_unquoted_variables_are_expanded_and_they_stay_text(read, monkeypatch):
    monkeypatch.setenv("PIN", "12")
    assert read("- ${PIN}\n- '${PIN}'", expands=lambda _: True).data == ["12", "${PIN}"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_unicode_encoding_and_line_end_reads_alike(read, encoding, end):
    document = read(f"a: é😀{end}b: 2{end}".encode(encoding))
    assert (document.data, document.lines["b",]) == ({"a": "é😀", "b": 2}, 2)


@pytest.mark.parametrize(
    ("content", "line", "mend"),
    [
        ("a: 1\nb: 2\na: 3", 3, "already given on line 1"),
        ("a:\n\tb: 1", 2, "spaces, not tabs"),
        ("a: 1\nb: say: this", 2, "put quotes"),
        ('a: 1\nb: "open\nc: 2\n', 2, "close the quote"),
        ('a: 1\nb: "\\d+"', 2, "single quotes"),
        ("a: 1\nb: [1, 2\nc: 3\n", 2, "close the bracket"),
        ("a: 1\n---\nb: 2", 3, "second document"),
        ("a: 1\nb: *bold*", 2, "quotes"),
        ("a: 1\nb: !important now", 2, "put quotes"),
        ("a: 1\nb: \x07", 2, "U+0007"),
        ("a: 1\nb: ${CONVSIM_UNSET}", 2, "CONVSIM_UNSET is not set"),
        ("a: 1\nb: café".encode("cp1252"), 2, "save the file as UTF-8"),
        ("[" * 200 + "]" * 200, 1, "flatten"),
    ],
)
def test_a_fault_has_its_line_and_its_mend(read, content, line, mend):
    with pytest.raises(InvalidFiles) as invalid:
        read(content, expands=lambda _: True)
    [fault] = invalid.value.faults
    assert fault.line == line
    assert mend in fault.message


def test_writing_replaces_the_file_and_leaves_nothing_beside_it(tmp_path):
    path = tmp_path / "new" / "file.txt"
    write_text(path, "one")
    write_text(path, "twö")
    assert (read_text(path), list(path.parent.iterdir())) == ("twö", [path])
