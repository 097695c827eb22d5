import json
import re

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
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entity declarations"),
        ("a.json", "[]", "holds no records"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", "", "convert it"),
    ],
    ids=range(6),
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
