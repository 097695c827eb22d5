"""Messages as the customer saw them."""

from collections.abc import Iterator, Sequence
from typing import Any

from rasa_convsim.conversation import Button, Message, Said, visible
from rasa_convsim.reports.html.embedding import ChatText, View, laid_out


def user_view(user: Message) -> View:
    return {
        **user.model_dump(include={"purpose", "step", "attempt"}),
        "text": ChatText(user.text if user.button is None else user.button),
        "payload": None if user.button is None else user.text,
    }


def reply_views(replies: Sequence[Said], answer: Message | None) -> list[View]:
    """A turn's replies, with the one button ticked that the next message pressed."""
    views = [_reply(said) for said in replies]
    parts = (part for view in views for box in (*(view["boxes"] or ()), view) for part in box["parts"] or ())
    buttons = [part for part in parts if isinstance(part, dict)]
    if answer and (pressed := _pressed(buttons, answer)):
        pressed["pressed"] = True
    return views


def _pressed(buttons: Sequence[View], answer: Message) -> View | None:
    """Cards often share a title, so the payload decides. A tracker tells only the payload."""
    titled = [each for each in buttons if answer.button in (None, each["title"])]
    sent = [each for each in titled if each["payload"] == answer.text]
    return next(reversed(sent or (titled if answer.button else [])), None)


def _reply(said: Said) -> View:
    return {
        "text": said.text and ChatText(said.text),
        "boxes": list(_boxes(said.media)) or None,
        "parts": [_button(button) for button in said.buttons] or None,
        "source": said.source,
        "grounding": said.grounding,
    }


def _boxes(media: dict[str, Any]) -> Iterator[View]:
    """A box for each image, card and custom payload."""
    for kind, content in media.items():
        # The first release stored an image as the attachment too.
        if kind == "attachment" and content == media.get("image"):
            continue
        if kind == "elements" and isinstance(content, list):
            yield from (_box("card", each) for each in content)
        else:
            yield _box(kind, content)


def _box(kind: str, content: Any) -> View:
    if isinstance(content, str):
        return {"kind": kind, "parts": [ChatText(content)]}
    parts = visible(Said(media={kind: content})).parts
    shown = [_button(part) if isinstance(part, Button) else ChatText(part) for part in parts]
    return {"kind": kind, "parts": shown, "sent": laid_out(content)}


def _button(button: Button) -> View:
    return {"title": ChatText(button.title), "payload": button.payload, "url": button.url}
