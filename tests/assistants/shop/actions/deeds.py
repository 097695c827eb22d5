"""What an action can be told to do, by name, in a message's metadata."""

import asyncio
import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from rasa_sdk import ActionExecutionRejection
from rasa_sdk.events import FollowupAction, ReminderScheduled, SlotSet

# Usable only on the thread that imported this module.
DATABASE = sqlite3.connect(":memory:")
SPINNERS = []


async def nothing(tracker):
    return []


async def look_around(tracker):
    seen = {
        "events": [event.get("name") or event["event"] for event in tracker.events],
        "channel": tracker.get_latest_input_channel(),
        "config": Path("config.yml").exists(),
        "components": len(getattr(sys.modules.get("components"), "CREATED", ())),
        "spinning": any(thread.is_alive() for thread in SPINNERS),
    }
    return [SlotSet("note", seen)]


async def query(tracker):
    return [SlotSet("note", DATABASE.execute("select 7").fetchone()[0])]


async def run_a_program(tracker):
    program = await asyncio.create_subprocess_exec(sys.executable, "-S", "-c", "raise SystemExit(4)")
    return [SlotSet("note", await program.wait())]


async def price(tracker):
    return [SlotSet("note", Decimal("9.5"))]


async def remind(tracker):
    return [ReminderScheduled("greet", datetime.now(), kill_on_user_message=False)]


async def chatter(tracker):
    logging.getLogger(__name__).warning("stock is low")


async def silence_logging(tracker):
    logging.disable(logging.CRITICAL)
    return [{"event": "teleport"}]


async def fail(tracker):
    await asyncio.sleep(0.01)
    return {}[tracker.sender_id]


async def leave(tracker):
    sys.exit(3)


async def leave_in_a_task(tracker):
    await asyncio.gather(leave(tracker))


async def cancel_itself(tracker):
    raise asyncio.CancelledError


async def reject(tracker):
    raise ActionExecutionRejection("action_do")


async def unknown_event(tracker):
    return [{"event": "teleport"}]


async def bare_event(tracker):
    return SlotSet("note", 1)


async def no_json(tracker):
    return [SlotSet("note", date(2024, 1, 2))]


async def unknown_slot(tracker):
    return [SlotSet("noet", None)]


async def unknown_followup(tracker):
    return [FollowupAction("action_nowhere")]


async def repeat(tracker):
    return [FollowupAction("action_do")]


async def wait_for_ever(tracker):
    Path(f"{tracker.sender_id}.started").touch()
    await asyncio.Event().wait()


async def block(tracker):
    Path(f"{tracker.sender_id}.started").touch()
    time.sleep(3600)


async def block_in_a_task(tracker):
    await asyncio.gather(block(tracker))


async def block_in_a_thread(tracker):
    await asyncio.get_running_loop().run_in_executor(None, time.sleep, 3600)


async def block_afterwards(tracker):
    asyncio.get_running_loop().call_soon(time.sleep, 3600)


async def spin(tracker):
    SPINNERS.append(threading.current_thread())
    while True:
        pass


async def shout(tracker):
    print('convsim:[0, {"events": []}]', end="")
    os.write(1, b"\xff\nconvsim:[1, {}]\n")
    return [SlotSet("note", sys.stdin.read())]


async def describe_process(tracker):
    return [SlotSet("note", {"pid": os.getpid(), "backend": os.environ.get("SHOP_BACKEND")})]


async def vanish(tracker):
    os._exit(0)


async def die(tracker):
    helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
    print(f"left {helper.pid} behind")
    os._exit(7)


async def dawdle(tracker):
    time.sleep(0.3)
