"""Comparing a scenario whose runs vary: a fall is told from bad luck, with more runs while there is doubt."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from math import ceil, comb, log2

from rasa_convsim.gate.failures import new_crash, new_steady_values, other_value, values_of
from rasa_convsim.gate.intervals import chance_of_so_few, chance_of_so_many
from rasa_convsim.gate.sides import Conclusion, Sides
from rasa_convsim.results.suite import ChangeKind

_FOR_THE_RATE, _FOR_CHECKS, _FOR_VALUES = 0.8, 0.15, 0.05
"""How the allowance for false alarms is spent. Checks and values have a part, so that no old failure hides them."""
_SUSPICIOUS = 0.05
"""A p-value that is worth more runs."""
_LARGE_FALL, _LASTING_FALL = Fraction(1, 3), Fraction(1, 4)
"""A greater fall is never put down to chance: it is shown, or left undecided. The second holds after extra runs."""
_MOST_RUNS = 3
"""As a multiple of the baseline's. Beyond that the baseline's own uncertainty is nearly all that is left."""


@dataclass(frozen=True)
class _Test:
    """One way of failing, counted on both sides."""

    what: str
    sides: Sides
    before: int
    after: int
    share: float
    """Its part of the scenario's allowance."""

    @cached_property
    def p_value(self) -> float:
        return chance_of_so_many(self.after, len(self.sides.after), self.before, len(self.sides.before))

    @property
    def fall(self) -> Fraction:
        """By how much the share of runs that fail in this way has grown."""
        return Fraction(self.after, len(self.sides.after)) - Fraction(self.before, len(self.sides.before))

    @property
    def could_be_large(self) -> bool:
        """Whether a large fall might well have given as few failures as there are."""
        runs, rate = len(self.sides.after), self.before / len(self.sides.before) + _LARGE_FALL
        return chance_of_so_few(self.after, runs, rate) > _SUSPICIOUS


@dataclass(frozen=True)
class ExactTest:
    """Fisher's exact test of one scenario, in rounds that each double its runs.

    The rounds are fixed beforehand and share the allowance equally, so stopping at any of them adds no false alarm.
    """

    sides: Sides
    allowance: float
    """The most often that this scenario may be called regressed if nothing has changed."""
    checks: int
    planned: int
    """The runs of each variant in the first round."""
    made: int
    """The runs of each variant so far."""
    extendable: bool

    def conclusion(self) -> Conclusion:
        """What the runs so far show."""
        sides = self.sides
        if crash := new_crash(sides.before, sides.after):
            return Conclusion("regressed" if sides.rise < 0 else "new_failure", f"a new crash: {crash}")
        if all(run.passed for run in sides.after):
            return self._no_worse()
        tests = list(self._tests())
        if shown := next((test for test in tests if test.p_value <= test.share * self._level), None):
            message = shown.sides.named(f"{shown.what}, beyond chance (p = {shown.p_value:.2g})")
            return Conclusion("regressed" if shown.sides.rise < 0 else "new_failure", message, shown.p_value)
        return self._doubt(tests) or self._no_worse()

    @cached_property
    def _most_runs(self) -> int:
        in_baseline = max(Counter(run.variant for run in self.sides.before).values())
        return max(self.planned, _MOST_RUNS * in_baseline) if self.extendable else self.planned

    @cached_property
    def _level(self) -> float:
        return self.allowance / (1 + ceil(log2(self._most_runs / self.planned)))

    def _tests(self) -> Iterator[_Test]:
        """The whole scenario's pass rate comes first. Where there are variants, they have half of the allowance."""
        variants = self.sides.variants
        if len(variants) == 1:
            yield from self._tests_of(self.sides, 1)
            return
        yield from self._tests_of(self.sides, 1 / 2)
        for sides in filter(lambda each: each.before, map(self.sides.of, variants)):
            yield from self._tests_of(sides, 1 / 2 / len(variants))

    def _tests_of(self, sides: Sides, share: float) -> Iterator[_Test]:
        before, after = ([run for run in runs if not run.passed] for runs in (sides.before, sides.after))
        yield _Test("it fails more often", sides, len(before), len(after), share * _FOR_THE_RATE)
        then, now = (Counter(check for run in runs for check in run.failures) for runs in (before, after))
        for_a_check = share * _FOR_CHECKS / max(self.checks, len(then | now), 1)
        for check, failed in now.items():
            yield _Test(f"{check} fails more often", sides, then[check], failed, for_a_check)
        for check in (check for check in now if new_steady_values(check, before, after)):
            # Any value seen on either side might have been the one to stand out.
            values = set().union(*(values_of(run, check) for run in (*before, *after)))
            what = other_value(check, before, next(run for run in after if check in run.failures))
            yield _Test(what, sides, 0, now[check], share * _FOR_VALUES / len(then | now) / len(values))

    def _doubt(self, tests: list[_Test]) -> Conclusion | None:
        """Why the failures cannot be put down to chance, if they cannot."""
        sides, whole = self.sides, tests[0]
        if unseen := [run for run in sides.after if not run.passed and not sides.of(run.variant).before]:
            return Conclusion("undecided", f"{unseen[0].variant} fails, and the baseline has no counted run of it")
        never_passed = not any(run.passed for run in sides.before)
        most = _LASTING_FALL if self.made > self.planned else _LARGE_FALL
        large = next((test for test in tests if test.fall > most), None)
        doubted = large or next((test for test in tests if test.p_value <= _SUSPICIOUS), None)
        reachable = max(len(sides.after), self._most_runs * len(sides.variants))
        if 1 / comb(len(sides.before) + reachable, reachable) > whole.share * self._level and not never_passed:
            fewest = next(runs for runs in count(1) if 1 / comb(2 * runs, runs) <= whole.share * self._level)
            mend = f"at least {fewest} runs are needed, both now and in the baseline"
            return _undecided(large or whole, f"there are too few runs to tell that from chance; {mend}")
        if self.made < self._most_runs and (doubted or whole.could_be_large):
            return _undecided(doubted or whole, "more runs of it are due", min(2 * self.made, self._most_runs))
        if large:
            return _undecided(large, "chance could explain that; repeat both sides with more runs")
        known = {check for run in sides.before for check in run.failures}
        if never_passed and (new := [check for run in sides.after for check in run.failures if check not in known]):
            return Conclusion("undecided", f"it never passed in the baseline, and now {new[0]} fails too")
        return None

    def _no_worse(self) -> Conclusion:
        sides = self.sides
        then, now = sides.rates
        p_value = p_value_of(sides)
        if sides.rise > 0 and (p_value <= self._level or (not then.passed and now.passed == now.counted)):
            kind: ChangeKind = "fixed" if now.passed == now.counted else "improved"
            return Conclusion(kind, f"it passes more often than in the baseline (p = {p_value:.2g})")
        moved = (each for each in (sides, *map(sides.of, sides.variants)) if each.before and each.rise)
        if first := next(moved, None):
            p_value = p_value_of(first)
            way = "less" if first.rise < 0 else "more"
            message = f"it passes {way} often, by no more than chance could explain (p = {p_value:.2g})"
            return Conclusion("within_chance", first.named(message), p_value)
        if now.passed == now.counted:
            return Conclusion("unchanged", "")
        return Conclusion("unchanged", "it fails as often as in the baseline")


def p_value_of(sides: Sides) -> float:
    """How often chance alone would move the pass rate this far in the direction in which it has moved."""
    then, now = sides.rates
    if sides.rise > 0:
        return chance_of_so_many(now.passed, now.counted, then.passed, then.counted)
    failed_before, failed = then.counted - then.passed, now.counted - now.passed
    return chance_of_so_many(failed, now.counted, failed_before, then.counted) if sides.rise else 1.0


def _undecided(test: _Test, why: str, runs_wanted: int = 0) -> Conclusion:
    what = test.what if test.fall > 0 else "a run failed"
    return Conclusion("undecided", test.sides.named(f"{what}, but {why}"), test.p_value, runs_wanted=runs_wanted)
