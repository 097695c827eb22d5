import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.gate.intervals import chance_of_so_many, pass_hat_k, wilson

counts = st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@pytest.mark.parametrize(
    ("seen", "bounds"), [((20, 20), (0.8389, 1)), ((0, 10), (0, 0.2775)), ((5, 10), (0.2366, 0.7634))]
)
def test_wilson_intervals_are_the_textbook_ones(seen, bounds):
    assert wilson(*seen) == pytest.approx(bounds, abs=1e-4)


@given(counts)
def test_an_interval_holds_the_rate_and_narrows_with_more_runs(seen):
    passed, runs = seen
    (low, high), (low_later, high_later) = wilson(passed, runs), wilson(passed * 4, runs * 4)

    assert 0 <= low <= low_later <= passed / runs <= high_later <= high <= 1


def test_pass_hat_k_is_the_share_of_all_picks_of_k_runs_that_pass():
    assert [pass_hat_k(3, 4, k) for k in (1, 2, 4)] == [0.75, 0.5, 0]


@given(counts, counts)
def test_the_exact_test_agrees_with_scipy(now, before):
    stats = pytest.importorskip("scipy.stats")
    table = [[failed, runs - failed] for failed, runs in (now, before)]

    assert chance_of_so_many(*now, *before) == pytest.approx(stats.fisher_exact(table, "greater")[1], rel=1e-6)
