"""The behaviour diff in words, for the terminal, text, Markdown and coding agents."""

from collections.abc import Iterator

from rasa_convsim.reports.words import listed, one_line, plural, shortened
from rasa_convsim.results import BehaviourChange, BehaviourDiff

_LONGEST_SIDE = 160
_LEAD = 40
"""How much of what both sides begin with is kept, where they are too long to show whole."""


def diff_headline(diff: BehaviourDiff) -> str:
    """How many changes there are, and on how many conversations that rests."""
    changed = len({run.inspector_url for change in diff.changes for run in change.runs})
    compared = plural(diff.compared, "conversation")
    found = (
        f"{plural(len(diff.changes), 'change')}, in {changed} of {compared}" if changed else f"no change in {compared}"
    )
    left = f"; {diff.not_compared} could not be compared to the end" if diff.not_compared else ""
    return (found if diff.compared else "no conversation was compared") + left


def change_title(change: BehaviourChange) -> str:
    failing = sum(run.newly_fails for run in change.runs)
    fail = f", {failing} newly failing" if failing else ""
    return one_line(f"{change.summary} ({plural(len(change.runs), 'conversation')}{fail})")


def change_place(change: BehaviourChange) -> str | None:
    """The file and line of its cause, and whether that file has changed."""
    state = {True: ", changed since the baseline", False: ", not changed since the baseline", None: ""}
    return change.file and one_line(f"{change.file}:{change.line}{state[change.file_changed]}")


def change_example(change: BehaviourChange) -> list[str]:
    """Where it shows, and then what was and what is, marked as in a diff of code."""
    run = change.runs[0]
    where = " ".join(filter(None, (run.slug, run.variant, f"run {run.index},", f"turn {run.difference.turn}")))
    said = f", after {shortened(run.user, _LONGEST_SIDE // 2)!r}" if run.user else ""
    sides = _sides(run.difference.before, run.difference.after)
    return [one_line(f"{where}{' (replayed)' if run.replayed else ''}{said}"), *sides]


def _sides(before: str | None, after: str | None) -> Iterator[str]:
    texts = [one_line(text) if text is not None else "(nothing)" for text in (before, after)]
    parting = next((at for at, (was, now) in enumerate(zip(*texts, strict=False)) if was != now), min(map(len, texts)))
    same = parting - _LEAD if max(map(len, texts)) > _LONGEST_SIDE else 0
    for mark, text in zip("-+", texts, strict=True):
        yield f"{mark} {shortened(f'...{text[same:]}' if same > 0 else text, _LONGEST_SIDE)}"


def changed_files(diff: BehaviourDiff) -> list[str]:
    """A line for them, where a change lies in a file that is as it was, or in none."""
    unexplained = any(not change.file_changed for change in diff.changes)
    return (
        [f"Files changed since the baseline: {listed(diff.changed_files)}"]
        if unexplained and diff.changed_files
        else []
    )


def diff_lines(diff: BehaviourDiff, most: int | None = None) -> Iterator[str]:
    """The changes as plain text, or the first few."""
    for number, change in enumerate(diff.changes[:most], 1):
        yield f"{number}. {change_title(change)}"
        yield from (f"   {line}" for line in (change_place(change), *change_example(change)) if line)
    if most and (rest := diff.changes[most:]):
        yield f"{plural(len(rest), 'more change')}: {listed([change.summary for change in rest], 3)}"
    yield from changed_files(diff)
