"""Work outlives a client that stops waiting. The limits are shortened, and the work is held up by the test."""

import asyncio
from dataclasses import replace

import pytest

from rasa_convsim import UsageError
from rasa_convsim.integrations.mcp import calls, replies
from rasa_convsim.integrations.mcp.site import Site
from rasa_convsim.running import Started
from rasa_convsim.running.environments import TargetOptions


class Server:
    def __init__(self, root):
        self.calls = calls.Calls(Site(root, TargetOptions()))
        self.began, self.may_end, self.stopped = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def work(self, site, given, tell):
        tell(Started({"case": 40}))
        self.began.set()
        try:
            await self.may_end.wait()
        except asyncio.CancelledError:
            self.stopped.set()
            raise
        return replies.Validated(passed=True)

    async def call(self, tool, **arguments):
        return await self.calls.answer(tool, arguments, lambda *_: asyncio.sleep(0))

    async def time_out(self):
        call = asyncio.create_task(self.call("evaluate_agent"))
        await self.began.wait()
        await asyncio.sleep(0.05)
        call.cancel()
        await asyncio.wait([call])


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = Server(tmp_path.resolve())
    monkeypatch.setitem(calls.TOOLS, "evaluate_agent", replace(calls.TOOLS["evaluate_agent"], work=server.work))
    monkeypatch.setattr(calls, "_LONGEST_WAIT_S", 0.01)
    return server


def test_the_reply_of_a_call_that_timed_out_can_be_waited_for(server):
    async def agent():
        await server.time_out()
        with pytest.raises(UsageError, match=r"0 of 40 runs.*call wait_for_result"):
            await server.call("evaluate_agent")
        early = await server.call("wait_for_result")
        server.may_end.set()
        return early, await server.call("wait_for_result")

    early, late = asyncio.run(agent())

    assert (early.done, early.reply, late.done, late.reply["passed"]) == (False, None, True, True)


def test_work_that_nobody_asks_for_is_stopped(server, monkeypatch):
    monkeypatch.setattr(calls, "_UNCLAIMED_S", 0.01)

    async def agent():
        await server.time_out()
        await asyncio.wait_for(server.stopped.wait(), 30)
        await server.call("wait_for_result")

    with pytest.raises(UsageError, match="was stopped before it ended"):
        asyncio.run(agent())


def test_other_work_takes_its_place(server):
    async def agent():
        await server.time_out()
        other = asyncio.create_task(server.call("evaluate_agent", run_count=2))
        await asyncio.wait_for(server.stopped.wait(), 30)
        server.may_end.set()
        return await other

    assert asyncio.run(agent()).passed
