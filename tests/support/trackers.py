"""The sample bank's events, so that those of a real server can be compared with ours."""

from functools import cache
from itertools import dropwhile

import yaml

from tests.support.suites import BANK


def comparable(events):
    """Without what differs between any two conversations: times, ids, and which variation of a response was drawn."""
    # The server's store drops the slot that Rasa sets just before a session starts.
    return [_steady(event) for event in dropwhile(lambda event: event.get("name") != "action_session_start", events)]


def _steady(event):
    event = {key: value for key, value in event.items() if key not in ("timestamp", "message_id")}
    if "parse_data" in event:
        event["parse_data"] = {**event["parse_data"], "message_id": None}
    if event["event"] == "bot" and event["metadata"].get("utter_action") in _varied():
        event["text"] = None
    return event


@cache
def _varied():
    responses = yaml.safe_load((BANK / "domain.yml").read_text(encoding="utf-8"))["responses"]
    return {name for name, variations in responses.items() if len(variations) > 1}
