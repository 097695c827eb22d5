"""Wording that all reports share."""

import re
from collections import Counter

from rasa_convsim.results import CheckResult, RunResult, ScenarioResult, SuiteResult, Verdict

VERDICTS: dict[Verdict, str] = {"passed": "PASS", "failed": "FAIL", "no_verdict": "NO VERDICT", "skipped": "SKIP"}

_UNDECIDED = {"not_judged": "NOT JUDGED", "not_reached": "NOT REACHED"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """The text with control characters spelt out, so that a message cannot drive the terminal that shows it."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count} {noun if count == 1 else nouns or noun + 's'}"


def check_mark(run: RunResult, check: CheckResult) -> str:
    """What became of a check; one that was never decided is never shown as passed."""
    if run.passes(check):
        return "WEAK PASS" if check.weak else "PASS"
    return _UNDECIDED.get(check.status, "FAIL")


def score(scenario: ScenarioResult) -> str:
    """Passed runs over counted runs, and the runs that do not count."""
    text = f"{scenario.count('passed')}/{scenario.count('passed', 'failed', 'exhausted')}"
    others = Counter(run.outcome for run in scenario.runs if run.outcome in ("exhausted", "invalid", "error"))
    return text + "".join(f", {count} {outcome}" for outcome, count in others.items())


def tally(suite: SuiteResult) -> str:
    """The suite in one line."""
    verdicts = Counter(scenario.verdict for scenario in suite.scenarios)
    parts = [
        f"{verdicts[each]} {each.replace('no_verdict', 'without a verdict')}" for each in VERDICTS if verdicts[each]
    ]
    runs = sum(len(scenario.runs) - scenario.count("skipped") for scenario in suite.scenarios)
    effort = f"{plural(runs, 'run')}, {suite.wall_clock_s:.1f}s"
    return f"{plural(len(suite.scenarios), 'scenario')}: {', '.join(parts)} ({effort})"


def caveats(suite: SuiteResult) -> list[str]:
    """What the tally leaves out."""
    lines = []
    if count := suite.unjudged_criteria:
        lines.append(f"Not judged: {plural(count, 'criterion', 'criteria')}, over all runs.")
    if (usage := suite.usage).llm_calls:
        cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        lines.append(f"Used {plural(usage.llm_calls, 'LLM call')}: {usage.tokens:,} tokens, {cost}.")
    return lines
