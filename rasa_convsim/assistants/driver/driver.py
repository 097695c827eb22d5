"""The driver's one door."""

from __future__ import annotations

import asyncio
import random
import threading
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from . import backend
from .heartbeat import Heartbeat
from .injection import Injection
from .messages import Json, Refusal, plain
from .process_state import inside_project
from .project import Project
from .tracebacks import one_line
from .turns import Call, Conversation, Turn, answered, promise

if TYPE_CHECKING:
    from .project import AnyAgent


class Driver:
    """Serves requests, each a dict with an `op`. A process has one driver at most.

    load      root, model, endpoints, compare_with, show_logs, shortcuts
              -> model_id, rasa_version, engine, uses_llm, code_hash, editable, warnings, domain_changes;
                 or error, usage, elsewhere
              With no model, but language_models, it only tries what needs no training. -> nothing; or error
    open      conversation, seed, slots, seeds, metadata, stubs, failing, timeout -> events, crashes, outage
    send      conversation, text, metadata -> events, crashes, outage, spared
    read      conversation, function, arguments, run, home, timeout -> events (one reading), crashes, outage
    close     conversation
    reimport  Closes all conversations, and imports the actions again. -> changed (empty), loaded; or error
    shutdown  Ends one `load`, however that went. Rasa Open Source's agent stays in memory for the next.
    """

    def __init__(self, in_host: bool = True) -> None:
        self._in_host = in_host
        self._heartbeat: Heartbeat | None = None
        self._lock = threading.RLock()
        self._project: Project | None = None
        self._connections = 0
        self._surroundings: ExitStack | None = None
        self._conversations: dict[str, Conversation] = {}

    def submit(self, request: Json) -> Future[Json]:
        """Begin a request, from any thread, without waiting for the agent."""
        operations = {
            "load": self._load,
            "open": self._open,
            "send": self._send,
            "read": self._read,
            "close": self._close,
            "reimport": self._reimport,
            "shutdown": self._shutdown,
        }
        with self._lock:
            return operations[request["op"]](plain(request))

    def _load(self, request: Json) -> Future[Json]:
        self._connections += 1
        root = Path(request["root"])
        project = self._project = self._project or Project(root)
        try:
            project.check(request)
        except Refusal as refusal:
            return answered(refusal.reply)
        if self._surroundings is None:
            self._surroundings = ExitStack()
            self._surroundings.enter_context(inside_project(root, request["show_logs"]))
        reply = promise()
        project.thread.start(partial(_load, project, request, self._connections > 1, reply))
        return reply

    def _open(self, request: Json) -> Future[Json]:
        name = request["conversation"]
        agent = self._project.agent if self._project and self._connections else None
        if agent is None:
            return _outage("no assistant is connected")
        if name in self._conversations:
            return _outage(f'a conversation "{name}" is open already')
        self._conversations[name] = Conversation(
            id=name,
            timeout=request["timeout"],
            variations=random.Random(request["seed"]),
            new_events=agent.begin(name),
            injection=Injection(request["slots"]),
            stubs=request["stubs"],
            failing=request["failing"],
        )
        return self._send(request)

    def _send(self, request: Json) -> Future[Json]:
        project, conversation = self._project, self._conversations.get(request["conversation"])
        if not (conversation and project and project.agent and project.watchdog):
            return _outage(f'no conversation "{request["conversation"]}" is open')
        if conversation.cut_short:
            return _outage("an earlier turn of this conversation was cut short")
        turn = Turn(conversation, opens=request["op"] == "open")
        self._watch(project, turn)
        project.thread.start(partial(_take, turn, project.agent, request), turn)
        return turn.reply

    def _read(self, request: Json) -> Future[Json]:
        """Run like an action, on the actions' thread and within a turn's time, but in no conversation's history."""
        project = self._project
        if not (project and project.actions and self._connections):
            return _outage("no assistant is connected")
        readings: list[Json] = []
        name, timeout = request["conversation"], request["timeout"]
        conversation = Conversation(name, timeout, random.Random(), readings.copy, Injection({}), stubs={}, failing={})
        turn = Turn(conversation, opens=True)
        turn.call = Call(turn, request["function"], "")
        self._watch(project, turn)
        project.actions.thread.start(partial(_read_backend, turn.call, request, project.root, readings), turn)
        return turn.reply

    def _watch(self, project: Project, turn: Turn) -> None:
        assert project.watchdog is not None
        timeout = turn.conversation.timeout
        # A warm host's next command may allow more time, or less.
        if self._heartbeat is None or self._heartbeat.turn_timeout != timeout:
            self._stop_heartbeat()
            self._heartbeat = Heartbeat(project.root, timeout, self._in_host)
        project.watchdog.watch(turn)

    def _stop_heartbeat(self) -> None:
        if self._heartbeat is not None:
            self._heartbeat.stop()
            self._heartbeat = None

    def _close(self, request: Json) -> Future[Json]:
        project, conversation = self._project, self._conversations.pop(request["conversation"], None)
        if conversation and project and project.agent and project.watchdog:
            for turn in project.watchdog.turns():
                if turn.conversation is conversation:
                    turn.abort("the conversation was closed in the middle of a turn")
            project.agent.forget(conversation.id)
            # The watchdog, or a task that an action started, may hold on to a turn, and through it to the history.
            conversation.new_events = list
        return answered({})

    def _reimport(self, request: Json) -> Future[Json]:
        for name in list(self._conversations):
            self._close({"conversation": name})
        return self._project.reimport() if self._project else answered({"error": "nothing is loaded"})

    def _shutdown(self, request: Json) -> Future[Json]:
        self._connections = max(self._connections - 1, 0)
        if not self._connections:
            self._stop_heartbeat()
            for name in list(self._conversations):
                self._close({"conversation": name})
            if self._surroundings is not None:
                self._surroundings.close()
                self._surroundings = None
            if self._project is not None:
                return self._project.release()
        return answered({})


async def _load(project: Project, request: Json, shared: bool, reply: Future[Json]) -> None:
    try:
        reply.set_result(await project.load(request, shared))
    except Refusal as refusal:
        reply.set_result(refusal.reply)
    except BaseException as error:
        reply.set_result(Refusal(f"The assistant could not be loaded: {one_line(error)}").reply)


async def _take(turn: Turn, agent: AnyAgent, request: Json) -> None:
    turn.task = asyncio.current_task()
    if turn.ended:
        return
    try:
        await (agent.open if request["op"] == "open" else agent.send)(turn, request)
    except BaseException as error:
        agent.escaped(turn, error)
    turn.finish()


async def _read_backend(call: Call, request: Json, root: Path, readings: list[Json]) -> None:
    call.task = asyncio.current_task()
    if not call.turn.ended:
        readings.append(await backend.read(request, root))
        call.turn.finish()


def _outage(why: str) -> Future[Json]:
    return answered({"events": [], "crashes": [], "outage": why})
