"""The JSON Schemas of the judge's replies. Reasons come first, so that a model writes them before it rules."""

from collections.abc import Iterable
from typing import Any, get_args

from rasa_convsim.judge.answers import CriterionVerdict, JudgeRequest
from rasa_convsim.scenario.metrics import FAULTS

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}
FLAG: Schema = {"type": "boolean"}


def record(**fields: Schema) -> Schema:
    """An object with exactly these fields, as strict providers demand."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(words)}


def response_schema(request: JudgeRequest) -> Schema:
    """The reply to the built-in prompt."""
    fields = {}
    if request.criteria:
        evidence = list_of(record(turn=NUMBER, quote=TEXT))
        verdict = one_of(get_args(CriterionVerdict))
        fields["criteria"] = list_of(record(criterion_index=NUMBER, evidence=evidence, reasoning=TEXT, verdict=verdict))
    binary = [metric.name for metric in request.metrics if metric.scale == "yes/no"]
    if scaled := [metric.name for metric in request.metrics if metric.name not in binary]:
        fields["scale_metrics"] = record(**dict.fromkeys(scaled, record(reasoning=TEXT, score=NUMBER)))
    if binary:
        fields["binary_metrics"] = record(**dict.fromkeys(binary, record(reasoning=TEXT, passed=FLAG)))
    if request.metrics:
        fields["faults"] = list_of(record(reasoning=TEXT, kind=one_of(FAULTS), turns=list_of(NUMBER)))
        fields["summary"] = record(reason=TEXT, strengths=list_of(TEXT), improvements=list_of(TEXT))
    return record(**fields)
