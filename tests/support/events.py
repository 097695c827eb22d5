"""Tracker events in a short notation.

`U` user, `A:x` action, `x=JSON` slot, `rs=x` requested slot, `loop:x`, `rej:x`, `B` or `B:response` bot, `L` listen.
Any other word is an event of that name, such as `rewind`. A map stands for itself.
"""

import json

from rasa_convsim.conversation import Message, Translator

START = "A:action_session_start session_started L"
_NAMED = {"A": "action", "loop": "active_loop", "rej": "action_execution_rejected"}


def events(*parts):
    return [event for part in parts for event in (map(_event, part.split()) if isinstance(part, str) else [part])]


def user(intent, *entities):
    found = [{"entity": name, "value": value} for name, value in entities]
    return {"event": "user", "text": "hello", "parse_data": {"intent": {"name": intent}, "entities": found}}


def bot(text=None, response=None, buttons=()):
    shown = [{"title": title, "payload": f"/{title.lower()}"} for title in buttons]
    return {"event": "bot", "text": text, "metadata": {"utter_action": response}, "data": {"buttons": shown}}


def conversation(*parts, start=START):
    """The translated conversation, with a new turn at each `U`."""
    turns = [[]]
    for event in events(start, *parts):
        if event["event"] == "user":
            turns.append([])
        turns[-1].append(event)
    translator = Translator()
    for number, turn in enumerate(turns):
        translator.add_turn(Message(text="hello") if number else None, turn)
    return translator.conversation


def _event(word):
    if "=" in word:
        name, value = word.split("=", 1)
        if name == "rs":
            return {"event": "slot", "name": "requested_slot", "value": None if value == "null" else value}
        return {"event": "slot", "name": name, "value": json.loads(value)}
    kind, _, name = ("A:action_listen" if word == "L" else word).partition(":")
    if kind in _NAMED:
        return {"event": _NAMED[kind], "name": None if name == "null" else name}
    if kind == "B":
        return bot("Hello", name or None)
    return {"event": "user", "text": "hello"} if kind == "U" else {"event": kind}
