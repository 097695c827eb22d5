"""Wording that all reports share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Sized

from rasa_convsim.gate import INTERRUPTED
from rasa_convsim.llm.usage import Share
from rasa_convsim.results import Change, CheckResult, Rate, RunResult, RunSummary, ScenarioResult, SuiteResult, Verdict

VERDICTS: dict[Verdict, str] = {
    "passed": "PASS",
    "failed": "FAIL",
    "known_failure": "KNOWN",
    "no_verdict": "NO VERDICT",
    "skipped": "SKIP",
}

_NOT_PASSED = {1: "the assistant failed the gate", INTERRUPTED: "interrupted before the end"}
_COUNTED_AS = {"known_failure": "known to fail", "no_verdict": "without a verdict"}
_FLAWLESS = {"efficiency": 100, "retention": 100}
_UNDECIDED = {"not_judged": "NOT JUDGED", "not_reached": "NOT REACHED"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def harmless(text: str) -> str:
    """The text with control characters spelt out, so that a message cannot drive the terminal that shows it."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def shortened(text: str, longest: int = 400) -> str:
    """The text on one line, cut if it is long."""
    line = one_line(text)
    return line if len(line) <= longest else f"{line[:longest]}..."


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return one_line(", ".join(names[:most])) + (f" and {len(names) - most} more" if names[most:] else "")


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count} {noun if count == 1 else nouns or noun + 's'}"


def check_mark(run: RunResult, check: CheckResult) -> str:
    """What became of a check; one that was never decided is never shown as passed."""
    if run.passes(check):
        return "WEAK PASS" if check.weak else "PASS"
    if check.unsettled:
        return "NOT SETTLED"
    return _UNDECIDED.get(check.status, "FAIL" if check.gates else "WARN")


def troubled_runs(scenario: ScenarioResult) -> list[list[RunSummary]]:
    """The runs that did not pass, grouped by what went wrong first: twenty runs with one fault are one finding."""
    alike: dict[tuple[str, ...], list[RunSummary]] = {}
    for run in scenario.runs:
        if run.outcome not in ("passed", "skipped"):
            alike.setdefault((run.outcome, *(failure.key for failure in run.failures[:1])), []).append(run)
    return list(alike.values())


def run_name(run: RunSummary) -> str:
    return f"{run.variant} run {run.index}".strip()


def like_it(others: Sized) -> str:
    return f" (and {plural(len(others), 'more run')} like it)" if len(others) else ""


def score(scenario: ScenarioResult) -> str:
    """Passed runs over counted runs, and the runs that do not count."""
    text = f"{scenario.count('passed')}/{scenario.count('passed', 'failed', 'exhausted')}"
    others = Counter(run.outcome for run in scenario.runs if run.outcome in ("exhausted", "invalid", "error"))
    return text + "".join(f", {count} {outcome}" for outcome, count in others.items())


def spread(scenario: ScenarioResult) -> str:
    """What repeats show: the interval, the chance of several passes in a row, and the length of a conversation."""
    if scenario.interval is None or len(scenario.runs) < 2:
        return ""
    parts = [f"{scenario.interval[0]:.0%} to {scenario.interval[1]:.0%}", f"{scenario.mean_turns:g} turns"]
    in_a_row = ["pass^{} {:.0%}".format(*scenario.in_a_row)] if scenario.in_a_row else []
    return ", ".join(["flaky", *parts, *in_a_row] if scenario.flaky else parts)


def breakdown(scenario: ScenarioResult) -> list[str]:
    """A line for each thing that varies, such as the persona, and for goals and scores where they are news."""
    lines = {
        f"by {name}": [f"{value} {rate}" for value, rate in rates.items()] for name, rates in scenario.breakdown.items()
    }
    if scenario.goals.keys() - {"reached"}:
        lines["goal"] = [f"{goal} {count}" for goal, count in scenario.goals.items()]
    met = Counter(label for run in scenario.runs for label in run.thresholds_met)
    lines["scores"] = [
        f"{name} {mean:g}" for name, mean in scenario.metrics.items() if met or _FLAWLESS.get(name) != mean
    ]
    lines["thresholds met"] = [f"{label} ({count}/{len(scenario.runs)})" for label, count in met.items()]
    return [f"{title}: {', '.join(parts)}" for title, parts in lines.items() if parts]


def headline(scenario: ScenarioResult) -> str:
    """Why a scenario did not pass, in one line."""
    first = next((run.failures[0] for run in scenario.runs if run.failures), None)
    parts = [scenario.reason, f"{score(scenario)} passed; {first.key}: {first.message}" if first else None]
    return one_line(". ".join(filter(None, parts)))


def notable_changes(suite: SuiteResult) -> list[str]:
    """A line for each scenario that does not stand as it did in the baseline, and one for all the rest."""
    lines = [change_line(each) for each in suite.changes if each.kind != "unchanged"]
    if same := [each for each in suite.changes if each.kind == "unchanged"]:
        before, after = _total(each.before for each in same), _total(each.after for each in same)
        lines.append(f"unchanged: {plural(len(same), 'scenario')} ({before} before, {after} now)")
    return lines


def change_line(change: Change) -> str:
    """One scenario's passed runs before and now, and what the difference means."""
    rates = f"{change.before or 'none'} before, {change.after or 'none'} now"
    return ": ".join(filter(None, (change.kind.replace("_", " "), f"{change.slug} ({rates})", change.message)))


def _total(rates: Iterable[Rate | None]) -> Rate:
    known = [rate for rate in rates if rate]
    return Rate(passed=sum(rate.passed for rate in known), counted=sum(rate.counted for rate in known))


def gate_word(suite: SuiteResult) -> str:
    """What the exit code means. Only a whole suite can show that the gate holds."""
    if suite.exit_code:
        return _NOT_PASSED.get(suite.exit_code, "no verdict")
    if suite.shard:
        return "shard {} of {} passed".format(*suite.shard)
    return "the chosen scenarios passed the gate" if suite.filtered else "the gate holds"


def tally(suite: SuiteResult) -> str:
    """The suite in one line."""
    verdicts = Counter(scenario.verdict for scenario in suite.scenarios)
    parts = [f"{verdicts[each]} {_COUNTED_AS.get(each, each)}" for each in VERDICTS if verdicts[each]]
    runs = sum(len(each.runs) + len(each.repeats) - each.count("skipped") for each in suite.scenarios)
    effort = f"{plural(runs, 'run')}, {suite.wall_clock_s:.1f}s"
    return f"{plural(len(suite.scenarios), 'scenario')}: {', '.join(parts)} ({effort})"


def caveats(suite: SuiteResult, *, bill: bool = True) -> list[str]:
    """What the tally leaves out."""
    lines = ["Interrupted: the runs that had not ended are missing."] if suite.exit_code == INTERRUPTED else []
    if suite.shard:
        whole = 'For the whole verdict, give the folders of all shards to "rasa-convsim report".'
        lines.append("Partial: this is shard {} of {}. {}".format(*suite.shard, whole))
    if count := suite.unjudged_criteria:
        lines.append(f"Not judged: {plural(count, 'criterion', 'criteria')}, over all runs.")
    if count := sum(len(scenario.replaced_runs) for scenario in suite.scenarios):
        lines.append(
            f"Replaced: {plural(count, 'run')} in which the simulated user broke its role or left a check untested."
        )
    if count := sum(len(scenario.repeats) for scenario in suite.scenarios):
        lines.append(f"Repeats: {plural(count, 'run')} made only to confirm a new failure, and in no pass rate.")
    if bill and suite.usage.llm_calls:
        lines.append(
            "Used by " + "; ".join(f"the {role}: {_bill(share)}" for role, share in suite.usage.by_role.items()) + "."
        )
    return lines


def _bill(share: Share) -> str:
    cost = "price unknown" if share.cost_usd is None else f"${share.cost_usd:.4f}"
    return f"{plural(share.llm_calls, 'call')}, {share.tokens:,} tokens, {cost}"
