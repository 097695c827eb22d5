"""What a customer sees of a message: its text, buttons and links, whatever channel's format holds them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rasa_convsim.conversation.facts import Button, Said

_LINK = re.compile(r"https?://[^\s<>\"|]*[^\s<>\"|.,;:!?)\]]")
_TEXT_KEYS = {"text", "title", "subtitle", "description", "body", "message", "content", "caption", "header", "label"}
_LAYOUT_KEYS = {"type", "template_type", "contentType", "$schema", "style", "emoji", "wrap", "block_id", "action_id"}
_LAYOUT_KEYS |= {"spacing", "associatedInputs"}
_BUTTON_LISTS = {"buttons", "quick_replies", "quickReplies", "actions", "options", "choices", "suggestions", "keyboard"}
_TITLE_KEYS = ("title", "text", "label")
_PAYLOAD_KEYS = ("payload", "callback_data", "postback", "value")


@dataclass(frozen=True)
class _Datum:
    """A value under a key that is not known to hold text. A channel may well show it."""

    key: str
    value: str

    def __str__(self) -> str:
        return f"{self.key}: {self.value}"


_Part = str | _Datum | Button


@dataclass(frozen=True)
class VisibleMessage:
    """The texts and buttons of a message, in the order in which they are shown."""

    parts: tuple[_Part, ...]

    @property
    def text(self) -> str:
        """All text but the buttons' titles, a line for each part."""
        return "\n".join(str(part) for part in self.parts if not isinstance(part, Button))

    @property
    def texts(self) -> list[str]:
        """The same parts one by one, without the keys under which they stand."""
        return [part if isinstance(part, str) else part.value for part in self.parts if not isinstance(part, Button)]

    @property
    def buttons(self) -> list[Button]:
        return [part for part in self.parts if isinstance(part, Button)]

    @property
    def links(self) -> list[str]:
        """Web addresses in the text, of images, and behind buttons."""
        return list(dict.fromkeys([*_LINK.findall(self.text), *(each.url for each in self.buttons if each.url)]))

    def __str__(self) -> str:
        return " | ".join(map(_shown, self.parts)) or "(empty message)"


def visible(said: Said) -> VisibleMessage:
    """The message with its cards, attachments and custom payloads read out. Unknown data is kept as `key: value`."""
    text = [said.text.strip()] if said.text and said.text.strip() else []
    return VisibleMessage((*text, *_parts(said.media), *said.buttons))


def _parts(media: Mapping[str, Any]) -> Iterator[_Part]:
    # A stack, since a payload may be nested more deeply than Python recurses.
    waiting: list[tuple[str, Any]] = [("", media)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, list | tuple):
            waiting += [(key, item) for item in reversed(value)]
        elif isinstance(value, Mapping):
            button = _button(key, value)
            read = (*_TITLE_KEYS, *_PAYLOAD_KEYS, "url") if button else ()
            yield from [button] if button else []
            # WhatsApp and Google Chat wrap each button: {"reply": {"title": "Pay"}}.
            wraps = key == "buttons" and not button
            inner = ((str(name), item) for name, item in value.items() if name not in read)
            waiting += reversed([(key if wraps and isinstance(item, Mapping) else name, item) for name, item in inner])
        elif value is None or not str(value).strip() or key in _LAYOUT_KEYS:
            continue
        elif key in _BUTTON_LISTS:
            yield Button(title=str(value))
        else:
            yield str(value).strip() if key in _TEXT_KEYS else _Datum(key, str(value))


def _button(key: str, item: Mapping[str, Any]) -> Button | None:
    sends_command = any(item[name].startswith("/") for name in _PAYLOAD_KEYS if isinstance(item.get(name), str))
    if not (key in _BUTTON_LISTS or key.endswith("_keyboard") or item.get("type") == "button" or sends_command):
        return None
    titles = [item[name] for name in _TITLE_KEYS if item.get(name)]
    # Slack wraps a title: {"type": "plain_text", "text": "Pay"}.
    titles = [each.get("text") if isinstance(each, Mapping) else each for each in titles]
    # With two titles it is a card, all of whose text is shown.
    if len(titles) != 1 or not isinstance(titles[0], str | int | float):
        return None
    payload = next((str(item[name]) for name in _PAYLOAD_KEYS if item.get(name)), None)
    return Button(title=str(titles[0]), payload=payload, url=str(item["url"]) if item.get("url") else None)


def _shown(part: _Part) -> str:
    if not isinstance(part, Button):
        return str(part)
    return f"[{part.title}]({part.url})" if part.url else f"[{part.title}]"
