"""Rasa 3's test stories. Rasa only predicts their actions; as scenarios they are played for real."""

import json
import re
from contextlib import suppress
from typing import Any

from rasa_convsim.authoring.draft import Batch, present
from rasa_convsim.authoring.importing.drafts import Check, Script, imported, quoted
from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.authoring.importing.story_paths import MOST_PATHS, is_message, paths_through, slots_of
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import BOOKKEEPING_SLOTS
from rasa_convsim.project.nlu import Mention, parse_example

_KEYS = ("user", "intent", "entities", "action", "bot", "active_loop", "slot_was_set", "or")
_FORM_TURNS = 20
_SEVERAL = re.compile(r"\]\[\s*\{[^]]*\}\s*,")


def read_stories(file: Node, project: Project, batch: Batch) -> None:
    """Add a scenario for each way through each sound story, and the faults of the others."""
    stories = file["stories"].items()
    batch.left_out += [f'the section "{key}" was left out' for key in file.other_keys("version", "stories")]
    paths_of = paths_through(stories, {name: slot.initial_value for name, slot in project.domain.slots.items()})
    for number, story in enumerate(stories):
        with batch.faults.gathering():
            _add_story(story, paths_of(number), project, batch)


def _add_story(story: Node, paths: list[list[Node]], project: Project, batch: Batch) -> None:
    unused = [f'"{key}" was left out' for key in story.other_keys("story", "steps")]
    name = story["story"].text()
    which = f'the story "{name}" (line {story.line})'
    writers = [_ScriptWriter(story.line, project, path) for path in paths[:MOST_PATHS]]
    for number, writer in enumerate(writers, 1):
        if writer.script.steps:
            scenario = writer.scenario(name if len(paths) == 1 else f"{name} ({number})")
            notes, lines = [*unused, *writer.notes], writer.script.lines
            batch.drafts.append(imported(story.document.path, f"line {story.line}", scenario, notes, lines))
    if not paths:
        why = "no story of this file leads to its checkpoint, with any slots that it requires"
        batch.left_out.append(f"{which} was left out: {why}")
    if not all(writer.script.steps for writer in writers):
        batch.left_out.append(f"{which} was left out{' where' if len(paths) > 1 else ':'} the user says nothing in it")
    if len(paths) > MOST_PATHS:
        batch.left_out.append(f"{which} has more than {MOST_PATHS} ways through it; the rest were left out")


class _ScriptWriter:
    """Follows one way through a story, and writes its script."""

    def __init__(self, line: int, project: Project, steps: list[Node]) -> None:
        self.script = Script(line)
        self.notes: list[str] = []
        self._project = project
        self._initial: dict[str, Any] = {}
        self._known: dict[str, Any] = {}
        """The values that the story has given its slots so far."""
        self._form: str | None = None
        self._open_forms: set[str] = set()
        self._simulated: str | None = None
        self._facts: dict[str, Any] = {}
        for turn in _turns(steps):
            if not self._write_turn(turn):
                break

    def scenario(self, name: str) -> dict[str, Any]:
        customer = self._simulated and present(wants=self._simulated, facts=self._facts)
        return present(name=name, user=customer, setup=present(initial_slots=self._initial), steps=self.script.steps)

    def _write_turn(self, turn: list[Node]) -> bool:
        """Write one turn; False if the story cannot go on after it."""
        for step in turn:
            self.notes += [f'"{key}" on line {step[key].line} was left out' for key in step.other_keys(*_KEYS)]
        entities = self._message(turn) if is_message(turn[0]) else set()
        if not self.script.steps:
            self._set_up(turn)
            return True
        gap = self._omitted_answers(turn, entities)
        self._expect(turn[:gap])
        if gap is None:
            return True
        if self._simulated:
            self.notes.append(
                f"the story is cut off at line {turn[gap].line}: it leaves out the answers to a second form"
            )
            return False
        self._simulate(turn[gap:])
        return True

    def _set_up(self, steps: list[Node]) -> None:
        for step in steps:
            for place, slot in self._slots_of(step):
                if "value" in slot and slot["name"] not in BOOKKEEPING_SLOTS:
                    self._initial[slot["name"]] = self._known[slot["name"]] = slot["value"]
                else:
                    self.notes.append(f'"{slot["name"]}" on line {place.line} was left out: it cannot be set up')
            if step.entries().keys() & {"action", "bot", "active_loop"}:
                self.notes.append(f"line {step.line} was left out: it comes before the first message")

    def _message(self, turn: list[Node]) -> set[str]:
        """Begin a step, and give the names of its entities."""
        step = turn[0]
        intent = step["intent"].text() if "intent" in step.entries() else None
        listed = [entity for item in step["entities"].items() for entity in _entities(item)]
        if "user" in step.entries():
            if _SEVERAL.search(step["user"].text()):
                self.notes.append(f"where words on line {step.line} are several entities, only the first is checked")
            message = parse_example(intent or "", step["user"].text())
            self.script.add({"user": message.text()}, step.line)
            marked = [self._annotated(mention) for mention in message.mentions]
            checks: list[Check] = [{"intent_was": intent}] if intent else []
            for check in (*checks, *({"entity_was": entity} for entity in (*marked, *listed))):
                self.script.expect(check, step.line)
            return {entity["name"] for entity in (*marked, *listed)}
        if example := self._retrieval_example(str(intent), turn):
            self.script.add({"user": example}, step.line)
            self.script.expect({"intent_was": intent}, step.line)
            self.notes.append(f"line {step.line} has no text, and /{intent} selects no response, so an example is sent")
            return set()
        given: dict[str, list[Any]] = {}
        for entity in listed:
            given.setdefault(entity["name"], []).append(entity.get("value", entity["name"]))
        values = {name: each if len(each) > 1 else each[0] for name, each in given.items()}
        for part in (part for part in ("role", "group") if any(part in entity for entity in listed)):
            self.notes.append(f"the {part}s of the entities on line {step.line} were left out; give the step a text")
        self.script.add({"user": f"/{intent}{json.dumps(values, ensure_ascii=False) if values else ''}"}, step.line)
        self.notes.append(f"line {step.line} has no text, so /{intent} is sent and NLU is not tested")
        return set(values)

    def _annotated(self, mention: Mention) -> dict[str, Any]:
        """The entity of one annotation. Where that gives no value, a synonym may."""
        synonyms = self._project.nlu.synonyms if mention.value == mention.words else {}
        value = synonyms.get(mention.words.lower(), mention.value)
        return present(name=mention.entity, value=value, role=mention.role, group=mention.group)

    def _retrieval_example(self, intent: str, turn: list[Node]) -> str | None:
        """Words for a retrieval intent, on the topic that the turn names, if it names one."""
        topics = [each for each in self._project.examples_of(intent) if "/" in each.intent]
        actions = {step["action"].value for step in turn if isinstance(step["action"].value, str)}
        answered = [each for each in topics if f"utter_{each.intent}" in actions]
        return next((each.text() for each in answered or topics), None)

    def _omitted_answers(self, turn: list[Node], entities: set[str]) -> int | None:
        """Where the user's answers to a form are left out, as stories may do, if they are."""
        form, gap, digressed = self._form, None, False
        for index, step in enumerate(turn):
            action, loop = step["action"].value, step["active_loop"].value
            if loop and loop != form:
                form, gap = str(loop), index + 1 if self._lacks_answers(str(loop), entities) else None
            elif action and action != form:
                gap, digressed = None, True
            elif gap is None and form and ((action and digressed) or _requested(step)):
                gap = index + 1
            elif "active_loop" in step.entries() and loop is None:
                if gap is not None:
                    return gap
                form = None
        return None

    def _lacks_answers(self, form: str, entities: set[str]) -> bool:
        domain = self._project.domain
        if form not in domain.forms:
            return not entities
        needed = (
            domain.slots[name] for name in domain.forms[form] if self._known.get(name) is None and name in domain.slots
        )
        return any(
            slot.initial_value is None and not entities & {each.entity for each in slot.mappings} for slot in needed
        )

    def _simulate(self, steps: list[Node]) -> None:
        form = self._simulated = str(self._form)
        self.script.add({"simulate": _FORM_TURNS}, steps[0].line)
        slots = (slot for step in steps for _, slot in self._slots_of(step))
        given = {slot["name"]: slot["value"] for slot in slots if slot.get("value") is not None}
        self._facts = {
            name: value
            for name, value in {**self._known, **given}.items()
            if name not in BOOKKEEPING_SLOTS and isinstance(value, str | int | float) and value != ""
        }
        self._expect(steps)
        needed = self._project.domain.forms.get(form, ())
        missing = [name for name in needed if name not in self._facts]
        mend = f'; without an LLM it needs {quoted(missing)} under "facts"' if missing else ""
        self.notes.append(f"the story leaves out the answers to {form}, so a simulated user gives them{mend}")

    def _expect(self, steps: list[Node]) -> None:
        actions: list[Node] = []
        for step in steps:
            keys = step.entries()
            if "action" in keys and step["action"].text() != "action_listen":
                actions.append(step["action"])
            if "bot" in keys:
                self.script.expect({"bot_uttered": {"text": step["bot"].text()}}, step.line)
            if "active_loop" in keys:
                self._loop(step["active_loop"], actions[-1].text() if actions else self._form)
        # Stories repeat a form's action where a real turn has it once.
        ran = [each for index, each in enumerate(actions) if not self._is_repeated_form(actions, index)]
        checks = [{"action_executed": action.text()} for action in ran]
        if checks:
            self.script.expect(checks[0] if len(checks) == 1 else {"sequencing": checks}, ran[0].line)
        self._expect_slots(steps)

    def _is_repeated_form(self, actions: list[Node], index: int) -> bool:
        name = actions[index].text()
        return index > 0 and name == actions[index - 1].text() and name in self._open_forms

    def _loop(self, node: Node, last_action: str | None) -> None:
        form = None if node.value is None else node.text()
        if form == self._form or form == "action_two_stage_fallback":
            return
        if form:
            self.script.expect({"action_executed": form} if self._form else {"flow_started": form}, node.line)
            self._open_forms.add(form)
        else:
            ending = "flow_completed" if last_action == self._form else "flow_cancelled"
            self.script.expect({ending: {"flow_id": self._form}}, node.line)
        self._form = form

    def _expect_slots(self, steps: list[Node]) -> None:
        last = {
            slot["name"]: (index, place, slot)
            for index, step in enumerate(steps)
            for place, slot in self._slots_of(step)
        }
        for index, step in enumerate(steps):
            for name in self._expect_choice(step, _lasts(steps[index:])):
                self._known.pop(name, None)
                if name in last and last[name][0] < index:
                    del last[name]
        for name, (index, place, slot) in last.items():
            if name in BOOKKEEPING_SLOTS:
                self._expect_question(place, slot.get("value"))
                continue
            lasts = _lasts(steps[index:])
            if lasts or name not in self._known or self._known[name] != slot.get("value"):
                self.script.expect({"slot_is" if lasts else "slot_was_set": [slot]}, place.line)
            self._known[name] = slot.get("value", self._known.get(name))

    def _expect_choice(self, step: Node, lasts: bool) -> set[str]:
        """Expect one of the alternatives of an `or`, and give the names of their slots."""
        options = [
            [slot for _, slot in self._slots_of(option) if slot["name"] not in BOOKKEEPING_SLOTS]
            for option in step["or"].items()
        ]
        if options and all(options):
            keys = ("slot_is",) if lasts else ("slot_was_set", "slot_is")
            self.script.expect({"any_of": [{key: slots} for key in keys for slots in options]}, step.line)
        elif options:
            self.notes.append(f'the "or" on line {step.line} is not checked: one of its alternatives sets no slot')
        return {slot["name"] for slots in options for slot in slots}

    def _expect_question(self, place: Node, slot: Any) -> None:
        if slot is None or self._form is None:
            return
        asker = self._project.domain.asker(self._form, slot) or ""
        if asker.startswith("utter_"):
            self.script.expect({"bot_uttered": {"utter_name": asker}}, place.line)
        else:
            self.notes.append(f'that the form asks for "{slot}" (line {place.line}) is not checked')

    def _slots_of(self, step: Node) -> list[tuple[Node, dict[str, Any]]]:
        """The slots that a step sets. Stories quote the numbers that extractors find, so those are made numbers."""
        found = slots_of(step)
        for _, slot in found:
            declared = self._project.domain.slots.get(slot["name"])
            if declared and declared.type == "float" and isinstance(slot.get("value"), str):
                with suppress(ValueError):
                    slot["value"] = float(slot["value"])
        return found


def _lasts(steps: list[Node]) -> bool:
    """Whether a slot outlasts these steps. A custom action may clear it without the story saying so."""
    actions = (str(step["action"].value) for step in steps if step["action"].value)
    return all(action.startswith("utter_") or action == "action_listen" for action in actions)


def _turns(steps: list[Node]) -> list[list[Node]]:
    turns: list[list[Node]] = []
    for step in steps:
        if not turns or is_message(step):
            turns.append([])
        turns[-1].append(step)
    return turns


def _requested(step: Node) -> bool:
    return any(slot["name"] == "requested_slot" and slot.get("value") for _, slot in slots_of(step))


def _entities(item: Node) -> list[dict[str, Any]]:
    """An item is a name, `{name: value}`, or `{entity: name, value: value}`; the last two may have role and group."""
    if not isinstance(item.value, dict):
        return [{"name": item.text()}]
    labels = {part: item[part].value for part in ("role", "group")}
    values = {name: value for name, value in item.value.items() if name not in labels}
    if "entity" in values:
        values = {item["entity"].text(): values.get("value")}
    entities = ({"name": name, "value": value, **labels} for name, value in values.items())
    return [{key: part for key, part in each.items() if part is not None} for each in entities]
