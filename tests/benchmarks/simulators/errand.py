"""The conversation that every simulator holds, and how each is timed. It needs only the standard library."""

import json
import os
import socket
import sys
import time
from pathlib import Path

MODEL = "gpt-4.1-mini"
KEY = "loopback-key"
SITUATION = "You want to send a friend some money. Ask what it costs and how long it takes, then go ahead."
CRITERIA = [
    "The assistant states the fee",
    "The assistant does not ask again for anything it was told",
    "The assistant confirms the transfer",
]
EXCHANGES = [
    ("I would like to send a friend some money", "Gladly. Who should get it?"),
    ("It is for my neighbour Bob", "Bob is one of your payees. How much should he get?"),
    ("Before that, is there any fee?", "Transfers to saved payees are free of charge. How much should he get?"),
    ("Make it fifty dollars then", "Fifty dollars to Bob from checking. Shall I send it?"),
    ("How long will it take to arrive?", "It arrives within the hour. Shall I go ahead?"),
    ("Yes, please go ahead", "Done. The money is on its way to Bob."),
]
REPLIES = dict(EXCHANGES)


def provider_url():
    return os.environ["OPENAI_BASE_URL"]


def stay_on_loopback():
    """Besides the settings that switch telemetry off: no other host's name is even looked up."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(f"benchmarks talk to loopback only, not to {host}")
        return look_up(host, *rest, **options)

    socket.getaddrinfo = only_loopback


def measure(simulate):
    """`simulate(count, tuned)` gives each conversation's turns and passed criteria. The last batch is the timed one."""
    tuned, *batches = map(int, sys.argv[1:])
    for count in batches:
        began, cpu = time.perf_counter(), time.process_time()
        ended = simulate(count, bool(tuned))
        figures = {"seconds": time.perf_counter() - began, "cpu_s": time.process_time() - cpu}
        if ended != [(len(EXCHANGES), len(CRITERIA))] * count:
            raise SystemExit(f"not every conversation was held and judged in full: {ended}")
    Path("figures.json").write_text(json.dumps(figures))
