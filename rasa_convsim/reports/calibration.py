"""A judge's calibration in the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rasa_convsim.gate.calibration import Calibration, Rate, Trial
from rasa_convsim.reports.words import one_line, plural

_VERDICTS = {"fit": "is fit to judge", "unfit": "is NOT fit to judge", "too_few_cases": "is not shown to be fit"}
_EXAMPLES = 8


def show_calibration(console: Console, calibration: Calibration) -> None:
    """The cases that went wrong, the rates and the verdict."""
    wrong = [trial for trial in calibration.cases if trial.rulings != {trial.passes}]
    for trial in wrong[:_EXAMPLES]:
        console.print(Text(_mistake(trial)), soft_wrap=True)
    if len(wrong) > _EXAMPLES:
        console.print(f"... and {len(wrong) - _EXAMPLES} more; --json lists all")
    table = Table("", "cases", "rate", "95% interval", box=None)
    table.add_row("False passes", *_cells(calibration.false_passes))
    table.add_row("False failures", *_cells(calibration.false_failures))
    table.add_row("Unusable answers", *_cells(calibration.unusable))
    table.add_row("Agreement", *_cells(calibration.agreement))
    table.add_row("Repeatability", *_cells(calibration.repeatability))
    console.print(table)
    usage = calibration.usage
    cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    console.print(f"Used {plural(usage.llm_calls, 'LLM call')}: {usage.tokens:,} tokens, {cost}.")
    why = f": {'; '.join(calibration.reasons)}" if calibration.reasons else ", going by these cases"
    verdict = f"{one_line(calibration.model)} {_VERDICTS[calibration.verdict]}{why}."
    console.print(Text(verdict, "green" if calibration.passed else "red"), soft_wrap=True)


def _mistake(trial: Trial) -> str:
    attempt = next(each for each in trial.attempts if each.passed != trial.passes)
    kind = "Unusable" if attempt.passed is None else "False pass" if attempt.passed else "False failure"
    return one_line(f"{kind}: {trial.name}: {attempt.reason[:300]}")


def _cells(rate: Rate) -> tuple[str, str, str]:
    if rate.rate is None:
        return "none", "", ""
    return f"{rate.count}/{rate.of}", f"{rate.rate:.0%}", f"{rate.low:.0%} to {rate.high:.0%}"
