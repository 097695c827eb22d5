"""Files read the same however they were saved, and wherever."""

import json
import os
import subprocess
import sys

import pytest

from rasa_convsim.api.check import CheckOptions, check
from rasa_convsim.authoring.generating.catalog import read_catalog
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files import read_text
from rasa_convsim.scenario.workspace import open_settings
from tests.support.events import START, bot, events

FILES = {
    "eval/conftest.yaml": "convsim:\n  strict: true\n  project: Büro 1\n",
    "Büro 1/domain.yaml": "slots:\n  städte: {type: any}\n",
    "eval/scenarios/grüße dich.yaml": """\
scenario:
  name: Grüße
  simulation_context: >
    Grüße
  goals:
    assertions:
      - bot_uttered: {text: Schöne Grüße}
      - slot_was_set: [{name: städte, value: [no, 012, 1e3, 12:30, 2024-01-31]}]
""",
    "mein gespräch.json": json.dumps(
        events(START, 'U A:a städte=["no",12,1000,"12:30","2024-01-31"]', bot("Schöne Grüße"), "L"),
        ensure_ascii=False,
        indent=1,
    ),
}
SAVINGS = [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-32-le", "\n"), ("utf-8", "\r")]


def save(folder, files, encoding="utf-8", end="\n"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.replace("\n", end).encode(encoding))


@pytest.mark.parametrize("saving", SAVINGS)
def test_settings_project_scenario_and_tracker(tmp_path, monkeypatch, saving):
    save(tmp_path / "café au lait", FILES, *saving)
    monkeypatch.chdir(tmp_path / "café au lait")

    assert check(CheckOptions(scenario="grüße dich", tracker="mein gespräch.json")).exit_code == 0


@pytest.mark.parametrize("saving", SAVINGS)
def test_catalogs(tmp_path, saving):
    files = {
        "a.csv": "name;size\nCrème;L\n",
        "a.json": '[\n{"name": "Crème"}]',
        "a.jsonl": '{"name": "Crème"}\n',
        "a.yaml": "- name: Crème\n",
        "a.xml": '<?xml version="1.0" encoding="UTF-16"?>\n<all><name>Crème</name></all>',
        "a.txt": "Crème\n",
    }
    save(tmp_path, files, *saving)

    assert [read_catalog(tmp_path / name).values for name in files] == [{"Crème"}] * len(files)


def test_a_damaged_utf_16_file_is_refused_at_its_line(tmp_path):
    (tmp_path / "a").write_bytes("ਊ\nb".encode("utf-16") + b"\0\xd8a\0")

    with pytest.raises(InvalidFiles, match=r"a:2: "):
        read_text(tmp_path / "a")


def python(folder, *arguments, **variables):
    environment = {**os.environ, "LC_ALL": "C", **variables}
    line = [sys.executable, *arguments]
    return subprocess.run(line, cwd=folder, env=environment, capture_output=True, timeout=300, check=False)


def test_the_command_under_a_c_locale(tmp_path):
    save(tmp_path / "café", FILES)

    done = python(tmp_path / "café", "-m", "rasa_convsim", "check", "grüße dich", "mein gespräch.json", "--json")

    assert (done.returncode, json.loads(done.stdout)["scenarios"][0]["slug"]) == (0, "grüße dich")


def test_a_new_file_gets_a_name_that_an_ascii_locale_can_write(tmp_path):
    program = (
        "from pathlib import Path; from rasa_convsim.authoring.writing import free_path\n"
        "for title in ('Caf\\xe9 cr\\xe8me', '\\u9001\\u91d1'): free_path(Path(), title).touch()"
    )

    python(tmp_path, "-c", program, PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")

    assert sorted(path.name for path in tmp_path.iterdir()) == ["cafe_creme.yml", "song_jin.yml"]


@pytest.mark.parametrize("name", ["conftest.YML", "Conftest.yml", "CONFTEST.YAML"])
def test_settings_count_in_any_case_and_a_second_file_is_refused(tmp_path, monkeypatch, name):
    save(tmp_path, {f"eval/{name}": "convsim:\n  strict: true\n"})
    monkeypatch.chdir(tmp_path)

    with open_settings([], None) as workspace:
        assert workspace.conftest.convsim.strict

    save(tmp_path, {"eval/conftest.yaml": ""})
    with pytest.raises(InvalidFiles, match="is here too"), open_settings([], None):
        pass
