"""Times turns from a thread of its own, so that it works whichever of the others is stuck."""

from __future__ import annotations

import threading
import time
from typing import TYPE_CHECKING

from .loops import LoopThread
from .sources import Sources
from .tracebacks import running_stack, waiting_stack
from .turns import Call, Turn

if TYPE_CHECKING:
    from .actions import ActionRunner

_TICK = 0.025
# A longer gap between ticks means that the whole process stood still, which is no turn's doing.
_LONGEST_TICK = 0.25
# How long a hung action gets to notice that it was cancelled.
_GRACE = 0.25


class Stall:
    """For how long one and the same unwatched code has held a loop."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._holder: object = None

    def note(self, holder: object, elapsed: float) -> None:
        # Nobody looks while no turn is in flight, so only the new holder shows that the last one let go.
        before = self.seconds if holder is self._holder else 0.0
        self._holder, self.seconds = holder, before + elapsed if _is_unwatched(holder) else 0.0


class Watchdog:
    """Charges each turn for its own time only, and not for waiting behind another conversation.

    Time in actions and time elsewhere have a clock each, so a slow server cannot make a quick action look hung.
    """

    def __init__(self, agent: LoopThread, actions: ActionRunner, sources: Sources) -> None:
        self._agent = agent
        self._actions = actions
        self._sources = sources
        self._turns: set[Turn] = set()
        self._changed = threading.Condition()
        self._agent_stall = Stall()
        self._action_stall = Stall()
        threading.Thread(target=self._run, name="convsim-watchdog", daemon=True).start()

    def watch(self, turn: Turn) -> None:
        """See that the turn ends."""
        with self._changed:
            self._turns.add(turn)
            self._changed.notify()
        turn.reply.add_done_callback(lambda _: self._release(turn))

    def turns(self) -> list[Turn]:
        """The turns in flight."""
        with self._changed:
            return list(self._turns)

    def _release(self, turn: Turn) -> None:
        with self._changed:
            self._turns.discard(turn)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._turns)
            started = time.monotonic()
            time.sleep(_TICK)
            try:
                self._tick(min(time.monotonic() - started, _LONGEST_TICK))
            except Exception as error:  # Unwatched turns could wait for ever.
                for turn in self.turns():
                    turn.abort(f"the turn could not be timed: {error!r}")

    def _tick(self, elapsed: float) -> None:
        turns = self.turns()
        agent_holder, action_holder = self._agent.holder(), self._actions.thread.holder()
        for turn in turns:
            call = turn.call
            if call is not None and action_holder in (None, turn):
                self._charge_action(call, elapsed, blocking=action_holder is turn)
            elif call is None and agent_holder in (None, turn):
                self._charge_elsewhere(turn, elapsed, blocking=agent_holder is turn)
        self._agent_stall.note(agent_holder, elapsed)
        self._action_stall.note(action_holder, elapsed)
        self._free_actions(turns, action_holder)
        self._give_up_on_agent(turns)

    def _charge_action(self, call: Call, elapsed: float, blocking: bool) -> None:
        turn = call.turn
        turn.seconds_in_actions += elapsed
        if turn.seconds_in_actions <= turn.conversation.timeout:
            return
        if call.task is None and not blocking:
            turn.abort(f"{call.action} was never started, because the thread that runs actions was busy")
            return
        if blocking:
            stack = running_stack(self._actions.thread.frame(), self._sources)
        else:
            stack = waiting_stack(call.task, self._sources)
        turn.hung = True
        turn.crash(call.action, "hung", f"still running after {turn.conversation.timeout:g} s{_place(stack)}", stack)
        turn.abort()

    def _charge_elsewhere(self, turn: Turn, elapsed: float, blocking: bool) -> None:
        turn.seconds_elsewhere += elapsed
        if turn.seconds_elsewhere > turn.conversation.timeout:
            place = self._agent_place() if blocking else ""
            turn.abort(f"{turn.waiting_for or 'Rasa'} gave no answer within {turn.conversation.timeout:g} s{place}")

    def _free_actions(self, turns: list[Turn], holder: object) -> None:
        hung = isinstance(holder, Turn) and holder.hung
        if any(self._action_stall.seconds > (_GRACE if hung else turn.conversation.timeout) for turn in turns):
            self._actions.replace_thread()
            self._action_stall = Stall()

    def _give_up_on_agent(self, turns: list[Turn]) -> None:
        # This thread is not replaced: a second one would enter the same components, which are not thread-safe.
        for turn in turns:
            if turn.call is None and self._agent_stall.seconds > turn.conversation.timeout:
                turn.abort(f"Rasa is still stuck on another conversation's message{self._agent_place()}")

    def _agent_place(self) -> str:
        return _place(running_stack(self._agent.frame(), self._sources))


def _is_unwatched(holder: object) -> bool:
    """Whether a loop is held by code whose time no turn in flight pays for."""
    return holder is not None and (not isinstance(holder, Turn) or holder.ended)


def _place(stack: str) -> str:
    files = [line.strip() for line in stack.splitlines() if line.startswith('  File "')]
    return ", at " + files[-1][len('File "') :].replace('", line ', ":").replace(", in ", " in ") if files else ""
