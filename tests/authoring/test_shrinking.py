"""Shrinking, apart from any assistant."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.authoring.draft import Line, ScenarioDraft
from rasa_convsim.authoring.reduce import DEFAULT_BUDGET, reduce

subsets = st.sets(st.integers(0, 11))


def turns(script):
    return tuple(line.turn for line in script.lines)


def shrunk(length, fails, fixed=(), budget=DEFAULT_BUDGET):
    """The reduction of a script with so many lines, and the shorter rows that were tried."""
    played = []

    class Fault:
        async def play(self, script, seed):
            played.append(turns(script))

        def shows(self, script, run, first):
            return fails(turns(script))

    script = ScenarioDraft(lines=tuple(Line("hi", turn, may_go=turn not in fixed) for turn in range(length)))
    return asyncio.run(reduce(script, Fault(), 0, [], budget)), played[1:]


@given(needed=subsets.filter(bool), fixed=subsets)
def test_exactly_the_cause_and_what_may_not_go_remain(needed, fixed):
    found, _ = shrunk(12, lambda row: needed <= set(row), fixed=fixed, budget=999)

    assert (turns(found.draft), found.stopped) == (tuple(sorted(needed | fixed)), "minimal")


@given(salt=st.integers(), budget=st.integers(0, 40), length=st.integers(1, 12))
def test_whatever_fails_the_result_does_too_within_the_budget(salt, budget, length):
    def fails(row):
        return len(row) == length or hash((salt, *row)) % 3 == 0

    found, tried = shrunk(length, fails, budget=budget)

    kept = turns(found.draft)
    assert fails(kept)
    assert found.tries == len(tried) == len(set(tried)) <= budget
    assert () not in tried
    if found.stopped == "minimal" and len(kept) > 1:
        assert not any(fails(kept[:i] + kept[i + 1 :]) for i in range(len(kept)))
    elif found.stopped == "budget":
        assert found.tries == budget


@given(needed=st.sets(st.integers(0, 29), min_size=1, max_size=3))
def test_three_turns_among_thirty_are_found_within_the_default_budget(needed):
    found, _ = shrunk(30, lambda row: needed <= set(row))

    assert (turns(found.draft), found.stopped) == (tuple(sorted(needed)), "minimal")


def test_a_task_that_can_only_go_whole_goes():
    found, _ = shrunk(7, lambda row: {0, 1, 5, 6} <= set(row) and len({2, 3, 4} & set(row)) in (0, 3))

    assert turns(found.draft) == (0, 1, 5, 6)
