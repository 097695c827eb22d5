"""Which of the scenarios that were asked for this command runs."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.results import SuiteResult, read_result


def last_failed(slugs: Collection[str], results: Path) -> list[str]:
    """Those whose latest result, in whichever suite, failed or had no verdict."""
    unseen, failed = set(slugs), set()
    for path in sorted(results.glob("*/summary.json"), key=lambda path: path.stat().st_mtime_ns, reverse=True):
        if not unseen:
            break
        # Rasa's own runner writes to this folder too.
        with suppress(InvalidFiles):
            seen = [each for each in read_result(path, SuiteResult).scenarios if each.slug in unseen]
            failed |= {each.slug for each in seen if each.verdict in ("failed", "no_verdict")}
            unseen -= {each.slug for each in seen if each.verdict != "skipped"}
    return [slug for slug in slugs if slug in failed]


def read_shard(text: str) -> tuple[int, int]:
    """`2/3` as its two numbers."""
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f'--shard takes I/N with I from 1 to N, such as 2/3, not "{text}"')
    return int(match[1]), int(match[2])


def shard_of(slugs: Sequence[str], index: int, count: int) -> list[str]:
    """One shard's scenarios. Each stays whole, so that a shard's verdicts are final."""
    if count > len(slugs):
        raise UsageError(f"{count} shards are more than the {len(slugs)} scenarios; use fewer")
    own = set(sorted(slugs)[index - 1 :: count])
    return [slug for slug in slugs if slug in own]
