"""Shrinking, apart from any assistant."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.authoring.reduce import shrink

subsets = st.sets(st.integers(0, 11))


def shrunk(items, fails, **options):
    tried = []

    async def still_fails(row):
        tried.append(row)
        return fails(row)

    return asyncio.run(shrink(items, still_fails, **options)), tried


@given(needed=subsets.filter(bool), fixed=subsets)
def test_exactly_the_cause_and_what_may_not_go_remain(needed, fixed):
    found, _ = shrunk(range(12), lambda row: needed <= set(row), may_go=lambda item: item not in fixed, budget=999)

    assert (found.value, found.stopped) == (tuple(sorted(needed | fixed)), "minimal")


@given(salt=st.integers(), budget=st.integers(0, 40), length=st.integers(1, 12))
def test_whatever_fails_the_result_does_too_within_the_budget(salt, budget, length):
    def fails(row):
        return len(row) == length or hash((salt, *row)) % 3 == 0

    found, tried = shrunk(range(length), fails, budget=budget)

    assert fails(found.value)
    assert found.tries == len(tried) == len(set(tried)) <= budget
    assert () not in tried
    if found.stopped == "minimal" and len(found.value) > 1:
        assert not any(fails(found.value[:i] + found.value[i + 1 :]) for i in range(len(found.value)))
    elif found.stopped == "budget":
        assert found.tries == budget


@given(needed=st.sets(st.integers(0, 29), min_size=1, max_size=3))
def test_three_turns_among_thirty_are_found_within_the_default_budget(needed):
    found, _ = shrunk(range(30), lambda row: needed <= set(row))

    assert (found.value, found.stopped) == (tuple(sorted(needed)), "minimal")


def test_a_task_that_can_only_go_whole_goes():
    found, _ = shrunk(range(7), lambda row: {0, 1, 5, 6} <= set(row) and len({2, 3, 4} & set(row)) in (0, 3))

    assert found.value == (0, 1, 5, 6)
