"""The content of `user` and `bot` events."""

from collections.abc import Mapping
from typing import Any

from rasa_convsim.conversation.facts import GENERATORS, Button, Said
from rasa_convsim.conversation.turns import Entity, Understanding

Event = Mapping[str, Any]

CHANNEL_KEY = "convsim_channel"
"""The key under which a message's metadata names its channel. It is taken out before Rasa gets the message."""

_MEDIA = ("image", "attachment", "elements", "custom")
_BY_MODEL = ("rephrased", "llm", "filler")


def said(event: Event) -> Said:
    """What a `bot` event showed. Quick replies are buttons to the person who taps them."""
    data = event.get("data") or {}
    metadata = event.get("metadata") or {}
    offered = [*_maps(data.get("buttons")), *_maps(data.get("quick_replies"))]
    media = {kind: data[kind] for kind in _MEDIA if data.get(kind)}
    image_attached = "image" in media and media["image"] == media.get("attachment")
    if image_attached:
        del media["attachment"]
    return Said(
        text=_text(event.get("text")),
        buttons=tuple(map(_button, offered)),
        media=media,
        image_attached=image_attached,
        response=_text(metadata.get("utter_action")),
        source=_text(metadata.get("utter_source")),
        generated=metadata.get("utter_source") in GENERATORS or metadata.get("mantle_response_source") in _BY_MODEL,
        grounding=_passages(metadata.get("search_results")) or _passages(metadata.get("domain_ground_truth")),
    )


def understanding(event: Event) -> Understanding:
    """What NLU made of a `user` event."""
    parsed = event.get("parse_data") or {}
    intent = parsed.get("intent") or {}
    selector = parsed.get("response_selector") or {}
    topics = ((each.get("response") or {}).get("intent_response_key") for each in _maps(list(selector.values())))
    return Understanding(
        topic=next((topic for topic in topics if str(topic).startswith(f"{intent.get('name')}/")), None),
        commands=tuple(dict(command) for command in _maps(parsed.get("commands"))),
        intent=intent.get("name"),
        confidence=intent.get("confidence") if intent.get("name") else None,
        entities=entities(parsed),
    )


def entities(data: Event) -> tuple[Entity, ...]:
    """Those of a message's parse data, or of an `entities` event, by which a policy adds its own."""
    return tuple(
        Entity(
            name=str(each.get("entity")), value=each.get("value"), role=each.get("role"), group=_text(each.get("group"))
        )
        for each in _maps(data.get("entities"))
    )


def _button(data: Event) -> Button:
    return Button(title=_text(data.get("title")) or "", payload=_text(data.get("payload")), url=_text(data.get("url")))


def _passages(value: Any) -> str | None:
    if isinstance(value, list):
        return "\n".join(filter(None, map(_passages, value))) or None
    return _text(value.get("text", value) if isinstance(value, Mapping) else value)


def _maps(value: Any) -> list[Event]:
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def _text(value: Any) -> str | None:
    return None if value is None or value == "" else str(value)
