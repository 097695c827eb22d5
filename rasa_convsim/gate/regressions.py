"""Whether a scenario has got worse than its baseline, told apart from bad luck."""

from itertools import count
from math import comb

from rasa_convsim.gate.intervals import chance_of_so_many
from rasa_convsim.results import Change, Rate, Tally
from rasa_convsim.results.suite import ChangeKind

FALSE_ALARMS = 0.05
"""The most often that an unchanged suite may be called regressed. Its scenarios share this equally."""

_FOR_THE_PASS_RATE = 0.8
"""The rest of a scenario's share goes to its single checks, so that an old failure cannot hide a new one."""


def compare(slug: str, before: Tally | None, after: Tally | None, family: int) -> Change:
    """How one scenario has changed. `family` is how many of the suite's scenarios are put to the exact test."""
    rates = [None if each is None else Rate(passed=each.passed, counted=each.counted) for each in (before, after)]
    p_value = None
    kind: ChangeKind
    if after is None:
        kind, message = "gone", "it is no longer in the suite"
    elif before is None or not before.counted:
        kind, message = "new", "the baseline has no counted run of it"
    elif before.scenario_hash != after.scenario_hash:
        kind, message = "changed", "the scenario is not the one that the baseline ran"
    elif difference := _other_conditions(before, after):
        kind, message = "changed", difference
    elif not after.counted:
        kind, message = "undecided", "no run of it counts"
    else:
        p_value = chance_of_so_many(after.failed, after.counted, before.failed, before.counted)
        kind, message = _weigh(before, after, p_value, FALSE_ALARMS / max(family, 1))
    return Change(slug=slug, kind=kind, before=rates[0], after=rates[1], p_value=p_value, message=message)


def new_checks(before: Tally, after: Tally) -> list[str]:
    """The checks that fail now and never did in the baseline."""
    return [check for check in after.by_check if check not in before.by_check]


def _other_conditions(before: Tally, after: Tally) -> str | None:
    """A harsher judge is no regression, and what one judge failed is no excuse before another."""
    for name, now in after.conditions.items():
        if (then := before.conditions.get(name, now)) != now:
            if name == "settings":
                return "the checks that the settings add are not those of the baseline"
            return f"its {name} is {now}, and was {then} in the baseline"
    return None


def _weigh(before: Tally, after: Tally, p_value: float, share: float) -> tuple[ChangeKind, str]:
    level = share * _FOR_THE_PASS_RATE
    if crashes := [crash for crash in after.crashes if crash not in before.crashes]:
        return "regressed", f"a new crash: {crashes[0]}"
    new = new_checks(before, after)
    if new and after.deterministic:
        return "regressed", f"{new[0]} fails, and did not in the baseline"
    if p_value <= level:
        return "regressed", f"it fails more often than chance explains (p = {p_value:.2g})"
    for check, failed in after.by_check.items():
        chance = chance_of_so_many(failed, after.counted, before.by_check.get(check, 0), before.counted)
        if chance <= (share - level) / max(after.checks, len(after.by_check)):
            return "regressed", f"{check} fails more often than chance explains (p = {chance:.2g})"
    if before.failed and _is_fixed(before, after, level):
        return "fixed", "it passes more often than in the baseline"
    if not after.failed:
        return "unchanged", ""
    if not new and (after.deterministic or not before.passed):
        return "unchanged", "the same checks failed in the baseline"
    if 1 / comb(before.counted + after.counted, after.counted) > level:
        needed = f"at least {_fewest(level)} runs are needed, both now and in the baseline"
        return "undecided", f"a run failed, and there are too few to tell a regression from chance; {needed}"
    if not before.passed:
        return "undecided", f"it never passed in the baseline, and now {new[0]} fails too; more runs would tell"
    return "unchanged", "its failures are within what chance explains"


def _is_fixed(before: Tally, after: Tally, level: float) -> bool:
    if not after.failed and (after.deterministic or not before.passed):
        return True
    return chance_of_so_many(before.failed, before.counted, after.failed, after.counted) <= level


def _fewest(level: float) -> int:
    return next(runs for runs in count(1) if 1 / comb(2 * runs, runs) <= level)
