"""Scripted turns on the sample bank, beside `rasa run` and its action server over REST.

Run from the repository: python -m tests.benchmarks.scripted_turns [CONVERSATIONS]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from uuid import uuid4

import httpx

from tests.assistants.servers import TOKEN, rasa_servers, wait_until_up
from tests.benchmarks.workloads import load, scratch_suite, script, timed
from tests.support.suites import BANK, runs_of
from tests.support.trackers import comparable

_WHOLE = {"include_events": "ALL", "token": TOKEN}
STEPS = script(10)
AT_ONCE = 4
ROUNDS = 3
OURS_MORE = 8
"""How many more conversations our side holds, so that both are timed for about as long."""


def talk(client):
    """The events of one conversation over REST, whose tracker is read after each turn."""
    sender = uuid4().hex
    for step in STEPS:
        message = {"sender": sender, "message": step["user"], "metadata": {"is_simulation": True}}
        client.post("/webhooks/rest/webhook", json=message).raise_for_status()
        tracker = client.get(f"/conversations/{sender}/tracker", params=_WHOLE).json()
    return tracker["events"]


def over_rest(client, conversations):
    began = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        trackers = list(pool.map(talk, [client] * conversations))
    return conversations * len(STEPS) / (time.perf_counter() - began), trackers


def ours(conversations):
    suite = timed(runs=conversations, parallel=AT_ONCE)
    return suite.turns / suite.seconds, [run.events for run in runs_of(suite.result)]


def require_identical(trackers):
    first, *others = map(comparable, trackers)
    for other in others:
        for expected, found in zip(first, other, strict=True):
            if expected != found:
                raise SystemExit(f"the events differ:\n{expected}\n{found}")
    print(f"The {len(first)} events are identical in all {len(trackers)} conversations.")


def main(conversations=8):
    with scratch_suite() as suite:
        suite.scenario(steps=STEPS)
        ours(AT_ONCE)
        with (
            rasa_servers(BANK, suite.root) as (api, actions),
            httpx.Client(base_url=api, trust_env=False, timeout=600) as client,
        ):
            wait_until_up(api, actions)
            talk(client)
            ratios, trackers = [], []
            for _ in range(ROUNDS):
                (slow, theirs), (quick, own) = over_rest(client, conversations), ours(conversations * OURS_MORE)
                print(f"REST {slow:.1f} turns/s, rasa-convsim {quick:.1f} turns/s: {quick / slow:.1f} times")
                ratios.append(quick / slow)
                trackers += [*theirs, *own]
    require_identical(trackers)
    print(f"Median {median(ratios):.1f} times. {load()}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
