"""Coverage in words."""

from collections.abc import Iterator, Sequence

from rasa_convsim.reports.words import one_line
from rasa_convsim.results.coverage import Coverage, share_reached


def coverage_lines(coverage: Sequence[Coverage], most_names: int | None = None) -> Iterator[str]:
    """The share reached, then for each kind what never was; `most_names` shortens those lists, and 0 drops them."""
    if (share := share_reached(coverage)) is None:
        return
    counts = ", ".join(f"{each.kind} {len(each.reached)}/{len(each.reached) + len(each.missed)}" for each in coverage)
    yield f"Coverage {share:.0%}: {counts}"
    for each in coverage:
        if names := each.missed[:most_names]:
            more = f" and {len(each.missed) - len(names)} more" if names != each.missed else ""
            yield f"  {each.kind} never reached: {one_line(', '.join(names))}{more}"
