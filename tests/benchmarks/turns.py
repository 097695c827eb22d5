"""Turns a second in `explore` and in `init`'s suite, beside `rasa run` and its action server on the same conversations.

Run from the repository: python -m tests.benchmarks.turns [default|fast [WORK ...]]
"""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import patch
from uuid import uuid4

import httpx

import rasa_convsim
from rasa_convsim.api.explore import ExploreOptions, explore
from rasa_convsim.api.init import init
from rasa_convsim.assistants.driven import DrivenAssistant
from rasa_convsim.assistants.driver.calls import CALLS_KEY
from rasa_convsim.assistants.driver.messages import split_channel
from rasa_convsim.tuning import GC_THRESHOLD
from tests.assistants.servers import TOKEN, rasa_servers, wait_until_up
from tests.benchmarks.workloads import clocks, in_new_process, load, never_repeating, scratch_suite, since
from tests.support.trackers import comparable

AT_ONCE = 4
REST_TURNS = 100
"""About as many are held again over REST, in whole conversations from all through the work."""


def first_suite():
    init()
    rasa_convsim.run(rasa_convsim.Options())


def new_messages():
    with never_repeating():
        explore(ExploreOptions(runs=80))


WORK = {"explore": explore, "init": first_suite, "new": new_messages}


def ours(pipeline, work):
    """The seconds from the first conversation to the command's end, and each conversation's requests and events."""
    gc.set_threshold(GC_THRESHOLD)  # As the command does.
    began, conversations, take = [], {}, DrivenAssistant._turn

    async def recorded(assistant, request):
        began[:] = began or clocks()
        reply = await take(assistant, request)
        conversations.setdefault(request["conversation"], []).append((request, reply.events))
        return reply

    with scratch_suite(pipeline), patch.object(DrivenAssistant, "_turn", recorded):
        WORK[work]()
        return since(began), list(conversations.values())


def talk(client, conversation):
    """Hold it again over REST, reading the tracker after each turn. A figure counts only if the events are the same."""
    sender, whole = uuid4().hex, {"include_events": "ALL", "token": TOKEN}
    for request, _ in conversation[1:]:
        message = {"sender": sender, "message": request["text"], "metadata": split_channel(request["metadata"])[1]}
        client.post("/webhooks/rest/webhook", json=message).raise_for_status()
        tracker = client.get(f"/conversations/{sender}/tracker", params=whole).json()
    own = [{key: event[key] for key in event.keys() - {CALLS_KEY}} for _, events in conversation for event in events]
    for expected, found in zip(comparable(tracker["events"]), comparable(own), strict=True):
        if expected != found:
            raise SystemExit(f"the events differ:\n{expected}\n{found}")


def suits_rest(conversation):
    """A server takes no stubs or first slots, and forgets a session when the next starts."""
    (start, _), *turns = conversation
    restarts = any(event["event"] == "session_started" for _, events in turns for event in events)
    return turns and not (restarts or start["slots"] or start["stubs"] or start["failing"])


def messages(conversations):
    return [request["text"] for conversation in conversations for request, _ in conversation[1:]]


def main(pipeline="default", *works):
    with (
        scratch_suite(pipeline) as suite,
        rasa_servers(suite.project, suite.root) as (api, actions),
        httpx.Client(base_url=api, trust_env=False, timeout=600) as client,
        ThreadPoolExecutor(AT_ONCE) as pool,
    ):
        wait_until_up(api, actions)
        for work in works or WORK:
            spent, conversations = in_new_process(ours, pipeline, work)
            said, suitable = messages(conversations), list(filter(suits_rest, conversations))
            sample = suitable[:: max(len(messages(suitable)) // REST_TURNS, 1)]
            talk(client, sample[0])
            began = clocks()
            list(pool.map(partial(talk, client), sample))
            rest, again = since(began), len(messages(sample))
            print(f"{work}: {len(said)} turns, {len(set(said))} different messages; {again} over REST, same events")
            for clock, own, theirs in zip(("By the clock", "By CPU time"), spent, rest, strict=True):
                quick, slow = len(said) / own, again / theirs
                print(f"  {clock}: {quick:.1f} turns/s, REST {slow:.1f}: {quick / slow:.1f} times")
    print(f"{load()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
