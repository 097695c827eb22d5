"""One run as the inspector shows it. Raw events stay in the run's own file."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from rasa_convsim.conversation import show_crash
from rasa_convsim.conversation.mantle import SKILL_EVENTS
from rasa_convsim.gate.failures import newly_failed
from rasa_convsim.reports.crashes import crash_place
from rasa_convsim.reports.html.beside import Comparisons
from rasa_convsim.reports.html.embedding import View
from rasa_convsim.reports.html.turns import turn_views
from rasa_convsim.reports.words import check_mark
from rasa_convsim.results import (
    Assessment,
    BriefRun,
    CheckResult,
    Finding,
    Manifest,
    ResultsFolder,
    RunResult,
    SuiteResult,
)


def link_to(run: RunResult) -> str:
    return quote(run.anchor, errors="replace")


class Inspector:
    """Makes each run's line in the overview, and its own page."""

    def __init__(self, folder: ResultsFolder, suite: SuiteResult, manifest: Manifest) -> None:
        self._folder, self._manifest = folder, manifest
        self._scenarios = {scenario.slug: scenario for scenario in suite.scenarios}
        runs = (run for scenario in suite.scenarios for run in scenario.runs)
        self._first_checks = {run.inspector_url: run.failures[0].key for run in runs if run.newly_fails}
        self._regressed = {change.slug for change in suite.changes if change.blocks}
        self._repeated = {each.run: each.repeats for each in manifest.extra_runs if each.repeats}
        self._comparisons = Comparisons(folder, suite, manifest)
        changed = (run for change in (suite.diff.changes if suite.diff else ()) for run in change.runs)
        self._changed_turns = {run.inspector_url: run.difference.turn for run in changed if run.newly_fails}

    def views(self, run: RunResult) -> tuple[View, View]:
        """What the page needs at its start, and what it parses only once the run is opened."""
        new, other = self._new_failures(run), self._comparisons.counterpart(run)
        failures = sorted(run.failures, key=lambda each: each.key not in new)
        turn, sign = _troubled_turn(run, failures, self._changed_turns.get(self._folder.inspector_url(run)))
        if sign:
            # The turn of a nearest miss, and what was understood in it, would only mislead.
            unplaced, goals = {"turn": None, "understood": None}, _unmet_goals(run)
            failures = [each.model_copy(update=unplaced) if each.key in goals else each for each in failures]
        context = run.scenario.get("simulation_context")
        line = {
            "link": link_to(run),
            "slug": run.scenario_slug,
            "variant": run.variant,
            "labels": list(run.variant_labels.items()),
            "index": run.run_index,
            "attempt": run.attempt,
            "replaced": run.replaced or None,
            "repeat": self._original(run) is not None or None,
            "outcome": run.outcome,
            "reason": run.reason,
            "check": self._first_checks.get(self._folder.inspector_url(run)) or (failures[0].key if failures else None),
            "failsAnew": bool(new) or None,
            "warnings": list(dict.fromkeys(each.key for each in run.warnings)),
            "counterpart": other and link_to(other),
        }
        details = {
            "ending": run.ending.model_dump(),
            "context": context if isinstance(context, str) else None,
            "failures": [_finding(run, each) | {"isNew": each.key in new if new else None} for each in failures],
            "warnings": [_finding(run, each) for each in run.warnings],
            "troubledTurn": turn,
            "sign": sign and {"check": sign.label, "message": sign.message, "turn": sign.turn},
            "checks": [*_failures_of_no_check(run), *(_check(run, check) for check in run.checks)],
            "judgeError": run.criteria_error,
            "assessment": _assessment(run.assessment) if run.assessment else None,
            "about": _about(run),
            "commands": self._commands(run),
            "rasaInspector": _web_address(run.rasa_inspector_url),
            "isMantle": any(event.get("event") in SKILL_EVENTS for event in run.events) or None,
            "turns": list(turn_views(run)),
            "comparison": other and self._comparisons.between(other, run),
            "baseline": self._comparisons.baseline(run),
        }
        return line, details

    def _original(self, run: RunResult) -> int | None:
        """The index of the run that this one repeats."""
        original = self._repeated.get(run.id.model_copy(update={"attempt": 1})) if self._repeated else None
        return original.index if original else None

    def _new_failures(self, run: RunResult) -> set[str]:
        """The checks that fail as they did not in the baseline, where that blocks."""
        manifest, slug = self._manifest, run.scenario_slug
        if manifest.baseline is None or slug not in self._regressed:
            return set()
        before, now = manifest.baseline.scenarios[slug], BriefRun.of(run)
        if not before.runs:
            return now.failures.keys() - before.by_check.keys()
        return newly_failed(manifest.baseline.runs_of(run.id), now)

    def _commands(self, run: RunResult) -> list[tuple[str, str]]:
        if found := self._manifest.exploration:
            file = self._manifest.notes(run.scenario_slug).file
            return [
                ("Test it", each.command) for each in (*found.findings, *found.review) if each.scenario_file == file
            ]
        # A conversation that `check` was given was not played here.
        if run.user is None:
            return []
        repeat, scenario = self._manifest.repeat, self._scenarios[run.scenario_slug]
        brief = self._folder.summary_of(run)
        seeded = brief.model_copy(update={"index": self._original(run) or run.run_index})
        rerun = ("Run it again", repeat.rerun(scenario, seeded, self._manifest.seed))
        can_be_pinned = run.failures or run.outcome == "passed"
        return [rerun, ("Pin it as a script", repeat.pin(scenario, brief))] if can_be_pinned else [rerun]


def _troubled_turn(
    run: RunResult, failures: Sequence[Finding], changed_turn: int | None
) -> tuple[int | None, CheckResult | None]:
    """The turn that went wrong, and the detector that says so where the first failure cannot.

    A goal that was never met points at its nearest miss, which is often a healthy turn.
    """
    if not failures:
        return None, None
    first = failures[0]
    if first.turn is None or first.key in _unmet_goals(run):
        signs = (each for each in run.checks_of("detector") if each.status == "violated" and each.turn is not None)
        if sign := min(signs, key=lambda each: each.turn or 0, default=None):
            return sign.turn, sign
        if changed_turn is not None:
            return changed_turn, None
    return run.conversation.last_turn if first.turn is None else first.turn, None


def _unmet_goals(run: RunResult) -> set[str]:
    return {each.label for each in run.checks_of("assertion") if each.status == "unmet" and each.step is None}


def _finding(run: RunResult, finding: Finding) -> View:
    crashes = (crash for turn in run.transcript for crash in turn.crashes if show_crash(crash) == finding.message)
    return {
        "check": finding.key,
        "message": finding.message,
        "turn": finding.turn,
        "understood": finding.understood,
        "place": next(map(crash_place, crashes), None),
    }


def _failures_of_no_check(run: RunResult) -> Iterator[View]:
    """What fails a run whatever its scenario checks, such as a crash or the end of the turn budget."""
    labels = {check.label for check in run.checks}
    for failure in (each for each in run.failures if each.check not in labels):
        yield {
            "kind": "crash" if failure.is_crash else "run",
            "label": failure.check,
            "mark": "FAIL",
            "message": failure.message,
            "place": _finding(run, failure)["place"],
            "turns": [] if failure.turn is None else [failure.turn],
        }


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
