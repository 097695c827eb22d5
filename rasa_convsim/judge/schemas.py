"""The JSON Schemas of the judge's replies. Reasons come first, so that a model writes them before it rules."""

from typing import Any, get_args

from rasa_convsim.judge.answers import Docket, FaultKind
from rasa_convsim.scenario.metrics import METRICS

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}
FLAG: Schema = {"type": "boolean"}


def record(**fields: Schema) -> Schema:
    """An object with exactly these fields, as strict providers demand."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def opinion_schema(docket: Docket) -> Schema:
    """The reply to the built-in prompt."""
    fields = {}
    if docket.criteria:
        evidence = list_of(record(turn=NUMBER, quote=TEXT))
        fields["criteria"] = list_of(record(criterion_index=NUMBER, evidence=evidence, reasoning=TEXT, passed=FLAG))
    binary = [name for name in docket.metrics if METRICS[name].scale == "yes/no"]
    if scaled := [name for name in docket.metrics if name not in binary]:
        fields["scale_metrics"] = record(**dict.fromkeys(scaled, record(reasoning=TEXT, score=NUMBER)))
    if binary:
        fields["binary_metrics"] = record(**dict.fromkeys(binary, record(reasoning=TEXT, passed=FLAG)))
    if docket.metrics:
        kind = {"type": "string", "enum": list(get_args(FaultKind))}
        fields["faults"] = list_of(record(reasoning=TEXT, kind=kind, turns=list_of(NUMBER)))
        fields["summary"] = record(reason=TEXT, strengths=list_of(TEXT), improvements=list_of(TEXT))
    return record(**fields)
