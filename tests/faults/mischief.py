"""Goes among a copy of the bank's actions, and makes `action_contact` do the deed that the metadata names."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import time

from rasa_sdk.events import SlotSet

from .general import Contact


async def _run(self, dispatcher, tracker, domain):
    deed = tracker.latest_message["metadata"].get("deed")
    if deed == "hangs":
        await asyncio.Event().wait()
    if deed == "blocks":
        time.sleep(3600)
    if deed == "backtracks":
        re.match(r"(a+)+$", "a" * 64 + "!")
    if deed == "exits":
        sys.exit(0)
    if deed == "floods":
        for _ in range(2000):
            print("{" * 1000)
            os.write(1, b"}" * 1000)
    if deed == "dies":
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        os.kill(os.getpid(), signal.SIGKILL)
    # Other conversations get their turn in the middle of this one's.
    await asyncio.sleep(0.02)
    if deed == "crashes":
        raise KeyError("planted")
    dispatcher.utter_message(text=f"{deed} for {tracker.get_slot('recipient')}")
    return [SlotSet("account", "savings")] if deed == "sets" else []


Contact.run = _run
