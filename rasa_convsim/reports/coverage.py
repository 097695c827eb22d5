"""Coverage in words."""

from collections.abc import Iterator, Sequence

from rasa_convsim.reports.words import listed
from rasa_convsim.results.coverage import Coverage, share_reached


def coverage_lines(coverage: Sequence[Coverage], most_names: int | None = None) -> Iterator[str]:
    """The share reached, then for each kind what never was; `most_names` shortens those lists, and 0 drops them."""
    if (share := share_reached(coverage)) is None:
        return
    yield f"Coverage {share:.0%}: {', '.join(map(_count, coverage))}"
    for each in coverage:
        for what, all_names in (("never reached", each.missed), ("started but never finished", each.unfinished)):
            if names := all_names[:most_names]:
                yield f"  {each.kind} {what}: {listed(all_names, len(names))}"


def _count(each: Coverage) -> str:
    finished = f" ({len(each.reached) - len(each.unfinished)} finished)" if each.unfinished else ""
    return f"{each.kind} {len(each.reached)}/{len(each.reached) + len(each.missed)}{finished}"
