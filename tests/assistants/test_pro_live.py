"""A real Rasa Pro project. This needs a licence, and is skipped without one."""

import os
from pathlib import Path

import pytest

from tests.assistants.child import Child

LICENSED = os.environ.get("RASA_LICENSE") or os.environ.get("RASA_PRO_LICENSE")
PROJECT, PYTHON = os.environ.get("CONVSIM_PRO_PROJECT"), os.environ.get("CONVSIM_PRO_PYTHON")


@pytest.mark.skipif(not LICENSED, reason="no Rasa Pro licence is set")
@pytest.mark.skipif(not (PROJECT and PYTHON), reason="set CONVSIM_PRO_PROJECT and CONVSIM_PRO_PYTHON")
def test_a_pro_assistant_holds_a_conversation():
    assistant = Child()
    try:
        identity = assistant.connect(Path(PROJECT), python=Path(PYTHON).absolute(), turn_timeout=120)
        opened = assistant.open("live")
        replies = [assistant.send("live", text) for text in ("Hello", "What can you do?")]
    finally:
        assistant.disconnect()

    assert identity.engine in ("calm", "mantle")
    assert {(reply.crashes, reply.outage) for reply in (opened, *replies)} == {((), None)}
    said = [[event["text"] for event in reply.events if event["event"] == "user"] for reply in replies]
    assert said == [["Hello"], ["What can you do?"]]
    assert all(any(event["event"] == "bot" for event in reply.events) for reply in replies)
