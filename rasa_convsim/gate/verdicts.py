"""The gate. A failure stands whatever else went wrong, and what cannot be known is not a pass."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rasa_convsim.results import Change, Outcome, Policy, RunSummary, ScenarioNotes, Tally, Verdict

_SLACK = 1e-9
"""So that 7 of 10 meets 0.7, whatever floats make of it."""


@dataclass(frozen=True)
class Standing:
    """One scenario's runs, and all else that bears on its verdict."""

    runs: Sequence[RunSummary]
    planned: int
    policy: Policy = field(default_factory=Policy)
    notes: ScenarioNotes = field(default_factory=ScenarioNotes)
    scenario_hash: str = ""
    repeats: Sequence[RunSummary] = ()

    @property
    def tally(self) -> Tally:
        failed = [run for run in self.runs if run.outcome in ("failed", "exhausted")]
        return Tally(
            scenario_hash=self.scenario_hash,
            conditions=self.notes.conditions,
            deterministic=self.notes.deterministic,
            passed=self._outcomes["passed"],
            failed=len(failed),
            by_check=Counter(key for run in failed for key in dict.fromkeys(each.key for each in run.failures)),
            crashes=tuple(dict.fromkeys(each.check for run in failed for each in run.failures if each.is_crash)),
            checks=max((run.checks for run in self.runs), default=0),
            excuse=self.notes.excuse,
        )

    def verdict(self, change: Change | None = None, before: Tally | None = None) -> tuple[Verdict, str | None]:
        """The verdict, and what it rests on where that is not plain from the outcomes."""
        verdict, reason = self._on_failures(change, before)
        if verdict != "failed" and (doubt := self._doubt()):
            return "no_verdict", doubt
        if verdict == "passed" and not self.tally.counted:
            return "skipped", self.runs[0].reason
        return verdict, reason

    @property
    def _outcomes(self) -> Counter[Outcome]:
        return Counter(run.outcome for run in self.runs)

    def _on_failures(self, change: Change | None, before: Tally | None) -> tuple[Verdict, str | None]:
        tally, least = self.tally, self.policy.min_pass_rate
        compared = change if change and change.kind not in ("new", "changed") else None
        # Writing or rewording `known_failure` accepts today's failure. Left as it was, it covers only the old one.
        accepted = self.notes.known_failure and not (before and before.failed and before.excuse == self.notes.excuse)
        if compared and compared.blocks and not accepted:
            return "failed", f"{compared.before} before, {compared.after} now: {compared.message}"
        if self.notes.known_failure:
            return self._as_known_failure(before if compared else None)
        if not tally.failed:
            return "passed", None
        if (least or not compared) and _out_of_reach(self._outcomes, self.planned, least or 1):
            return "failed", f"its pass rate is below {least:.0%}" if least else None
        if compared is None:
            return "passed", None
        if compared.kind == "undecided":
            return "no_verdict", f"{compared.before} before, {compared.after} now: {compared.message}"
        return "passed" if tally.passed else "known_failure", compared.message

    def _as_known_failure(self, before: Tally | None) -> tuple[Verdict, str | None]:
        tally, known = self.tally, self.notes.known_checks
        if not tally.failed:
            return "passed", 'it has begun to pass; remove "known_failure"' if tally.passed else None
        if known:
            others = [each.key for run in self.runs for each in run.failures if not {each.key, each.check} & set(known)]
        else:
            excused = before.by_check if before and before.failed else tally.by_check
            others = [*tally.crashes, *(check for check in tally.by_check if check not in excused)]
        if others:
            return "failed", f"{others[0]} fails, which is not the known failure"
        return "known_failure", self.notes.known_failure

    def _doubt(self) -> str | None:
        """Why runs that do not fail the gate still do not show that the scenario passes."""
        runs, policy = self.runs, self.policy
        if errors := [run for run in runs if run.outcome == "error"]:
            return f"{len(errors)} of {len(runs)} runs ended in an error: {errors[0].reason}"
        if lost := [run for run in self.repeats if run.outcome == "error"]:
            return f"a new failure could not be confirmed, since its repeat ended in an error: {lost[0].reason}"
        if hidden := [run for run in runs if run.worked_round]:
            return f"in {len(hidden)} of {len(runs)} runs the user worked round a fault: {hidden[0].reason}"
        # Other variants' passes say nothing of one that was never really played.
        for variant in ("", *dict.fromkeys(run.variant for run in runs if run.outcome == "invalid")):
            own = [run for run in runs if variant in ("", run.variant)]
            if len(invalid := [run for run in own if run.outcome == "invalid"]) * 2 > len(own):
                place = f" in {variant}" if variant else ""
                return f"{len(invalid)} of {len(own)} runs{place} were invalid: {invalid[0].reason}"
        if len(runs) < self.planned and not is_settled(self._outcomes, self.planned, policy):
            return f"{self.planned - len(runs)} of {self.planned} runs are missing"
        if not policy.strict:
            return None
        asked_for = {"no_user": policy.offline_only, "no_judge": policy.assertions_only}
        if skipped := [run for run in runs if run.outcome == "skipped"]:
            return None if asked_for[skipped[0].ended] else f"strict, and it was skipped: {skipped[0].reason}"
        if any(run.unjudged_criteria for run in runs) and not policy.assertions_only:
            return "strict, and nothing judged its criteria; set evaluation.llm, or pass --assertions-only"
        return None


def is_settled(outcomes: Counter[Outcome], planned: int, policy: Policy) -> bool:
    """Whether early stopping is on, and the runs still to come could not move the pass rate across the gate."""
    least = policy.min_pass_rate or 1
    sure = outcomes["passed"] >= least * (planned - outcomes["invalid"]) - _SLACK and outcomes["passed"] > 0
    return policy.stop_early and (sure or _out_of_reach(outcomes, planned, least))


def exit_code(verdicts: Iterable[Verdict]) -> int:
    """1 for a failure, 3 where a verdict is missing or nothing ran, else 0."""
    seen = set(verdicts)
    if "failed" in seen:
        return 1
    return 3 if "no_verdict" in seen or seen <= {"skipped"} else 0


def _out_of_reach(outcomes: Counter[Outcome], planned: int, least: float) -> bool:
    """Whether the rate would fall short even if every run that erred or is missing had passed."""
    could_count = planned - outcomes["invalid"] - outcomes["skipped"]
    return could_count - outcomes["failed"] - outcomes["exhausted"] < least * could_count - _SLACK
