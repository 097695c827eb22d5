"""Every name on which a user's program or file can rely, by where it is used.

Run as a script under a release's Python, it prints that release's sample for `tests/formats/`.
"""

import dataclasses
import inspect
import json
from collections import defaultdict

import click

import rasa_convsim
from rasa_convsim.api import calibrate, cool, explore, generate, importing, init, pin, validate
from rasa_convsim.cli import main
from rasa_convsim.cli.group import error_document
from rasa_convsim.conversation import Conversation, Turn
from rasa_convsim.integrations.mcp.tools import TOOLS
from rasa_convsim.integrations.pytest_chat import Chat, Exchange
from rasa_convsim.results import Manifest, RunResult, SuiteResult
from rasa_convsim.running.hooks import HookedRun
from rasa_convsim.scenario.schemas import schema_text

_INTERNAL = ("filtered", "without_facts")
"""Never documented, so not promised."""

PRINTED = {
    "calibrate --json": calibrate.Calibration,
    "cool --json": cool.Cooled,
    "explore --json": explore.Exploration,
    "generate --json": generate.Generated,
    "import and chat --json": importing.Imported,
    "init --json": init.Initialised,
    "pin --json": pin.PinResult,
    "validate --json": validate.Validation,
    "summary.json, and test, check, report and compare --json": SuiteResult,
    "run_N.json": RunResult,
    "manifest.json": Manifest,
}


def interface():
    """The names in each place."""
    places = defaultdict(set)
    for place, name in (*_python(), *_commands(), *_files(), *_mcp()):
        places[place].add(name)
    return {place: sorted(names) for place, names in sorted(places.items())}


def _python():
    for name in rasa_convsim.__all__:
        yield "rasa_convsim", getattr(rasa_convsim, name).__name__
    for function in (rasa_convsim.run, rasa_convsim.run_async, Chat.say):
        yield from ((f"{function.__name__}()", name) for name in inspect.signature(function).parameters)
    for kind in (rasa_convsim.Options, rasa_convsim.RunEnded, Conversation, Turn, HookedRun, Chat, Exchange):
        fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
        names = [*fields, *getattr(kind, "model_fields", ()), *vars(kind)]
        yield from (
            (kind.__name__, name) for name in names if not name.startswith(("_", "model_")) and name not in _INTERNAL
        )
    for name in ("ConvsimError", "UsageError", "InvalidFiles", "AssistantUnavailable"):
        yield name, f"exit_code={getattr(rasa_convsim, name).exit_code}"


def _commands():
    for name, command in {"": main, **main.commands}.items():
        place = f"rasa-convsim {name}".strip()
        yield "commands", place
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        yield from ((place, f"argument {number}") for number, _ in enumerate(arguments, 1))
        for option in (each for each in command.params if each not in arguments):
            for flag in (*option.opts, *option.secondary_opts):
                yield place, flag if option.is_flag else f"{flag} VALUE"
                yield from ((place, f"{flag} {choice}") for choice in getattr(option.type, "choices", ()))


def _files():
    for kind in ("scenario", "conftest"):
        yield from _keys(f"{kind}.yml ", json.loads(schema_text(kind)))
    for place, model in PRINTED.items():
        yield from _keys(f"{place} ", model.model_json_schema(mode="serialization"))
    yield from (("an error with --json", key) for key in error_document("", 2))


def _mcp():
    for name, tool in TOOLS.items():
        yield "MCP", name
        yield from _keys(f"MCP {name} takes ", tool.takes.model_json_schema())
        yield from _keys(f"MCP {name} gives ", tool.gives.model_json_schema(mode="serialization"))


def _keys(place, schema, definitions=None, inside=()):
    """The keys and fixed values of a JSON Schema, by their path. Classes' names play no part, so they may change."""
    if not isinstance(schema, dict):
        return
    definitions = definitions or schema.get("$defs") or schema.get("definitions")
    if (name := schema.get("$ref", "").rpartition("/")[2]) and name not in inside:
        yield from _keys(place, definitions[name], definitions, (*inside, name))
    for value in schema.get("enum", ()):
        yield place, f"={value}"
    if isinstance(schema.get("const"), str):
        yield place, f"={schema['const']}"
    for key, inner in schema.get("properties", {}).items():
        yield place, key
        yield from _keys(f"{place}.{key}", inner, definitions, inside)
    forms = [form for word in ("anyOf", "oneOf", "allOf") for form in schema.get(word, ())]
    for inner in filter(None, [*forms, schema.get("items"), schema.get("additionalProperties")]):
        yield from _keys(place, inner, definitions, inside)


if __name__ == "__main__":
    lines = (f"{json.dumps(place)}: {json.dumps(names)}" for place, names in interface().items())
    print("{\n" + ",\n".join(lines) + "\n}")
