"""Input past a stated limit is refused, in a process with little memory."""

import json
import subprocess
import sys

import pytest

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.llm import Prompt

_CAPPED = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from rasa_convsim.authoring.generating.catalog import read_catalog
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files.tables import read_table
from rasa_convsim.llm import Prompt
from rasa_convsim.running.saved import read_saved
from rasa_convsim.scenario.loading import read_scenario
from rasa_convsim.scenario.settings import read_conftest

readers = {
    "scenario": lambda path: read_scenario(path, None), "settings": read_conftest, "tracker": read_saved,
    "catalog": read_catalog, "table": read_table, "prompt": lambda path: Prompt(path).render(),
}
said = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        said[path.name] = f"accepted as {type(readers[path.name.split('-')[0]](path))}"
    except InvalidFiles as invalid:
        said[path.name] = str(invalid)[:1000]
print(json.dumps(said))
"""

HUGE = 8 * 2**30
SCENARIO = "scenario:\n  name: x\n  simulation_context: x\n  "
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} {'[' * 90}*a{n}{']' * 90}\n" for n in range(30))
FACTS = json.dumps({"wants": "pay", "facts": {name: list(range(10)) for name in "abcdefghij"}})
DEEP_SLOT = '[{"event": "user", "text": "hi"}, {"event": "slot", "name": "a", "value": ' + "[" * 500 + "]" * 500 + "}]"
CASES = {
    "scenario-huge.yml": (HUGE, "more than 2 MB"),
    "settings-huge.yml": (HUGE, "more than 2 MB"),
    "prompt-huge.jinja2": (HUGE, "more than 2 MB"),
    "tracker-huge.json": (HUGE, "more than 50 MB"),
    "catalog-huge.csv": (HUGE, "more than 50 MB"),
    "scenario-laughs.yml": (LAUGHS, "aliases repeat more than 100,000 values"),
    "scenario-echo.yml": (f"a: &a {'x' * 500_000}\nb: [{'*a,' * 10_000}]", "10,000,000 characters"),
    "scenario-deep.yml": ("[" * 500_000, "more than 100 deep"),
    "scenario-tower.yml": (TOWER, "more than 100 deep"),
    "scenario-dense.yml": ("[" * 99 + "a," * 900_000, "too many values"),
    "scenario-doubled.yml": ("a: 1\n" * 300_000, "already given on line 1"),
    "scenario-variants.yml": (f"{SCENARIO}user: {FACTS}", "more than 1,000 variants"),
    "scenario-pattern.yml": (
        SCENARIO + "goals: {assertions: [bot_uttered: {text_matches: 'a{999999999}'}]}",
        "repeats spelt out",
    ),
    "tracker-deep.json": ("[" * 500_000, "nested too deeply"),
    "tracker-slot.json": (DEEP_SLOT, "the limit is 100 levels); flatten it"),
    "table-cell.csv": ("a,b\n1," + "x" * 140_000, "row 2: a cell has more than 131,072 characters; shorten it"),
    "table-long.csv": ("a,b\n" * 600_000, "500,000 lines"),
    "catalog-entities.xml": ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entity declarations"),
    "catalog-number.json": (f"[{'9' * 5000}]", "number is too long"),
    "prompt-times.jinja2": ('{{ "a" * 10000000000 }}', "too large"),
    "prompt-power.jinja2": ("{{ 9 ** (9 ** 9) }}", "too large"),
    "prompt-loops.jinja2": ("{% set r = range(99999) %}" + "{% for _ in r %}" * 3 + "{% endfor %}" * 3, "steps"),
    "prompt-flood.jinja2": ('{% for _ in range(99999) %}{{ "a" * 999999 }}{% endfor %}', "characters"),
    "prompt-deep.jinja2": ("{{ " + "(" * 5000, "nested too deeply"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (content, _) in CASES.items():
        with (folder / name).open("w") as file:
            file.truncate(content) if content is HUGE else file.write(content)
    done = subprocess.run(
        [sys.executable, "-c", _CAPPED, folder], capture_output=True, text=True, timeout=300, check=False
    )
    for path in folder.iterdir():
        path.unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and a cap on memory")
@pytest.mark.parametrize("name", CASES)
def test_the_refusal_names_the_file_and_the_limit(refusals, name):
    assert name in refusals[name]
    assert CASES[name][1] in refusals[name]


@pytest.mark.parametrize("source", ["{{ text.__class__ }}", "{{ cycler.__init__.__globals__ }}", "{% include 'p' %}"])
def test_a_template_reaches_neither_python_nor_files(tmp_path, source):
    (tmp_path / "p").write_text(source)

    with pytest.raises(InvalidFiles, match="cannot be filled in"):
        Prompt(tmp_path / "p").render(text="a")


def test_the_sandbox_leaves_ordinary_templates_alone(tmp_path):
    loops = "{% for a, b in pairs.items() if b %}{{ loop.index }}/{{ loop.length }}{{ a * b }}{% endfor %}"
    (tmp_path / "p").write_text(loops + "{% for _ in unknown %}x{% else %} none{% endfor %} {{ 2 ** 3 }}")

    assert Prompt(tmp_path / "p").render(pairs={"a": 2, "b": 0}) == "1/1aa none 8"
