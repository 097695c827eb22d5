"""Comparing a deterministic scenario run by run: each is set beside the baseline's run with the same seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rasa_convsim.gate.failures import new_crash, new_failures
from rasa_convsim.gate.sides import Conclusion, Sides
from rasa_convsim.results import BriefRun

REPEATS = 2
"""How often a newly failing run is made again. With one repeat, a backend that fails one call in ten would still
block most large suites."""


@dataclass(frozen=True)
class Pairs:
    """A deterministic scenario's runs, each with its partners in the baseline."""

    sides: Sides
    repeats: Mapping[tuple[str, int], Sequence[BriefRun]]
    """By the variant and index of the run that they repeat."""
    same_seed: bool
    scripted: bool
    """The user says the same whatever the seed."""

    def conclusion(self) -> Conclusion | None:
        """What the pairs show, or None where a failure has no partner or comes and goes."""
        doubt, varying = None, set()
        failed = [run for run in self.sides.after if not run.passed]
        # A run that passed before is bigger news than one that fails in a new way.
        for run in sorted(failed, key=self._passed_before, reverse=True):
            if run.variant in varying and not new_crash(self.sides.before, [run]):
                continue
            partners, again = self._partners(run), self.repeats.get((run.variant, run.index), ())
            if not (news := self._news(run)):
                if not partners or self._passed_before(run):
                    varying.add(run.variant)
            elif lost := next((each for each in again if not each.counts), None):
                doubt = self._undecided(run, f"{news}; its repeat ended as {lost.outcome}")
            elif confirmed := self._news(run, *again):
                return self._blocking(run, confirmed, len(again))
            elif crash := new_crash(self.sides.before, [run]):
                doubt = self._undecided(run, f"{crash} is new, but did not come in every repeat")
            elif not all(_fails_like(partners, each) for each in (run, *again)):
                varying.add(run.variant)
        return doubt or (None if varying else self._no_worse())

    def _partners(self, run: BriefRun) -> list[BriefRun]:
        same_variant = [each for each in self.sides.before if each.variant == run.variant]
        twins = [each for each in same_variant if self.same_seed and each.index == run.index]
        return twins or (same_variant if self.scripted else [])

    def _passed_before(self, run: BriefRun) -> bool:
        return any(each.passed for each in self._partners(run))

    def _news(self, *plays: BriefRun) -> str | None:
        """What is wrong with all plays of one conversation, and was not in the baseline."""
        partners = self._partners(plays[0])
        crash = new_crash(self.sides.before, plays[:1])
        if crash and all(crash in play.failures for play in plays):
            return f"a new crash: {crash}"
        if not partners:
            return None
        if all(each.passed for each in partners) and not any(play.passed for play in plays):
            return next(new_failures(partners, plays[:1]), None)
        return next(new_failures(partners, plays), None)

    def _blocking(self, run: BriefRun, news: str, repeats: int) -> Conclusion:
        fell = self._passed_before(run) or self.sides.rise < 0
        proof = f"the run failed {repeats + 1} times out of {repeats + 1}" if repeats else "the run was not repeated"
        message = self.sides.of(run.variant).named(f"{news} ({proof})")
        return Conclusion("regressed" if fell else "new_failure", message, to_repeat=(run,) * (REPEATS - repeats))

    def _undecided(self, run: BriefRun, message: str) -> Conclusion:
        return Conclusion("undecided", self.sides.of(run.variant).named(message))

    def _no_worse(self) -> Conclusion | None:
        after = self.sides.after
        if not all(map(self._partners, after)) and not all(run.passed for run in self.sides.before):
            return None
        mended = any(run.passed and any(not each.passed for each in self._partners(run)) for run in after)
        if all(run.passed for run in after):
            return Conclusion("fixed", "what failed in the baseline passes") if mended else Conclusion("unchanged", "")
        if mended:
            return Conclusion("improved", "a run that failed in the baseline passes; the rest fail as they did")
        return Conclusion("unchanged", "the same checks failed in the baseline")


def _fails_like(partners: Sequence[BriefRun], run: BriefRun) -> bool:
    return not run.passed and all(any(check in each.failures for each in partners) for check in run.failures)
