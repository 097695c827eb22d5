"""What the first release offered is still there: exports, flags, settings, scenario keys, JSON keys and MCP tools."""

import json
from pathlib import Path

from rasa_convsim.cli import main
from tests.support.interface import interface

RELEASED = json.loads((Path(__file__).parent / "formats" / "interface_1" / "names.json").read_text())


def gone():
    today = interface()
    return [
        f"{place}: {name}" for place, names in RELEASED.items() for name in names if name not in today.get(place, ())
    ]


def test_no_released_name_has_gone():
    assert gone() == []


def test_a_flag_that_goes_is_noticed(monkeypatch):
    command = main.commands["test"]
    monkeypatch.setattr(command, "params", [each for each in command.params if each.name != "junit"])

    assert "rasa-convsim test: --junit VALUE" in gone()
