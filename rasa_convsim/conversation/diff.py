"""Where two conversations first part, and how."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from glob import escape
from itertools import groupby, zip_longest
from typing import Any, Literal

from rasa_convsim.conversation.display import show_crash, show_value
from rasa_convsim.conversation.facts import (
    ActionRan,
    Fact,
    FlowChanged,
    InnerAction,
    Said,
    SlotSet,
    ToolCalled,
    ToolHeld,
)
from rasa_convsim.conversation.masks import Masks
from rasa_convsim.conversation.turns import Conversation, Turn
from rasa_convsim.conversation.variations import Responses, wording
from rasa_convsim.values import Record

DifferenceKind = Literal["intent", "action", "tool", "slot", "reply", "flow", "session", "crash", "backend"]

_WORD = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]+(?:[.,:]\d+)*|\S")
"""Thai, Lao, Chinese and Japanese have no spaces, so there each letter counts as one."""
_LEAST_STEADY = 2 / 3
"""A text with so large a share of words that are in every play is a fixed one, with something filled in."""


class Difference(Record):
    """One thing that the assistant does otherwise, given the same messages."""

    turn: int
    kind: DifferenceKind
    name: str = ""
    """The action, tool, slot, response, flow or backend function."""
    before: str | None = None
    after: str | None = None
    """None on the side that has no such thing."""
    causes: tuple[str, ...] = ()
    """The action or response that it comes from. Several where it may be any of them; none for an intent."""
    replaces: str | None = None
    """The response that was sent before, where the reply is now another one."""
    has_effect: bool = True
    """False for a message that is understood otherwise, and yet has the assistant do the same."""

    @property
    def parts(self) -> bool:
        """Whether the conversations part here. They go on alike if only a reply's words differ."""
        is_wording = self.kind == "reply" and self.replaces is None and None not in (self.before, self.after)
        return self.has_effect and not is_wording


@dataclass(frozen=True)
class Noise:
    """What may differ between two conversations of an unchanged assistant."""

    masks: Masks = field(default_factory=Masks)
    responses: Responses = field(default_factory=Responses)
    values: bool = True
    """False to compare only what happened: no reply's words, and no value of a slot, entity or argument."""


def differences(
    before: Conversation, after: Conversation, noise: Noise | None = None, replays: Sequence[Conversation] = ()
) -> list[Difference]:
    """Each difference that lets the conversations go on alike, and then the one that parts them.

    They are compared for as long as the user says the same. `replays` are further plays of the same messages on
    the assistant of `after`: what comes and goes among these is left out, unless it is a crash.
    """
    noise, plays = noise or Noise(), [after, *replays]
    found: list[Difference] = []
    for number, old in enumerate(before.turns):
        plays = [play for play in plays if number < len(play.turns) and _sent(play.turns[number]) == _sent(old)]
        if not plays:
            return found
        turns = [play.turns[number] for play in plays]
        by_play = [turn_differences(old, turn, noise, turns) for turn in turns]
        alike = [index for index, each in enumerate(by_play) if not any(one.parts for one in each)]
        if not alike or any(each.kind == "crash" for each in by_play[0]):
            return found + by_play[0]
        found += by_play[alike[0]]
        plays = [plays[index] for index in alike]
    by_play = [list(_backend_differences(before, play, noise.masks)) for play in plays]
    return found + (by_play[0] if all(by_play) else [])


def shared_turns(before: Conversation, after: Conversation) -> int:
    """How many turns from the start, the start-up included, have the same message in both."""
    pairs = list(zip(before.turns, after.turns, strict=False))
    return next((number for number, (old, new) in enumerate(pairs) if _sent(old) != _sent(new)), len(pairs))


def turn_differences(old: Turn, new: Turn, noise: Noise | None = None, plays: Sequence[Turn] = ()) -> list[Difference]:
    """The same for two turns, wherever they stand in their conversations. `plays` are other plays of the new one."""
    heard, done = (_step_differences(steps, old, new, noise or Noise(), plays) for steps in (_understood, _steps))
    if heard and any(each.parts for each in done):
        return heard
    return [*(each.model_copy(update={"has_effect": False}) for each in heard), *done]


def _step_differences(
    steps_of: Callable[[Turn], list["_Step"]], old: Turn, new: Turn, noise: Noise, plays: Sequence[Turn]
) -> list[Difference]:
    found: list[Difference] = []
    were, are, others = steps_of(old), steps_of(new), [steps_of(turn) for turn in plays]
    for index, (was, now) in enumerate(zip_longest(were, are)):
        if was is None or now is None or was.key != now.key:
            return [*found, _parting(old, new, were[index:], are[index:])]
        peers = [steps[index].text for steps in others if index < len(steps) and steps[index].key == now.key]
        if now.kind == "reply" and noise.values and (edit := noise.responses.edit(now.name, was.text, now.text)):
            found.append(_difference(new.number, replace(now, action=now.name), *edit))
        elif not _is_same(was, now, noise, peers):
            found.append(_other_value(new.number, was, now, noise.responses))
            if found[-1].parts:
                break
    return found


def go_alike(one: Turn, other: Turn) -> bool:
    """Whether the assistant did the same in two turns, apart from wording and values."""
    return one.question == other.question and not turn_differences(one, other, Noise(values=False))


def same_state(one: Turn, other: Turn, volatile: Collection[str]) -> bool:
    """Whether two turns end with the same question open and the same values held."""
    names = {*one.slots, *other.slots} - set(volatile)
    return one.question == other.question and all(one.slots.get(name) == other.slots.get(name) for name in names)


def volatile_slots(one: Sequence[Turn], other: Sequence[Turn]) -> set[str]:
    """The slots that differ between two plays of the same turns, such as a reference number."""
    pairs = zip(one, other, strict=False)
    return {name for a, b in pairs for name in {*a.slots, *b.slots} if a.slots.get(name) != b.slots.get(name)}


@dataclass(frozen=True)
class _Step:
    """One thing that happened in a turn."""

    kind: DifferenceKind
    name: str
    text: str
    action: str | None = None
    """The action that did it."""
    generated: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.name


def _sent(turn: Turn) -> tuple[str, dict[str, Any]] | None:
    return (turn.user.text, turn.user.metadata) if turn.user else None


def _steps(turn: Turn) -> list[_Step]:
    """An action with no event of its own is no step, since servers and older results do not show it."""
    steps: list[_Step] = []
    action = None
    crashes = {crash.action: _Step("crash", crash.action, show_crash(crash), crash.action) for crash in turn.crashes}
    for fact in turn.facts:
        if step := _step(fact, action, turn):
            steps.append(step)
        if isinstance(fact, ActionRan | InnerAction | ToolCalled):
            action = fact.name
            steps += [crashes.pop(action)] if action in crashes else []
    # The order in which slots are set together means nothing.
    runs = groupby([*steps, *crashes.values()], key=lambda step: step.kind == "slot")
    return [step for slots, run in runs for step in (sorted(run, key=lambda step: step.name) if slots else run)]


def _understood(turn: Turn) -> list[_Step]:
    if not (understood := turn.understood):
        return []
    commands = [" ".join(str(part) for part in each.values() if part is not None) for each in understood.commands]
    entities = {f"{e.name}{f' ({e.role})' if e.role else ''}={show_value(e.value)}" for e in understood.entities}
    intent = understood.topic or understood.intent or ""
    return [_Step("intent", intent, ", ".join(filter(None, [intent, *commands, *sorted(entities)])) or "no intent")]


def _step(fact: Fact, action: str | None, turn: Turn) -> _Step | None:
    if isinstance(fact, InnerAction):
        return None
    if isinstance(fact, ToolHeld):
        return _Step("tool", fact.name, f"{fact.name}({_shown(fact.arguments)}) held", fact.name)
    if isinstance(fact, Said):
        return _Step("reply", fact.response or "", wording(fact), action or fact.response, fact.generated)
    if isinstance(fact, ActionRan):
        return _Step("action", fact.name, fact.name, _sender_of(fact.name, turn) or fact.name)
    if isinstance(fact, ToolCalled):
        text = f"{fact.name}({_shown(fact.arguments)}){' failed' if fact.is_error else ''}"
        return _Step("tool", fact.name, text, fact.name)
    if isinstance(fact, SlotSet):
        step = _Step("slot", fact.name, _shown(fact.value), _writer_of(fact, turn) or action)
        return step if fact.changed and not fact.injected else None
    if isinstance(fact, FlowChanged):
        step = _Step("flow", f"{fact.flow} {fact.change}", f"{fact.flow} {fact.change}", action or fact.flow)
        # These two only follow from what else happens in the turn, which says better whose doing it is.
        return None if fact.change in ("interrupted", "resumed") else step
    return _Step("session", fact.change, f"session {fact.change}", action)


def _shown(value: Any) -> str:
    return show_value(dict(sorted(value.items(), key=str)) if isinstance(value, dict) else value)


def _results(turn: Turn) -> Iterator[tuple[str, dict[str, Any]]]:
    """What each custom action of the turn returned."""
    calls = (fact.call for fact in turn.facts if isinstance(fact, ActionRan | InnerAction) and fact.call)
    return ((call.name, call.result) for call in calls if isinstance(call.result, dict))


def _sender_of(action: str, turn: Turn) -> str | None:
    """The action that asked for this one as its follow-up."""
    return next((name for name, result in _results(turn) if result.get("followup") == action), None)


def _writer_of(slot: SlotSet, turn: Turn) -> str | None:
    """The action that returned this value. A validator's place among the facts does not show that."""
    wrote = (name for name, result in _results(turn) if slot.name in result and result[slot.name] == slot.value)
    return next(wrote, None)


def _is_same(was: _Step, now: _Step, noise: Noise, peers: Sequence[str]) -> bool:
    if was.text == now.text or not noise.values or (was.generated and now.generated):
        return True
    values = noise.responses.values(now.name, was.text, now.text) if now.kind == "reply" else None
    if values is not None and all(noise.masks.same(*pair) for pair in values):
        return True
    return any(noise.masks.same(was.text, text) for text in (now.text, *peers)) or _only_varies(
        was.text, [now.text, *peers], noise.masks
    )


def _only_varies(old: str, plays: Sequence[str], masks: Masks) -> bool:
    """Whether the text differs from play to play, as one with a reference does, and the rest of it is as it was."""
    masked = [masks.masked(old, text) for text in plays]
    was, words = _WORD.findall(masked[0][0]), [_WORD.findall(new) for _, new in masked]
    steady = set(words[0]).intersection(*words)
    varying = set().union(*words) - steady
    is_prose = any(word.isalpha() and not word.isupper() for word in varying)
    if is_prose and any(sum(word in steady for word in play) < _LEAST_STEADY * len(play) for play in words):
        # It is drawn or generated whole, so only the figures can be held to.
        return {word for word in steady if any(map(str.isdigit, word))} <= set(was)
    return bool(varying) and any(_fits(was, play, steady) for play in words if is_prose or len(play) == len(was))


def _fits(old: Sequence[str], play: Sequence[str], steady: Collection[str]) -> bool:
    """Whether the old words are those of the play, in order, with anything in place of those that vary."""
    pattern = "".join(escape(f" {word} ") if word in steady else "*" for word in play)
    return fnmatchcase("".join(f" {word} " for word in old), pattern)


def _other_value(turn: int, was: _Step, now: _Step, responses: Responses) -> Difference:
    if now.kind == "reply" and responses.is_reworded(now.name, was.text, now.text):
        now = replace(now, action=now.name)
    return _difference(turn, now, was.text, now.text)


def _parting(old: Turn, new: Turn, were: Sequence[_Step], are: Sequence[_Step]) -> Difference:
    """The difference at a point from which two turns go on with these steps."""
    was, now = next(iter(were), None), next(iter(are), None)
    lost = was if was and all(was.key != each.key for each in are) else None
    gained = now if now and all(now.key != each.key for each in were) else None
    if lost and gained and lost.kind == gained.kind and lost.kind in ("intent", "action", "tool", "flow"):
        by_followup = gained.kind == "action" and gained.action != gained.name
        return _difference(new.number, gained if by_followup else lost, lost.text, gained.text)
    instead = next((each for each in are if each.kind == "reply" and all(each.key != it.key for it in were)), None)
    if lost and gained and instead and lost.kind == "reply" and gained.kind != "crash":
        blamed = gained if gained is instead else lost
        return _difference(new.number, blamed, lost.text, instead.text).model_copy(update={"replaces": lost.name})
    is_new = was is None or (gained is not None and (lost is None or gained.kind == "crash"))
    step = now if is_new else was
    assert step is not None
    if step.kind != "slot":
        return _difference(new.number, step, None if is_new else step.text, step.text if is_new else None)
    other = old if is_new else new
    held = _shown(other.slots.get(step.name))
    refused = (fact for fact in other.facts if isinstance(fact, SlotSet) and fact.name == step.name)
    step = replace(step, action=next(filter(None, (_writer_of(fact, other) for fact in refused)), step.action))
    return _difference(new.number, step, *((held, step.text) if is_new else (step.text, held)))


def _difference(turn: int, step: _Step, before: str | None, after: str | None) -> Difference:
    causes = (step.action,) if step.action else ()
    return Difference(turn=turn, kind=step.kind, name=step.name, before=before, after=after, causes=causes)


def _backend_differences(before: Conversation, after: Conversation, masks: Masks) -> Iterator[Difference]:
    """No event says which action wrote to the backend, so each that does more than steer may be the cause."""
    if len(before.turns) != len(after.turns):
        return
    calls = (fact.call if isinstance(fact, ActionRan) else fact for _, fact in after.all_facts())
    actions = tuple(dict.fromkeys(call.name for call in calls if isinstance(call, ToolCalled) and not call.steering))
    for name in sorted(before.backend.keys() & after.backend.keys()):
        old, new = before.backend[name], after.backend[name]
        if all(isinstance(value, int | float) and not isinstance(value, bool) for value in (*old, *new)):
            was, now = (f"changes by {end - start:+.10g}" for start, end in (old, new))
        elif masks.same(_shown(old[0]), _shown(new[0])):
            was, now = (f"ends as {_shown(end)}" for _, end in (old, new))
        else:
            continue
        if not masks.same(was, now):
            yield Difference(turn=after.last_turn, kind="backend", name=name, before=was, after=now, causes=actions)
