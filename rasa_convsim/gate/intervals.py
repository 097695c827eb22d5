"""How much a number of runs says about a rate."""

from math import comb, exp, log, sqrt

_Z = 1.959964
"""For 95% confidence."""


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson interval, which stays honest for few trials and for rates near 0 and 1."""
    if trials == 0:
        return 0.0, 1.0
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return 0.0 if successes == 0 else centre - margin, 1.0 if successes == trials else centre + margin


def pass_hat_k(successes: int, trials: int, k: int) -> float:
    """An unbiased estimate of the chance that k runs in a row all pass."""
    return comb(successes, k) / comb(trials, k)


def chance_of_so_many(failed: int, runs: int, failed_before: int, runs_before: int) -> float:
    """Fisher's exact test, one-sided: were nothing changed, how often would this many of the failures fall now?"""
    failures = failed + failed_before
    ways = sum(comb(runs, now) * comb(runs_before, failures - now) for now in range(failed, min(runs, failures) + 1))
    return ways / comb(runs + runs_before, failures)


def chance_of_so_few(failed: int, runs: int, rate: float) -> float:
    """How often at most this many runs would fail, if each did with this chance."""
    if rate >= 1:
        return float(failed >= runs)
    # In logarithms, since the number of ways overflows a float at about a thousand runs.
    return sum(exp(log(comb(runs, n)) + n * log(rate) + (runs - n) * log(1 - rate)) for n in range(failed + 1))
