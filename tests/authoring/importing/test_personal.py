"""Stand-ins for personal data."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.authoring.importing.personal import Pseudonymiser, passes_luhn


def replaced(data):
    stand_ins = Pseudonymiser()
    stand_ins.learn(data)
    return stand_ins.replaced(data)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "write to Jo.O'Neil+x@mail.co.uk, or 'jo.o'neil+x@MAIL.co.uk'.",
            "write to user1@example.com, or 'user1@example.com'.",
        ),
        ("jürgen@müller.de und a@b.org", "user1@example.com und user2@example.com"),
        ("call (415) 867-5309 or +14158675309.", "call (415) 555-0100 or +14155550100."),
        ("+49 171 2345678, also 0171/2345678", "+49 171 5550100, also 0171/5550100"),
        ("06 12 34 56 78", "06 15 55 01 00"),
        ("415.867.5309 415.867.5310", "415.555.0100 415.555.0101"),
        ("电话13812345678谢谢", "电话13815550100谢谢"),
        ('/inform{"phone":"4158675309"}', '/inform{"phone":"4155550100"}'),
        ("on 2026-03-15 415-867-5309", "on 2026-03-15 415-555-0100"),
        ("4242 4242 4242 4242 12/27 123, ends in 4242", "4242 4200 0000 7310 12/27 123, ends in 7310"),
    ],
)
def test_a_value_keeps_its_shape_and_has_one_stand_in(text, expected):
    assert replaced(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "send 1,250,000.50 or 1.250.000 or 12500.75 or 2500000",
        "on 2026-03-15 at 10:30, 15.03.2026, 3/15/2026 or 2026-03-15T10:30:00.000+01:00",
        "order AB1234567890 to 94103-1234, from 2019-2024",
        "550e8400-e29b-41d4-a716-446655440000 at 192.168.100.200",
        "/inform@0.9",
    ],
)
def test_amounts_dates_and_ids_stay(text):
    assert replaced(text) == text


def test_a_slot_named_for_a_phone_gives_a_short_number_away_in_every_place():
    data = ["it is 8675309", {"phone_number": 8675309, "sent_at": 1767225600}, {"value": 8675309.0}]

    assert replaced(data) == ["it is 5550100", {"phone_number": 5550100, "sent_at": 1767225600}, {"value": 5550100.0}]


def test_luhn_knows_published_test_cards():
    assert [passes_luhn(card) for card in ("4111111111111111", "378282246310005", "4111111111111112")] == [1, 1, 0]


@given(number=st.integers(3 * 10**15, 7 * 10**15), gap=st.sampled_from(["", " ", "-"]))
def test_a_card_is_replaced_by_one_that_is_as_valid(number, gap):
    card = str(number)

    message, slot = replaced([f"my card is {gap.join(re.findall('....', card))}.", card])

    assert message == f"my card is {gap.join(re.findall('....', slot))}."
    assert slot != card and (len(slot), slot[:6], passes_luhn(slot)) == (16, card[:6], passes_luhn(card))
