"""Tracker events in, turns of facts out."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from rasa_convsim.conversation import calm, mantle, messages, shapes
from rasa_convsim.conversation.actions import MADE_TO_FAIL, REJECTED, call_of, failed, with_crashes
from rasa_convsim.conversation.calls import CALLS_KEY, with_calls
from rasa_convsim.conversation.facts import (
    ActionRan,
    Crash,
    Fact,
    FlowChanged,
    InnerAction,
    Said,
    SessionChanged,
    SlotSet,
    ToolHeld,
)
from rasa_convsim.conversation.failures import failures_in
from rasa_convsim.conversation.forms import Forms, Step
from rasa_convsim.conversation.messages import Event
from rasa_convsim.conversation.slots import Slots, Writer
from rasa_convsim.conversation.turns import Conversation, Message, Question, Turn, Understanding
from rasa_convsim.project.builtin import BOOKKEEPING_SLOTS


@dataclass(frozen=True)
class _Checkpoint:
    """The state just before a user message or an action, to which a rewind or an undo returns."""

    turn: int
    facts: tuple[Fact, ...]
    forms: Forms
    stack: calm.Stack
    slots: dict[str, Any]


class Translator:
    """Translates a conversation turn by turn, looking at each event once."""

    def __init__(self, failing: Mapping[str, int | None] | None = None, may_fail: Collection[str] = ()) -> None:
        """`failing` says how many of an action's first calls are made to fail, None for all; no event tells of that.

        An error that the tracker shows for an action or tool in `may_fail` is expected, and so no crash.
        """
        self._may_fail = frozenset(may_fail)
        self._failing = dict(failing or {})
        self._turns: list[Turn] = []
        self._facts: list[Fact] = []
        self._understood: Understanding | None = None
        self._forms = Forms()
        self._slots = Slots()
        self._writer: Writer = "setup"
        self._checkpoints: list[_Checkpoint] = []
        self._before_actions: list[_Checkpoint] = []
        self._slots_at_action: dict[str, Any] = {}
        self._stack = calm.Stack()
        self._has_stack = False

    @property
    def conversation(self) -> Conversation:
        """All turns so far."""
        return Conversation(tuple(self._turns))

    def add_turn(
        self,
        user: Message | None,
        events: Iterable[Event],
        crashes: tuple[Crash, ...] = (),
        latency_ms: float | None = None,
    ) -> Turn:
        """Translate what followed one message; the first call, with no message, is the start-up."""
        self._facts, self._understood = [], None
        events = mantle.without_echoes(events)
        meant = self._may_fail | {name for name, left in self._failing.items() if left != 0}
        crashes, outage = failures_in(events, crashes, meant)
        unknown = []
        for event in with_calls(events):
            if handle := _HANDLERS.get(kind := event.get("event", "")):
                handle(self, event)
            elif kind not in shapes.PASSED_OVER:
                unknown.append(kind)
        self._slots.on_message()
        turn = Turn(
            number=len(self._turns),
            user=user,
            understood=self._understood,
            facts=tuple(with_crashes(self._facts, crashes)),
            crashes=crashes,
            question=self._question(),
            slots={name: value for name, value in self._slots.values.items() if value is not None},
            emptied=tuple(name for name, value in self._slots.values.items() if value is None),
            latency_ms=latency_ms,
            all_calls_seen=any(CALLS_KEY in event for event in events),
            outage=shapes.misshapen(events) or outage,
            unknown_events=tuple(dict.fromkeys(unknown)),
        )
        self._turns.append(turn)
        return turn

    def _question(self) -> Question | None:
        if self._forms.active and self._forms.requested:
            return Question(slot=self._forms.requested, flow=self._forms.active)
        if self._stack.collecting:
            spoke = any(isinstance(fact, Said) for fact in self._facts)
            return Question(slot=slot, flow=self._stack.running) if spoke and (slot := self._stack.asked) else None
        last = next((fact.response or "" for fact in reversed(self._facts) if isinstance(fact, Said)), "")
        if last.startswith("utter_ask_") and last != "utter_ask_rephrase":
            return Question(slot=last.removeprefix("utter_ask_"), flow=self._stack.running)
        last = next((fact.name for fact in reversed(self._facts) if isinstance(fact, ActionRan)), "")
        if last.startswith("action_ask_") and self._stack.running:
            return Question(slot=last.removeprefix("action_ask_"), flow=self._stack.running)
        return None

    def _task(self) -> str | None:
        """The flow that is running, or else the one that has just been completed."""
        done = (fact.flow for fact in self._facts[::-1] if isinstance(fact, FlowChanged) and fact.change == "completed")
        return self._forms.active or self._stack.running or next(done, None)

    def _checkpoint(self, slots: dict[str, Any]) -> _Checkpoint:
        return _Checkpoint(len(self._turns), tuple(self._facts), self._forms, self._stack, slots)

    def _follow(self, step: Step) -> None:
        self._forms, changes = step
        self._facts += changes

    def _user(self, event: Event) -> None:
        # A rewind also takes back the listening before the message, and any slot that was injected since.
        self._checkpoints.append(self._checkpoint(self._slots_at_action))
        self._understood = self._understood or messages.understanding(event)
        self._slots.on_message()
        self._writer = "extraction"

    def _entities(self, event: Event) -> None:
        if known := self._understood:
            added = (each for each in messages.entities(event) if each not in known.entities)
            self._understood = known.model_copy(update={"entities": (*known.entities, *added)})

    def _bot(self, event: Event) -> None:
        self._facts.append(messages.said(event))

    def _action(self, event: Event) -> None:
        name = event.get("name") or ""
        self._slots.on_action()
        self._slots_at_action = dict(self._slots.values)
        self._before_actions.append(self._checkpoint(self._slots_at_action))
        if self._writer == "extraction" and name == self._forms.active and self._forms.unbroken:
            # Rasa folds a form's plain answers into the message before them, so one rewind takes them all back.
            del self._checkpoints[-1:]
        self._follow(self._forms.on_action(name))
        if name == "action_listen":
            self._writer = "setup"
            return
        self._writer = "form" if self._forms.running or (self._has_stack and calm.validates(name)) else "action"
        if self._forms.running:
            self._facts.append(ActionRan(name=name))
        elif name:
            # Only the driver knows of the slots that still hold their initial value.
            slots = {**event.get("slots", {}), **self._slots.values}
            self._add_run(ActionRan(name=name, call=call_of(name, slots, event["returned"], self._task())))

    def _inner_action(self, event: Event) -> None:
        self._add_run(self._as_inner(event))

    def _as_inner(self, event: Event) -> InnerAction:
        name, slots = str(event.get("name")), event.get("slots", self._slots.values)
        call = call_of(name, slots, event.get("returned", ()), self._task())
        return InnerAction(name=name, call=call and call.model_copy(update={"steering": True}))

    def _add_run(self, run: ActionRan | InnerAction) -> None:
        self._facts.append(failed(run, MADE_TO_FAIL) if self._fails(run.name) else run)

    def _fails(self, action: str) -> bool:
        if left := self._failing.get(action, 0):
            self._failing[action] = left - 1
        return left != 0

    def _flow(self, event: Event) -> None:
        told = calm.flow_changed(event) if event["event"] in calm.FLOW_EVENTS else mantle.skill_changed(event)
        self._stack, facts = self._stack.with_context(event).after(told)
        self._has_stack = True
        self._facts += facts

    def _tool(self, event: Event) -> None:
        call, why = calm.tool_called(event, self._stack.running), mantle.why_held(event)
        self._facts.append(ToolHeld(name=call.name, arguments=call.arguments, reason=why) if why else call)

    def _memory(self, event: Event) -> None:
        name = str(event.get("key"))
        self._slots.settle(name)
        self._write(name, event.get("value"), "setup" if not self._turns and mantle.is_seed(event) else "action")

    def _turn_ended(self, _: Event) -> None:
        # Mantle never listens, so this is the only sign that the start-up is over and slots may be injected.
        if not self._turns:
            self._writer = "setup"

    def _rejection(self, event: Event) -> None:
        name = event.get("name") or ""
        if name and name != self._forms.active:
            self._facts.append(failed(self._as_inner(event), REJECTED))
        self._follow(self._forms.on_rejection(name))

    def _loop(self, event: Event) -> None:
        name = event.get("name")
        # Rasa's two-stage fallback is a loop too, but no task of the user's.
        if name != "action_two_stage_fallback":
            if name is None:
                self._forget_interruption()
            self._follow(self._forms.on_loop(name))
        # Only the form's own run validates; an action that merely activates a form is not its validator.
        for index, fact in enumerate(self._facts):
            if isinstance(fact, ActionRan) and fact.name == name:
                self._facts[index] = ActionRan(name=fact.name)
                self._writer = "form"

    def _forget_interruption(self) -> None:
        """Actions that lead up to a form's cancellation in the same turn are part of it, not a digression."""
        changes = [fact for fact in self._facts if isinstance(fact, FlowChanged)]
        if changes and changes[-1] == FlowChanged(flow=self._forms.active or "", change="interrupted"):
            self._facts = [fact for fact in self._facts if fact is not changes[-1]]

    def _slot(self, event: Event) -> None:
        name, value = str(event.get("name")), event.get("value")
        if name == "requested_slot" and self._writer != "carry_over":
            self._follow(self._forms.on_request(value))
        # Flows write slots with no action in between, and only a validator takes a write back.
        reset = (event.get("metadata") or {}).get("reset")
        if reset or (self._has_stack and self._writer in ("extraction", "action")):
            self._slots.settle(name)
        self._write(name, value, "action" if reset else self._writer)

    def _write(self, name: str, value: Any, writer: Writer) -> None:
        if name not in BOOKKEEPING_SLOTS:
            withdrawn, fact = self._slots.write(name, value, writer)
            if withdrawn:
                self._facts = [each for each in self._facts if each is not withdrawn]
            self._facts += [fact] if fact else []

    def _session_started(self, _: Event) -> None:
        if self._turns:
            self._facts.append(SessionChanged(change="started"))
        self._reset()
        self._writer = "carry_over"

    def _restart(self, _: Event) -> None:
        self._facts.append(SessionChanged(change="restarted"))
        self._reset()

    def _reset(self) -> None:
        self._follow(self._forms.on_reset())
        self._slots.replace_all({})
        self._checkpoints, self._before_actions, self._stack = [], [], calm.Stack()

    def _reset_slots(self, _: Event) -> None:
        self._facts.append(SessionChanged(change="slots_reset"))
        self._forms = replace(self._forms, requested=None)
        self._slots.replace_all({})

    def _rewind(self, _: Event) -> None:
        if self._checkpoints:
            point = self._checkpoints.pop()
            self._before_actions = [each for each in self._before_actions if each.turn < point.turn]
            self._return_to(point)
        else:
            # With no message left to take back, Rasa drops all that the session began with.
            self._slots.replace_all({})
        self._facts.append(SessionChanged(change="rewound"))

    def _undo(self, _: Event) -> None:
        if self._before_actions:
            self._return_to(self._before_actions.pop())
        self._facts.append(SessionChanged(change="rewound"))

    def _return_to(self, point: _Checkpoint) -> None:
        self._forms, self._stack = point.forms, point.stack
        self._slots.replace_all(point.slots)
        for turn in self._turns[point.turn :]:
            facts = _undone(turn.facts, point.facts)
            self._turns[turn.number] = turn.model_copy(update={"facts": tuple(facts)})
        self._facts = _undone(self._facts, point.facts)

    def _halt(self, event: Event) -> None:
        change = {"pause": "paused", "resume": "resumed", "session_ended": "ended"}[event["event"]]
        self._facts.append(SessionChanged(change=change))


def _undone(facts: Iterable[Fact], earlier: tuple[Fact, ...]) -> list[Fact]:
    # The user saw the replies and the actions had their effects, so only state is undone.
    kept = set(map(id, earlier))
    return [
        fact.model_copy(update={"undone": True})
        if id(fact) not in kept and isinstance(fact, SlotSet | FlowChanged)
        else fact
        for fact in facts
    ]


_HANDLERS: dict[str, Callable[[Translator, Event], None]] = {
    "user": Translator._user,
    "bot": Translator._bot,
    "entities": Translator._entities,
    "action": Translator._action,
    "inner_action": Translator._inner_action,
    "action_execution_rejected": Translator._rejection,
    "active_loop": Translator._loop,
    "form": Translator._loop,
    "slot": Translator._slot,
    "session_started": Translator._session_started,
    "restart": Translator._restart,
    "reset_slots": Translator._reset_slots,
    "rewind": Translator._rewind,
    "undo": Translator._undo,
    "bot_turn_ended": Translator._turn_ended,
    "mcp_tool_executed": Translator._tool,
    "tool_executed": Translator._tool,
    **dict.fromkeys((*calm.FLOW_EVENTS, *mantle.SKILL_EVENTS), Translator._flow),
    **dict.fromkeys(mantle.MEMORY_EVENTS, Translator._memory),
    "pause": Translator._halt,
    "resume": Translator._halt,
    "session_ended": Translator._halt,
}
