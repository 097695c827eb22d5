"""What a customer sees of cards and payloads."""

import pytest

from rasa_convsim.conversation import Message, Said, visible
from rasa_convsim.conversation.messages import said
from rasa_convsim.users.protocol import Observation, from_model

CARD = {
    "title": "Sea room",
    "subtitle": "90 a night",
    "buttons": [{"type": "postback", "title": "Book", "payload": "/b"}],
}
SLACK = [
    {"type": "section", "text": {"type": "mrkdwn", "text": "Sea room"}},
    {
        "type": "actions",
        "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Book"}, "value": "/b"}],
    },
]
TEAMS = {
    "type": "AdaptiveCard",
    "body": [{"type": "TextBlock", "text": "Sea room"}],
    "actions": [{"type": "Action.OpenUrl", "title": "Map", "url": "https://inn.example/map"}],
}


def test_a_customer_can_press_a_button_on_a_card():
    seen = Observation(None, (Said(media={"elements": [CARD]}),), None)

    assert from_model("[Book]", seen) == Message(text="/b", button="Book")
    assert from_model("Book", seen, v1=True) == Message(text="Book")


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        ({"elements": [CARD, {"title": "Attic"}]}, "Sea room | 90 a night | [Book] | Attic"),
        (
            {"attachment": {"type": "template", "payload": {"template_type": "generic", "elements": [CARD]}}},
            "Sea room | 90 a night | [Book]",
        ),
        ({"custom": {"blocks": SLACK}}, "Sea room | [Book]"),
        ({"custom": TEAMS}, "Sea room | [Map](https://inn.example/map)"),
        ({"custom": {"reply_markup": {"inline_keyboard": [[{"text": "Book", "callback_data": "/b"}]]}}}, "[Book]"),
        ({"custom": {"options": [CARD]}}, "[Sea room] | 90 a night | [Book]"),
        ({"custom": {"balance": 0, "overdrawn": False, "note": None}}, "balance: 0 | overdrawn: False"),
        ({"quick_replies": [{"title": "Yes", "payload": "/affirm"}]}, "[Yes]"),
        ({}, "(empty message)"),
    ],
)
def test_any_format_is_read_as_text_and_buttons(data, shown):
    assert str(visible(said({"event": "bot", "data": data}))) == shown


def test_text_buttons_and_links_are_told_apart():
    data = {
        "elements": [CARD],
        "image": "https://inn.example/a.png",
        "buttons": [{"title": "Map", "url": "https://inn.example/map"}],
    }

    seen = visible(said({"event": "bot", "text": "See https://inn.example/rooms.", "data": data}))

    assert "90 a night" in seen.text.splitlines()
    assert [(each.title, each.payload) for each in seen.buttons] == [("Book", "/b"), ("Map", None)]
    assert seen.links == ["https://inn.example/rooms", "https://inn.example/a.png", "https://inn.example/map"]


def test_a_deep_payload_is_read_to_its_end():
    payload = {"text": "bottom"}
    for _ in range(5000):
        payload = {"inner": payload}

    assert visible(Said(media={"custom": payload})).text == "bottom"
