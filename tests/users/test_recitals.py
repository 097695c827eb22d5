"""Obeying an instruction in its own words is not reciting it."""

import pytest

from rasa_convsim.users.guard.text_rules import recital


@pytest.mark.parametrize(
    ("brief", "text", "recites"),
    [
        ("Ask what a transfer costs", "Can I ask what a transfer costs?", False),
        ("Ask about the opening hours.", "Hi, just wanted to ask about the opening hours", False),
        ("Give Bob fifty dollars today.", "I want to give Bob fifty dollars today", False),
        ("Ask what a transfer costs", "Ask what a transfer costs", True),
        ("Ask what a transfer costs", "Next step: ask what a transfer costs.", True),
        ("You want to pay Bob.", "Well it says you want to pay Bob", True),
        ("あなたは送金したいです。", "あなたは送金したいです", True),
    ],
)
def test_only_words_that_still_address_the_player_are_a_recital(brief, text, recites):
    assert (recital(text, brief, "") is not None) is recites
