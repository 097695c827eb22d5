import json
import re
from itertools import pairwise

import pytest

from rasa_convsim import InvalidFiles
from rasa_convsim.authoring.generating.catalog import SAMPLE_CHARACTERS, read_catalog

ITEMS = [{"name": f"Lämpchen N{number}", "state": "active"} for number in range(6000)]
FORMS = {
    "csv": "name;state\n" + "".join(f"{item['name']};active\n" for item in ITEMS),
    "json": json.dumps({"version": 1, "data": {"items": ITEMS}}),
    "jsonl": "".join(json.dumps(item) + "\n\n" for item in ITEMS),
    "xml": "<shop><items>"
    + "".join(f'<item state="active"><name>{i["name"]}</name></item>' for i in ITEMS)
    + "</items></shop>",
    "yaml": "items:\n" + "".join(f"  - {{name: {item['name']}, state: active}}\n" for item in ITEMS),
    "txt": "".join(f"{item['name']}\n" for item in ITEMS),
    "grouped.json": json.dumps([{"products": ITEMS[:3000]}, {"products": ITEMS[3000:]}]),
    "keyed.json": json.dumps({f"k{number}": item for number, item in enumerate(ITEMS)}),
    "lines.json": "\n".join(map(json.dumps, ITEMS)),
    "wrapped.xml": "<a><b><c><count>6000</count>"
    + "".join(f'<item name="{item["name"]}"><img>a</img><img>b</img></item>' for item in ITEMS)
    + "</c></b></a>",
}


@pytest.mark.parametrize("suffix", FORMS)
def test_a_large_catalog_is_sampled_from_end_to_end(tmp_path, suffix):
    path = tmp_path / f"catalog.{suffix}"
    path.write_text(FORMS[suffix], encoding="utf-8-sig")

    catalog = read_catalog(path)

    assert 0.9 * SAMPLE_CHARACTERS < len("\n".join(catalog.records)) <= SAMPLE_CHARACTERS
    assert re.search(r"Lämpchen N\d\b", " ".join(catalog.records[:2]))
    assert "Lämpchen N5999" in catalog.records[-1]
    assert catalog.found_in("An active fan of Lämpchen N5999.") == "Lämpchen N5999"
    assert catalog.found_in("An active person.") is None


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.jsonl", '{"a": 1}\n{"a": }\n', "a.jsonl:2: not valid JSON"),
        ("a.xml", "<a>\n<b></a>", "a.xml:2: not valid XML"),
        ("a.xml", '\n<!DOCTYPE a [\n<!ENTITY b "c">]><a>&b;</a>', "a.xml:3: entity declarations"),
        ("a.xml", "\n\n<a>\n<b></a>", "a.xml:4: not valid XML"),
        ("a.json", "```json\n[1]\n```", "a.json:1: this is a markdown fence"),
        ("a.json", '\n[{"a": 1},\n{"a": }]', "a.json:3: not valid JSON"),
        ("a.yml", "- a: 1\n  a: 2", "a.yml:2: .* already given on line 1"),
        ("a.json", '{"items": []}', "holds no records"),
        ("a.json", "[]", "holds no records"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", "", "convert it"),
    ],
    ids=range(11),
)
def test_a_catalog_that_cannot_be_read_says_why(tmp_path, name, text, complaint):
    (tmp_path / name).write_text(text)

    with pytest.raises(InvalidFiles, match=complaint):
        read_catalog(tmp_path / name)


def test_a_catalog_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(51 * 2**20)

    with pytest.raises(InvalidFiles, match="50 MB"):
        read_catalog(tmp_path / "huge.txt")


@pytest.mark.parametrize(
    ("name", "content", "record"),
    [
        ("a.yml", b"- {zip: 01067, price: 9.50}", {"zip": "01067", "price": "9.50"}),
        ("a.csv", b"name,tag,tag\nLamp,red,tall\n", {"name": "Lamp", "tag": "red, tall"}),
        ("a.xml", '<?xml version="1.0" encoding="ISO-8859-2"?><a>Łódź</a>'.encode("iso8859-2"), {"a": "Łódź"}),
        ("a.json", b'[{"about": "%s", "name": "Lamp"}]' % (b"x" * 5000), {"about": "x" * 300, "name": "Lamp"}),
        ("a.xml", b'<!DOCTYPE a SYSTEM "a.dtd"><a><![CDATA[<!ENTITY]]> &amp; &#233;</a>', {"a": "<!ENTITY & é"}),
    ],
    ids=range(5),
)
def test_no_value_of_a_record_is_lost_or_respelt(tmp_path, name, content, record):
    (tmp_path / name).write_bytes(content)

    assert list(map(json.loads, read_catalog(tmp_path / name).records)) == [record]


@pytest.mark.parametrize("suffix", ["csv", "yaml"])
def test_only_its_size_limits_a_catalog(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("rasa_convsim.files.tables.MAX_ROWS", 10)
    monkeypatch.setattr("rasa_convsim.files.yaml12.MAX_VALUES", 10)
    monkeypatch.setattr("rasa_convsim.authoring.generating.catalog._MOST_RECORDS", 100)
    (path := tmp_path / f"catalog.{suffix}").write_text(FORMS[suffix], encoding="utf-8")

    numbers = [int(re.search(r"N(\d+)", record)[1]) for record in read_catalog(path).records]

    assert (len(numbers), numbers[0], numbers[-1]) == (100, 0, 5999)
    assert max(after - before for before, after in pairwise(numbers)) < 100


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (["Lamp;10", "Desk;20", "Total;30"], [4]),
        (["Lamp;10", "Subtotal:;10", "Desk;20", "GRAND TOTAL (2 items);30"], [3, 5]),
        (["Lamp;1.000,50 €", "Desk;20 €", ";1.020,50 €"], [4]),
        (["Lamp;$1,000.50", "Desk;$20", "Rug;$5", "Yhteensä;$1,025.50"], [5]),
        (["Lamp;1", "Desk;2", "Rug;3"], []),
        (["Total Care;10", "Desk;20", "Rug;5", "Vase;36"], []),
    ],
    ids=range(6),
)
def test_a_totals_row_is_named_and_is_no_record(tmp_path, rows, totals):
    (tmp_path / "a.csv").write_text("\n".join(["name;price", *rows]), encoding="utf-8")

    catalog = read_catalog(tmp_path / "a.csv")

    assert [int(re.search(r"row (\d+):", line)[1]) for line in catalog.left_out] == totals
    kept = [row for number, row in enumerate(rows, 2) if number not in totals]
    assert [";".join(json.loads(record).values()) for record in catalog.records] == kept
