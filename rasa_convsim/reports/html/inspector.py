"""One run as the inspector shows it. Raw events stay in the run's own file."""

import re

from rasa_convsim.reports.html.turns import View, turn_views
from rasa_convsim.reports.words import check_mark
from rasa_convsim.results import Assessment, CheckResult, Finding, RunResult


def run_view(run: RunResult) -> View:
    """All that the page shows of a run once it is opened."""
    context = run.scenario.get("simulation_context")
    return {
        "ending": run.ending.model_dump(),
        "context": context if isinstance(context, str) else None,
        "failures": [_finding(each) for each in run.failures],
        "warnings": [_finding(each) for each in run.warnings],
        "checks": [_check(run, check) for check in run.checks],
        "judgeError": run.criteria_error,
        "assessment": _assessment(run.assessment) if run.assessment else None,
        "about": _about(run),
        "rasaInspector": _web_address(run.rasa_inspector_url),
        "turns": list(turn_views(run.transcript)),
    }


def _finding(finding: Finding) -> View:
    return {"check": finding.key, "message": finding.message, "turn": finding.turn, "understood": finding.understood}


def _check(run: RunResult, check: CheckResult) -> View:
    return {
        "kind": check.kind.replace("_", " "),
        "label": check.label,
        "mark": check_mark(run, check),
        "message": check.message,
        "turns": [turn for turn in dict.fromkeys((check.turn, *check.cited_turns)) if turn is not None],
        "step": check.step,
        "caution": check.caution,
    }


def _assessment(assessment: Assessment) -> View:
    metrics = [each.model_dump() | {"shown": each.shown} for each in assessment.metrics]
    return assessment.model_dump(include={"summary", "faults", "answers", "error"}) | {"metrics": metrics}


def _about(run: RunResult) -> list[tuple[str, str]]:
    measures, usage = run.measures, run.usage
    cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    lines = {
        "User": run.user,
        "Goal": measures.goal,
        "Efficiency": None if measures.efficiency is None else f"{measures.efficiency:.0f}/100",
        "Retention": None if measures.retention is None else f"{measures.retention:.0f}/100",
        "Tool accuracy": measures.tools and f"{measures.tools.accuracy:.0%}",
        "LLM calls": usage.llm_calls and f"{usage.llm_calls}: {usage.tokens:,} tokens, {cost}",
        "Took": f"{run.duration_s:.2f} s",
        "Seed": str(run.seed),
        "Conversation": run.conversation_id,
        "File": "/".join(filter(None, (run.scenario_slug, run.variant, f"run_{run.place}.json"))),
    }
    return [(name, str(text)) for name, text in lines.items() if text]


def _web_address(url: str | None) -> str | None:
    # Results are passed between machines, so this may hold anything.
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else None
