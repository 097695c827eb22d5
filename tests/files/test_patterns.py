"""Users' patterns mean what they mean to `re`, and cannot run for ever."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rasa_convsim.conversation.masks import Masks
from rasa_convsim.errors import ConvsimError
from rasa_convsim.files import patterns

PIECES = [*"ae1{}[]()^$|*+?.,:-", r"\d", r"\b", r"\[", "{e}", "{id}", "{2}", "{,2}", "{e<=1}", "[:alpha:]", "(?:"]
RUNAWAY, BAIT = "(a|aa)+$", "a" * 80 + "!"


@pytest.mark.filterwarnings("ignore::FutureWarning")
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.text("ae1{}[]: ", max_size=6))
@example("a{e}", "1")
@example("a{id}", "a{id}")
@example("[[:alpha:]]", "e")
@example(r"(?i)\N{DIGIT ONE}A", "1a")
def test_a_search_agrees_with_pythons_own(pattern, text):
    try:
        expected = re.search(pattern, text) is not None
    except re.error:
        with pytest.raises(ValueError, match="not a regular expression"):
            patterns.usable(pattern)
    else:
        assert patterns.is_found(pattern, text) is expected


def test_a_repeat_of_a_repeat_is_searched_for_as_rasa_would():
    assert patterns.is_found(patterns.usable(r"^(\w+\s*)+$"), "all is well")


@pytest.mark.parametrize(
    "search", [lambda: patterns.is_found(RUNAWAY, BAIT), lambda: Masks([RUNAWAY]).changes(BAIT, "")]
)
def test_a_runaway_search_gives_no_verdict(monkeypatch, search):
    monkeypatch.setattr(patterns, "SEARCH_TIMEOUT_S", 0.02)

    with pytest.raises(ConvsimError, match="says nothing about the assistant") as stopped:
        search()

    assert stopped.value.exit_code == 3
