"""Tracker events in, turns of facts out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from rasa_convsim.conversation import messages
from rasa_convsim.conversation.facts import ActionRan, Crash, Fact, FlowChanged, Said, SessionChanged, SlotSet
from rasa_convsim.conversation.forms import Forms, Step
from rasa_convsim.conversation.messages import Event
from rasa_convsim.conversation.slots import Slots, Writer
from rasa_convsim.conversation.turns import Conversation, Message, Question, Turn, Understanding
from rasa_convsim.project.builtin import BOOKKEEPING_SLOTS


@dataclass(frozen=True)
class _Checkpoint:
    """The state just before a user message, to which a rewind returns."""

    turn: int
    fact: int
    forms: Forms
    slots: dict[str, Any]


class Translator:
    """Translates a conversation turn by turn, looking at each event once. Unknown events are passed over."""

    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._facts: list[Fact] = []
        self._understood: Understanding | None = None
        self._forms = Forms()
        self._slots = Slots()
        self._writer: Writer = "setup"
        self._checkpoints: list[_Checkpoint] = []
        self._slots_at_action: dict[str, Any] = {}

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
        for event in events:
            if handle := _HANDLERS.get(event.get("event", "")):
                handle(self, event)
        self._slots.on_message()
        turn = Turn(
            number=len(self._turns),
            user=user,
            understood=self._understood,
            facts=tuple(self._facts),
            crashes=crashes,
            question=self._question(),
            slots={name: value for name, value in self._slots.values.items() if value is not None},
            latency_ms=latency_ms,
        )
        self._turns.append(turn)
        return turn

    def _question(self) -> Question | None:
        if self._forms.active and self._forms.requested:
            return Question(slot=self._forms.requested, flow=self._forms.active)
        last = next((fact.response or "" for fact in reversed(self._facts) if isinstance(fact, Said)), "")
        return Question(slot=last.removeprefix("utter_ask_")) if last.startswith("utter_ask_") else None

    def _follow(self, step: Step) -> None:
        self._forms, changes = step
        self._facts += changes

    def _user(self, event: Event) -> None:
        # A rewind also takes back the listening before the message, and any slot that was injected since.
        self._checkpoints.append(_Checkpoint(len(self._turns), len(self._facts), self._forms, self._slots_at_action))
        self._understood = self._understood or messages.understanding(event)
        self._slots.on_message()
        self._writer = "extraction"

    def _bot(self, event: Event) -> None:
        self._facts.append(messages.said(event))

    def _action(self, event: Event) -> None:
        name = event.get("name") or ""
        self._slots.on_action()
        self._slots_at_action = dict(self._slots.values)
        if self._writer == "extraction" and name == self._forms.active and self._forms.unbroken:
            # Rasa folds a form's plain answers into the message before them, so one rewind takes them all back.
            del self._checkpoints[-1:]
        self._follow(self._forms.on_action(name))
        if name == "action_listen":
            self._writer = "setup"
            return
        self._writer = "form" if self._forms.running else "action"
        if name:
            self._facts.append(ActionRan(name=name))

    def _rejection(self, event: Event) -> None:
        self._follow(self._forms.on_rejection(event.get("name") or ""))

    def _loop(self, event: Event) -> None:
        name = event.get("name")
        # Rasa's two-stage fallback is a loop too, but no task of the user's.
        if name != "action_two_stage_fallback":
            if name is None:
                self._forget_interruption()
            self._follow(self._forms.on_loop(name))
        # Only the form's own run validates; an action that merely activates a form is not its validator.
        if name and self._facts.count(ActionRan(name=name)):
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
        if name not in BOOKKEEPING_SLOTS:
            withdrawn, fact = self._slots.write(name, value, self._writer)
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
        self._checkpoints = []

    def _reset_slots(self, _: Event) -> None:
        self._facts.append(SessionChanged(change="slots_reset"))
        self._forms = replace(self._forms, requested=None)
        self._slots.replace_all({})

    def _rewind(self, _: Event) -> None:
        if self._checkpoints:
            point = self._checkpoints.pop()
            self._forms = point.forms
            self._slots.replace_all(point.slots)
            self._undo_since(point)
        else:
            # With no message left to take back, Rasa drops all that the session began with.
            self._slots.replace_all({})
        self._facts.append(SessionChanged(change="rewound"))

    def _undo_since(self, point: _Checkpoint) -> None:
        for turn in self._turns[point.turn :]:
            facts = _undone(turn.facts, point.fact if turn.number == point.turn else 0)
            self._turns[turn.number] = turn.model_copy(update={"facts": tuple(facts)})
        self._facts = _undone(self._facts, point.fact if point.turn == len(self._turns) else 0)

    def _halt(self, event: Event) -> None:
        change = {"pause": "paused", "resume": "resumed", "session_ended": "ended"}[event["event"]]
        self._facts.append(SessionChanged(change=change))


def _undone(facts: Iterable[Fact], start: int) -> list[Fact]:
    # The user saw the replies and the actions had their effects, so only state is undone.
    return [
        fact.model_copy(update={"undone": True}) if index >= start and isinstance(fact, SlotSet | FlowChanged) else fact
        for index, fact in enumerate(facts)
    ]


_HANDLERS: dict[str, Callable[[Translator, Event], None]] = {
    "user": Translator._user,
    "bot": Translator._bot,
    "action": Translator._action,
    "action_execution_rejected": Translator._rejection,
    "active_loop": Translator._loop,
    "slot": Translator._slot,
    "session_started": Translator._session_started,
    "restart": Translator._restart,
    "reset_slots": Translator._reset_slots,
    "rewind": Translator._rewind,
    "pause": Translator._halt,
    "resume": Translator._halt,
    "session_ended": Translator._halt,
}
