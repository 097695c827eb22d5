"""How each scenario stands to the baseline, and which further runs that calls for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from rasa_convsim.gate.chance import ExactTest, p_value_of
from rasa_convsim.gate.pairs import Pairs
from rasa_convsim.gate.sides import Conclusion, Sides, rate_of
from rasa_convsim.results import Baseline, BriefRun, Change, ExtraRun, Manifest, Rate, RunId, Tally

FALSE_ALARMS = 0.05
"""The most often that chance may get an unchanged suite called regressed. Its varying scenarios share this equally."""


@dataclass(frozen=True)
class Comparison:
    """A scenario's change as its runs show it so far, and the runs to make next."""

    change: Change
    next_runs: tuple[ExtraRun, ...] = ()


class BaselineGate:
    """Compares a suite's scenarios with its baseline. The runner and every report ask it, and so they agree."""

    def __init__(self, manifest: Manifest, baseline: Baseline) -> None:
        self._manifest, self._baseline = manifest, baseline
        self._planned: dict[str, list[RunId]] = defaultdict(list)
        self._extra: dict[str, list[ExtraRun]] = defaultdict(list)
        for run in manifest.planned_runs:
            self._planned[run.slug].append(run)
        self.add(manifest.extra_runs)
        # Counted over all shards, so that a verdict is the same however the suite is split.
        self._suite = {run.slug for run in (manifest.shard.suite if manifest.shard else manifest.runs)}
        self._compared = self._suite & baseline.scenarios.keys()
        self._varying = {slug for slug in self._compared if not manifest.notes(slug).deterministic}

    def add(self, extra_runs: Sequence[ExtraRun]) -> None:
        """Note that these runs are to be made."""
        for extra in extra_runs:
            self._extra[extra.run.slug].append(extra)

    def gone(self) -> Iterator[Change]:
        """The baseline's scenarios that the suite no longer has."""
        for slug, before in self._baseline.scenarios.items():
            if slug not in self._suite and not self._manifest.filtered:
                yield Change(slug=slug, kind="gone", before=_rate(before), message="it is no longer in the suite")

    def compare(self, slug: str, runs: Sequence[BriefRun], checks: int) -> Comparison:
        """Compare the scenario's runs that have ended, extra ones included. `checks` is how many checks it has."""
        before = self._baseline.scenarios.get(slug)
        originals = {(each.run.variant, each.run.index): each.repeats for each in self._extra[slug] if each.repeats}
        repeats: dict[tuple[str, int], list[BriefRun]] = defaultdict(list)
        counted = []
        # Runs end in any order, which must not bear on the result.
        for run in sorted(runs, key=lambda run: (run.variant, run.index)):
            if original := originals.get((run.variant, run.index)):
                repeats[original.variant, original.index].append(run)
            elif run.counts:
                counted.append(run)
        if before is None or not before.counted:
            found = Conclusion("new", "the baseline has no counted run of it")
        elif difference := self._difference(slug, before):
            found = Conclusion("changed", difference)
        elif not counted:
            found = Conclusion("undecided", "no run of it counts")
        else:
            found = self._conclusion(slug, _sides(before, counted), repeats, checks)
        change = Change(
            slug=slug,
            kind=found.kind,
            before=before and _rate(before),
            after=rate_of(counted),
            p_value=found.p_value,
            message=found.message,
        )
        # After an error, further rounds could not lead to a pass, and would most likely meet the same outage.
        wasted = found.runs_wanted and any(run.outcome == "error" for run in runs)
        if wasted or not (before and before.runs):
            return Comparison(change)
        return Comparison(change, tuple(self._next_runs(slug, found)))

    def _difference(self, slug: str, before: Tally) -> str | None:
        """What makes it another test. A harsher judge is no regression, and a milder one's failures are no excuse."""
        if before.scenario_hash != self._manifest.scenario_hashes.get(slug, ""):
            return "the scenario is not the one that the baseline ran"
        for name, now in self._manifest.notes(slug).conditions.items():
            if (then := before.conditions.get(name, now)) != now:
                if name == "settings":
                    return "the checks that the settings add are not those of the baseline"
                return f"its {name} is {now}, and was {then} in the baseline"
        return None

    def _conclusion(
        self, slug: str, sides: Sides, repeats: dict[tuple[str, int], list[BriefRun]], checks: int
    ) -> Conclusion:
        notes, planned = self._manifest.notes(slug), self._planned[slug]
        first_round = max(run.index for run in planned)
        same_seed, found = self._baseline.seed == self._manifest.seed, None
        if notes.deterministic:
            paired = replace(sides, after=[run for run in sides.after if run.index <= first_round])
            scripted = notes.conditions.get("user", "scripted") == "scripted"
            found = Pairs(paired, repeats, same_seed, scripted).conclusion() if paired.after else None
        if found is None:
            allowance = FALSE_ALARMS / len(self._compared if notes.deterministic else self._varying)
            made = max(self._sampled(slug).values())
            found = ExactTest(sides, allowance, checks, first_round, made, notes.extendable).conclusion()
            if notes.deterministic and found.kind == "undecided":
                why = "it did not fail alike when repeated" if repeats else "the baseline has no run with its seed"
                found = replace(found, message=f"{why}, so it is compared by rate: {found.message}")
        if found.p_value is None and found.kind in ("fixed", "improved", "unchanged"):
            found = replace(found, p_value=p_value_of(sides))
        return found

    def _sampled(self, slug: str) -> Counter[str]:
        """How many runs with seeds of their own each variant has."""
        runs = [*self._planned[slug], *(extra.run for extra in self._extra[slug] if not extra.repeats)]
        return Counter(run.variant for run in runs)

    def _next_runs(self, slug: str, found: Conclusion) -> Iterator[ExtraRun]:
        if not (found.to_repeat or found.runs_wanted):
            return
        taken = Counter(run.variant for run in (*self._planned[slug], *(extra.run for extra in self._extra[slug])))
        indices = {variant: count(last + 1) for variant, last in taken.items()}
        for run in found.to_repeat:
            original = RunId(slug=slug, variant=run.variant, index=run.index, attempt=run.attempt)
            again = RunId(slug=slug, variant=run.variant, index=next(indices[run.variant]))
            yield ExtraRun(run=again, repeats=original)
        for variant, made in self._sampled(slug).items():
            for _ in range(found.runs_wanted - made):
                yield ExtraRun(run=RunId(slug=slug, variant=variant, index=next(indices[variant])))


def _rate(tally: Tally) -> Rate:
    return Rate(passed=tally.passed, counted=tally.counted)


def _sides(before: Tally, after: Sequence[BriefRun]) -> Sides:
    if before.runs:
        return Sides(before.runs, after)
    # The first release kept only a baseline's counts in its manifests: no variants, seeds or values.
    failed = [{check: () for check, times in before.by_check.items() if times > n} for n in range(before.failed)]
    runs = [BriefRun(index=0, outcome="failed", failures=failures) for failures in failed]
    runs += [BriefRun(index=0, outcome="passed")] * before.passed
    return Sides(runs, [run.model_copy(update={"variant": ""}) for run in after])
