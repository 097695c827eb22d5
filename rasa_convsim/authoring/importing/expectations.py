"""What a turn that has happened may be expected to do again."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rasa_convsim.authoring.importing.drafts import Check
from rasa_convsim.conversation import ActionRan, Fact, FlowChanged, Said, SlotSet, ToolCalled, Turn, alike
from rasa_convsim.results.secret_sources import is_secret_name

_LONGEST_LABEL = 40


def checks_of(turn: Turn, said: Sequence[Turn]) -> list[Check]:
    """Checks on flows, actions, slots and response names. `said` holds the turns up to and with this one."""
    # What follows a crash is Rasa's way of hiding it, and not what the assistant should do.
    facts = [fact for fact in turn.facts if not turn.crashes or (isinstance(fact, ActionRan) and fact.call)]
    flows = {fact.flow for each in said for fact in each.facts if isinstance(fact, FlowChanged)}
    responses = {fact.response for fact in facts if isinstance(fact, Said)}
    checks = [check for fact in facts if (check := _check(fact, {*flows, *responses}))]
    return checks if turn.crashes else [*checks, *_slot_checks(turn, said)]


def settled(turn: Turn) -> dict[str, SlotSet]:
    """The last news of each slot in the turn. Clearing up after a task is no news."""
    writes = (fact for fact in turn.facts if isinstance(fact, SlotSet) and not (fact.undone or fact.injected))
    news = (fact for fact in writes if fact.value is not None or fact.overruled is not None)
    return {fact.name: fact for fact in news if not fact.name.startswith("system.")}


def repeats(value: Any, said: Sequence[Turn]) -> bool:
    """Whether the same messages should give this value again, as they would not a booking number or tomorrow's date."""
    if isinstance(value, list):
        return all(repeats(item, said) for item in value)
    if value is None or isinstance(value, bool):
        return True
    if isinstance(value, dict):
        return False
    text = str(value)
    if isinstance(value, str) and len(text) <= _LONGEST_LABEL and not re.search(r"\d", text):
        return True
    entities = (entity.value for turn in said if turn.understood for entity in turn.understood.entities)
    if not re.search(r"\d{4}-\d\d-\d\d", text) and any(alike(value, each) for each in entities):
        return True
    return any(is_in(value, turn.user.text) for turn in said if turn.user)


def is_in(value: Any, message: str) -> bool:
    """Whether the message gives the value, perhaps with other punctuation."""
    if isinstance(value, int | float):
        numbers = re.findall(r"\d+(?:[.,]\d+)*", message)
        return any(alike(value, each.replace(",", comma)) for each in numbers for comma in ("", "."))
    letters = re.findall(r"[^\W_]", str(value))
    spread = r"[\W_]*".join(letters)
    return bool(letters) and len(letters) <= len(message) and bool(re.search(rf"(?<!\d){spread}(?!\d)", message, re.I))


def _check(fact: Fact, implied: set[str | None]) -> Check | None:
    if isinstance(fact, FlowChanged) and fact.is_own:
        return {f"flow_{fact.change}": fact.flow if fact.change == "started" else {"flow_id": fact.flow}}
    if isinstance(fact, Said) and fact.response:
        return {"bot_uttered": {"utter_name": fact.response}}
    if isinstance(fact, ToolCalled) and not (fact.steering or fact.is_error):
        return {"action_executed": fact.name}
    if isinstance(fact, ActionRan) and (fact.call or fact.name.startswith("utter_")):
        unsaid = not any(str(name).partition("/")[0] == fact.name for name in implied)
        return {"action_executed": fact.name} if unsaid else None
    return None


def _slot_checks(turn: Turn, said: Sequence[Turn]) -> Iterator[Check]:
    for name, fact in settled(turn).items():
        if is_secret_name(name) or not repeats(fact.value, said):
            yield {"slot_was_set" if fact.overruled is None else "slot_is": [{"name": name}]}
        elif turn.slots.get(name) == fact.value:
            yield {"slot_is": [{"name": name, "value": fact.value}]}
        else:
            yield {"slot_was_set": [{"name": name, "value": fact.value}]}
