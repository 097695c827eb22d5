"""JSON Schemas of scenario files and `conftest.yml`, derived from the models that read them.

They know the shape of a file, short forms included. Names, and rules that span keys, are left to `validate`.
"""

import ast
import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from textwrap import dedent
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from rasa_convsim.checks.alternatives import AnyOf
from rasa_convsim.checks.assertion import BY_KEY, Assertion, Occurrence
from rasa_convsim.checks.expected_tools import ExpectedTool
from rasa_convsim.checks.flows import ClarificationContains, FlowStarted
from rasa_convsim.checks.parsing import parse_assertion
from rasa_convsim.checks.sequencing import Sequencing, parse_step
from rasa_convsim.scenario.checked import Detectors
from rasa_convsim.scenario.customer import Behaviour
from rasa_convsim.scenario.metrics import BOUNDS, COUNTED, FAULTS, KNOWN, parse_chosen_metric, parse_thresholds
from rasa_convsim.scenario.models import Scenario
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.scenario.settings import Conftest
from rasa_convsim.scenario.setup import Stub
from rasa_convsim.values import parse_many, parse_text

Kind = Literal["scenario", "conftest"]
Schema = dict[str, Any]

# Editors understand this draft best.
_DRAFT = "http://json-schema.org/draft-07/schema#"
_REFERENCE = "#/definitions/{model}"
# Pydantic refuses a `$ref` to a definition that it did not make, so ours go by this key until it is done.
_OWN_REF = "$ownRef"

_TEXT: Schema = {"type": ["string", "number", "boolean"]}
_STRING: Schema = {"type": "string"}
_NULL: Schema = {"type": "null"}

_SPELLINGS: dict[type, Callable[[Schema, Schema], list[Schema]]] = {
    AnyOf: lambda full, keys: [keys["assertions"], full],
    Behaviour: lambda full, keys: [
        {"enum": ["volunteers", "repeats", "cancels"]},
        {**full, "properties": {**full["properties"], "repeats": _either(keys["repeats"], {"const": True})}},
    ],
    ClarificationContains: lambda full, keys: [keys["names"], full],
    Detectors: lambda full, keys: [keys["loop"], full],
    ExpectedTool: lambda full, keys: [_TEXT, full],
    FlowStarted: lambda full, keys: [_TEXT, full, _closed({"flow_id": _TEXT}, required=["flow_id"])],
    Persona: lambda full, keys: [_TEXT, full],
    Sequencing: lambda full, keys: [{**keys["steps"], "minItems": 1}],
    Stub: lambda full, keys: [full, _NULL],
}
"""What a model's own `spelt_out` takes, given the schemas of its full form and of its keys."""

_VALIDATORS: dict[Callable[..., Any], Callable[[Schema], Schema]] = {
    parse_text: lambda _: dict(_TEXT),
    parse_many: lambda parsed: _either(parsed["items"], parsed),
    parse_thresholds: lambda _: _thresholds(),
    parse_chosen_metric: lambda _: _either(_STRING, {"type": "object", "additionalProperties": _STRING}),
    parse_assertion: lambda _: _reference("Assertion"),
    parse_step: lambda _: _reference("Occurrence"),
}
"""What a field's validator takes, given the schema of what it returns."""


def schema_text(kind: Kind) -> str:
    """One schema, as its published file holds it."""
    schema = {"$schema": _DRAFT, **(_scenario() if kind == "scenario" else _conftest())}
    return json.dumps(schema, indent=2, ensure_ascii=False).replace(json.dumps(_OWN_REF), '"$ref"') + "\n"


def _scenario() -> Schema:
    definitions = _definitions(Scenario, *BY_KEY.values())
    definitions["Assertion"] = _one_assertion(BY_KEY)
    definitions["Occurrence"] = _one_assertion({k: kind for k, kind in BY_KEY.items() if issubclass(kind, Occurrence)})
    file = _closed({"scenario": _reference("Scenario")}, required=["scenario"])
    return {"title": "rasa-convsim scenario", **file, "definitions": definitions}


def _conftest() -> Schema:
    definitions = _definitions(Conftest)
    sections = definitions.pop("Conftest")["properties"]
    # Rasa ignores unknown sections, and so do we, unless one looks like a misspelling.
    misspelt = f"^(?!({'|'.join(sections)})$)({'|'.join(name[:3] for name in sections)})"
    file = {"type": ["object", "null"], "properties": sections, "patternProperties": {misspelt: False}}
    return {"title": "rasa-convsim conftest.yml", **file, "definitions": definitions}


def _definitions(*models: type[BaseModel]) -> Schema:
    inputs: list[Any] = [(model, "validation") for model in models]
    return dict(models_json_schema(inputs, ref_template=_REFERENCE, schema_generator=_AsWritten)[1]["$defs"])


def _one_assertion(kinds: Mapping[str, type[Assertion]]) -> Schema:
    def payload(kind: type[Assertion]) -> Schema:
        one = _reference(kind.__name__)
        forms = [one, {"type": "array", "items": one, "minItems": 1}] if kind.takes_list else [one]
        return {"description": _summary(kind.__doc__), "anyOf": forms}

    return _closed({key: payload(kinds[key]) for key in sorted(kinds)}, minProperties=1, maxProperties=1)


def _thresholds() -> Schema:
    def threshold(scale: Any) -> Schema:
        low, high = BOUNDS[scale]
        return {"const": True} if scale == "yes/no" else {"type": "number", "minimum": low, "maximum": high}

    known = {name: {"description": metric.meaning, **threshold(metric.scale)} for name, metric in KNOWN.items()}
    own = _either(threshold("0-100"), threshold("yes/no"))
    # A project's prompt for metrics may use these names too, on its own scales.
    known |= {name: {"description": metric.meaning, **own} for name, metric in COUNTED.items()}
    for kind, meaning in FAULTS.items():
        known[kind] = {"description": f"false fails an assistant that {meaning}", **_either({"const": False}, own)}
    return {"type": "object", "properties": known, "additionalProperties": own}


class _AsWritten(GenerateJsonSchema):
    """Describes what may stand in a file, where pydantic would describe what is left after our validators."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        default, inner = schema.get("default"), self.generate_inner(schema["schema"])
        return {**inner, "default": default} if isinstance(default, str | int | float) else inner

    def nullable_schema(self, schema: Any) -> Schema:
        return _either(self.generate_inner(schema["schema"]), _NULL)

    def int_schema(self, schema: Any) -> Schema:
        return _or_variable(super().int_schema(schema))

    def float_schema(self, schema: Any) -> Schema:
        return _or_variable(super().float_schema(schema))

    def bool_schema(self, schema: Any) -> Schema:
        return _or_variable(super().bool_schema(schema))

    def function_before_schema(self, schema: Any) -> Schema:
        parsed, takes = self.generate_inner(schema["schema"]), _VALIDATORS.get(schema["function"]["function"])
        return takes(parsed) if takes else parsed

    def function_plain_schema(self, schema: Any) -> Schema:
        return _VALIDATORS[schema["function"]["function"]]({})

    def model_schema(self, schema: Any) -> Schema:
        model, plain = schema["cls"], super().model_schema(schema)
        keys, notes = plain.get("properties", {}), dict(_notes(model))
        full = {key: value for key, value in plain.items() if key not in ("title", "description")}
        full["properties"] = {
            # A key with nothing after it counts as left out.
            key: {**notes.get(key, {}), **(own if key in plain.get("required", ()) else _either(own, _NULL))}
            for key, own in keys.items()
        }
        if spelling := _SPELLINGS.get(model):
            full = _either(*spelling(full, keys))
        elif shorthand := getattr(model, "shorthand", None):
            full = _either(keys[shorthand], full)
        return {"description": _summary(model.__doc__), **full} if model.__doc__ else full


def _notes(model: type[BaseModel]) -> Iterator[tuple[str, Schema]]:
    """The docstrings of the model's fields, which Python itself does not keep."""
    for owner in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [definition] = ast.parse(dedent(inspect.getsource(owner))).body
        for field, after in pairwise(getattr(definition, "body", ())):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                yield ast.unparse(field.target), {"description": _summary(ast.literal_eval(after.value))}


def _summary(docstring: str | None) -> str:
    return " ".join((docstring or "").split("\n\n")[0].split())


def _either(*forms: Schema) -> Schema:
    flat = [each for form in forms for each in (form["anyOf"] if list(form) == ["anyOf"] else [form])]
    distinct = [each for index, each in enumerate(flat) if each not in flat[:index]]
    if {} in distinct:
        return {}
    default = next(({"default": form["default"]} for form in forms if "default" in form), {})
    return {"anyOf": distinct, **default} if len(distinct) > 1 else dict(distinct[0])


def _or_variable(schema: Schema) -> Schema:
    return {**schema, "type": [schema["type"], "string"], "pattern": r"\$\{"}


def _closed(properties: Schema, **limits: Any) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False, **limits}


def _reference(name: str) -> Schema:
    return {_OWN_REF: _REFERENCE.format(model=name)}
