"""The runs that did not pass, grouped by cause, and the turns that explain one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rasa_convsim.conversation import Fact, FlowChanged, Said, SlotSet, call_in
from rasa_convsim.results import BehaviourChange, RunResult, RunSummary, ScenarioResult, SuiteResult, read_result

_OUTCOMES = ("failed", "exhausted", "error", "invalid")
_MOST_CLUES = 3


@dataclass(frozen=True)
class Trouble:
    """Runs that went wrong for one reason. The first serves as the example."""

    blocks: bool
    """False where the gate lets them pass, as it does a failure that the baseline has too."""
    change: BehaviourChange | None
    """The change since the baseline with which they fail."""
    runs: list[tuple[ScenarioResult, RunSummary]] = field(default_factory=list)

    @property
    def slugs(self) -> list[str]:
        return list(dict.fromkeys(scenario.slug for scenario, _ in self.runs))

    def read_example(self) -> RunResult:
        """The whole run, with what is new since the baseline as its first failure."""
        summary = self.runs[0][1]
        return read_result(Path(summary.file), RunResult).model_copy(update={"failures": summary.failures})

    @property
    def changed_turn(self) -> int | None:
        """The turn in which the example shows that change."""
        url, changed = self.runs[0][1].inspector_url, self.change.runs if self.change else ()
        return next((each.difference.turn for each in changed if each.inspector_url == url), None)


def troubles(suite: SuiteResult) -> list[Trouble]:
    """What blocks the gate comes first, then the assistant's faults, then the commonest."""
    changes = suite.diff.changes if suite.diff else ()
    behind = {run.inspector_url: n for n, change in enumerate(changes) for run in change.runs if run.newly_fails}
    groups: dict[object, Trouble] = {}
    for scenario in suite.scenarios:
        has_news = any(run.newly_fails for run in scenario.runs)
        for run in (run for run in scenario.runs if run.outcome in _OUTCOMES):
            is_old = has_news and bool(run.failures) and not run.newly_fails
            blocks = scenario.verdict in ("failed", "no_verdict") and not is_old
            number = behind.get(run.inspector_url)
            key, change = (_cause(scenario.slug, run), None) if number is None else (number, changes[number])
            groups.setdefault((blocks, key), Trouble(blocks, change)).runs.append((scenario, run))
    return sorted(
        groups.values(), key=lambda it: (not it.blocks, _OUTCOMES.index(it.runs[0][1].outcome), -len(it.runs))
    )


def _cause(slug: str, run: RunSummary) -> tuple[str, ...]:
    if not run.failures:
        return run.outcome, run.reason or slug
    # A crash is one fault wherever it shows. Two scenarios may fail one check for two reasons.
    first = run.failures[0]
    return (run.outcome, first.check, first.message) if first.is_crash else (run.outcome, first.key, slug)


def telling_turns(run: RunResult, changed_turn: int | None = None) -> list[int]:
    """The turn of the first failure, or else the last. Then a few others in which its cause may lie."""
    at = next((each.turn for each in run.failures[:1] if each.turn is not None), run.conversation.last_turn)
    clues = (turn for turn in (changed_turn, *_clues(run, at)) if turn is not None)
    return list(dict.fromkeys([at, *clues]))[: 1 + _MOST_CLUES]


def _clues(run: RunResult, at: int) -> Iterator[int | None]:
    """The likeliest first."""
    if not run.failures:
        return
    first = run.failures[0]
    yield from (turn for check in run.checks if check.label == first.check for turn in check.cited_turns)
    yield from map(int, re.findall(r"\bturn (\d{1,6})\b", first.message))
    yield from (each.turn for each in (*run.warnings, *run.failures))
    facts = [(turn, fact) for turn, fact in run.conversation.all_facts() if turn <= at]
    named = set(re.findall(r"\w+", f"{first.check} {first.message}"))
    named.update(slot for _, fact in facts if (call := call_in(fact)) and call.is_error for slot in call.arguments)
    latest = {_name(fact): (turn, fact) for turn, fact in facts}
    yield from (turn for name, (turn, _) in latest.items() if name in named)
    yield from (turn for turn, fact in latest.values() if isinstance(fact, SlotSet) and fact.overruled is not None)
    yield from (turn.number for turn in run.transcript if turn.understood and turn.understood.intent == "nlu_fallback")


def _name(fact: Fact) -> str | None:
    if isinstance(fact, FlowChanged):
        return fact.flow
    return fact.response if isinstance(fact, Said) else getattr(fact, "name", None)
