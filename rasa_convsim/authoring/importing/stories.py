"""Rasa 3's test stories. Rasa only predicts their actions; as scenarios they are played for real."""

import json
import re
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

from rasa_convsim.authoring.draft import present
from rasa_convsim.authoring.importing.drafts import Script, Source, quoted
from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.authoring.importing.story_paths import is_message, paths_through
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import BOOKKEEPING_SLOTS
from rasa_convsim.project.nlu import parse_example, with_synonyms

_KEYS = ("user", "intent", "entities", "action", "bot", "active_loop", "slot_was_set", "or")
_MOST_PATHS = 32
_FORM_TURNS = 20
_SEVERAL = re.compile(r"\]\[\s*\{[^]]*\}\s*,")


def read_stories(file: Node, source: Source) -> None:
    """Add a scenario for each way through each sound story, and the faults of the others."""
    source.leave_out(*file.left_out("version", "stories"))
    stories = file["stories"].items()
    for story, paths in zip(stories, paths_through(stories, source.project.domain.initial_values), strict=True):
        with source.batch.faults.gathering():
            _add_story(story, list(islice(paths, _MOST_PATHS + 1)), source)


def _add_story(story: Node, paths: list[list[Node]], source: Source) -> None:
    scripts = [_StoryScript(story, path, source.project) for path in paths[:_MOST_PATHS]]
    name = story["story"].text()
    which = f'the story "{name}" (line {story.line})'
    for number, script in enumerate(scripts, 1):
        if script.steps:
            setup = present(initial_slots=script.initial_slots)
            script.finish(source, name=f"{name} ({number})" if paths[1:] else name, user=script.customer, setup=setup)
    if not paths:
        source.leave_out(f"{which} was left out: no story of this file leads to its checkpoint with the right slots")
    if not all(script.steps for script in scripts):
        source.leave_out(f"{which} was left out{' where' if paths[1:] else ':'} the user says nothing in it")
    if len(paths) > _MOST_PATHS:
        source.leave_out(f"{which} has more than {_MOST_PATHS} ways through it; the rest were left out")


class _StoryScript(Script):
    """The script of one way through a story."""

    def __init__(self, story: Node, steps: list[Node], project: Project) -> None:
        super().__init__(story.line, story.left_out("story", "steps"))
        self.notes += [note for step in steps for note in step.left_out(*_KEYS)]
        self.customer: dict[str, Any] = {}
        """Who gives the answers that the story leaves out."""
        self._project = project
        self._form: str | None = None
        self._started_forms: set[str] = set()
        starts = [index for index, step in enumerate(steps) if is_message(step)]
        prelude, *turns = (steps[start:end] for start, end in pairwise([0, *starts, len(steps)]))
        self.initial_slots = self._set_up(prelude)
        self._known = dict(self.initial_slots)
        """The values that the story has given its slots so far."""
        for turn in turns:
            gap = self._omitted_answers(turn, entities=self._message(turn))
            self._expect_steps(turn[:gap])
            if gap and self.customer:
                self.notes.append(f"the story is cut off at line {turn[gap].line}: a second form lacks its answers")
                break
            if gap:
                self._simulate(turn[gap:])

    def _set_up(self, steps: list[Node]) -> dict[str, Any]:
        slots = {}
        for step in steps:
            for slot in self._slots_of(step):
                if "value" in slot and slot["name"] not in BOOKKEEPING_SLOTS:
                    slots[slot["name"]] = slot["value"]
                else:
                    self.notes.append(f'"{slot["name"]}" on line {step.line} was left out: it cannot be set up')
            if step.entries().keys() & {"action", "bot", "active_loop"}:
                self.notes.append(f"line {step.line} was left out: it comes before the first message")
        return slots

    def _message(self, turn: list[Node]) -> set[str]:
        """Begin a step, and give the names of its entities."""
        step, intent = turn[0], turn[0].text_of("intent")
        entities = [entity for item in step["entities"].items() for entity in _entities(item)]
        if text := step.text_of("user"):
            if _SEVERAL.search(text):
                self.notes.append(f"where words on line {step.line} are several entities, only the first is checked")
            said = with_synonyms(parse_example("", text), self._project.nlu.synonyms)
            entities[:0] = (present(name=m.entity, value=m.value, role=m.role, group=m.group) for m in said.mentions)
            self._say(said.text(), intent, entities, step.line)
        elif example := self._retrieval_example(str(intent), turn):
            self._say(example, intent, [], step.line)
            self.notes.append(f"line {step.line} has no text, and /{intent} selects no response, so an example is sent")
            return set()
        else:
            self._say(f"/{intent}{_payload(entities)}", None, [], step.line)
            if any("role" in entity or "group" in entity for entity in entities):
                self.notes.append(f"the roles and the groups on line {step.line} were left out; give the step a text")
            self.notes.append(f"line {step.line} has no text, so /{intent} is sent and NLU is not tested")
        return {entity["name"] for entity in entities}

    def _say(self, text: str, intent: str | None, entities: list[dict[str, Any]], line: int) -> None:
        self.add({"user": text}, line)
        if intent:
            self.expect({"intent_was": intent}, line)
        for entity in entities:
            self.expect({"entity_was": entity}, line)

    def _retrieval_example(self, intent: str, turn: list[Node]) -> str | None:
        """Words for a retrieval intent, on the topic that the turn names, if it names one."""
        topics = [each for each in self._project.examples_of(intent) if "/" in each.intent]
        actions = {step.text_of("action") for step in turn}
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
            elif "active_loop" in step and loop is None:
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
        form = str(self._form)
        slots = (slot for step in steps for slot in self._slots_of(step))
        given = {slot["name"]: slot["value"] for slot in slots if slot.get("value") is not None}
        facts = {
            name: value
            for name, value in {**self._known, **given}.items()
            if name not in BOOKKEEPING_SLOTS and isinstance(value, str | int | float) and value != ""
        }
        self.customer = present(wants=form, facts=facts)
        self.add({"simulate": _FORM_TURNS}, steps[0].line)
        self._expect_steps(steps)
        missing = [name for name in self._project.domain.forms.get(form, ()) if name not in facts]
        mend = f'; without an LLM it needs {quoted(missing)} under "facts"' if missing else ""
        self.notes.append(f"the story leaves out the answers to {form}, so a simulated user gives them{mend}")

    def _expect_steps(self, steps: list[Node]) -> None:
        actions: list[str] = []
        for step in steps:
            if (action := step.text_of("action")) and action != "action_listen":
                actions.append(action)
            if text := step.text_of("bot"):
                self.expect({"bot_uttered": {"text": text}}, step.line)
            if "active_loop" in step:
                self._loop(step["active_loop"], actions[-1] if actions else self._form)
        # Stories repeat a form's action where a real turn has it once.
        ran = (now for before, now in pairwise(["", *actions]) if now != before or now not in self._started_forms)
        if checks := [{"action_executed": action} for action in ran]:
            line = next(step["action"].line for step in steps if "action" in step)
            self.expect({"sequencing": checks} if checks[1:] else checks[0], line)
        self._expect_slots(steps)

    def _loop(self, node: Node, last_action: str | None) -> None:
        form = None if node.value is None else node.text()
        if form == self._form or form == "action_two_stage_fallback":
            return
        if form:
            self.expect({"action_executed": form} if self._form else {"flow_started": form}, node.line)
            self._started_forms.add(form)
        else:
            ending = "flow_completed" if last_action == self._form else "flow_cancelled"
            self.expect({ending: {"flow_id": self._form}}, node.line)
        self._form = form

    def _expect_slots(self, steps: list[Node]) -> None:
        last: dict[str, tuple[dict[str, Any], bool, int]] = {}
        for index, step in enumerate(steps):
            lasts = _lasts(steps[index:])
            for name in self._expect_choice(step, lasts):
                self._known.pop(name, None)
                last.pop(name, None)
            last |= {slot["name"]: (slot, lasts, step.line) for slot in self._slots_of(step)}
        for name, (slot, lasts, line) in last.items():
            if name in BOOKKEEPING_SLOTS:
                self._expect_question(slot.get("value"), line)
                continue
            if lasts or name not in self._known or self._known[name] != slot.get("value"):
                self.expect({"slot_is" if lasts else "slot_was_set": [slot]}, line)
            self._known[name] = slot.get("value", self._known.get(name))

    def _expect_choice(self, step: Node, lasts: bool) -> set[str]:
        """Expect one of the alternatives of an `or`, and give the names of their slots."""
        options = [
            [slot for slot in self._slots_of(option) if slot["name"] not in BOOKKEEPING_SLOTS]
            for option in step["or"].items()
        ]
        if options and all(options):
            keys = ("slot_is",) if lasts else ("slot_was_set", "slot_is")
            self.expect({"any_of": [{key: slots} for key in keys for slots in options]}, step.line)
        elif options:
            self.notes.append(f'the "or" on line {step.line} is not checked: one of its alternatives sets no slot')
        return {slot["name"] for slots in options for slot in slots}

    def _expect_question(self, slot: Any, line: int) -> None:
        if slot is None or self._form is None:
            return
        asker = self._project.domain.asker(self._form, slot) or ""
        if asker.startswith("utter_"):
            self.expect({"bot_uttered": {"utter_name": asker}}, line)
        else:
            self.notes.append(f'that the form asks for "{slot}" (line {line}) is not checked')

    def _slots_of(self, step: Node) -> list[dict[str, Any]]:
        """The slots that a step sets. Stories quote the numbers that extractors find, so those are made numbers."""
        found = step.slots()
        for slot in found:
            declared = self._project.domain.slots.get(slot["name"])
            if declared and declared.type == "float" and isinstance(slot.get("value"), str):
                with suppress(ValueError):
                    slot["value"] = float(slot["value"])
        return found


def _lasts(steps: list[Node]) -> bool:
    """Whether a slot outlasts these steps. A custom action may clear it without the story saying so."""
    actions = (str(step["action"].value) for step in steps if step["action"].value)
    return all(action.startswith("utter_") or action == "action_listen" for action in actions)


def _requested(step: Node) -> bool:
    return any(slot["name"] == "requested_slot" and slot.get("value") for slot in step.slots())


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


def _payload(entities: list[dict[str, Any]]) -> str:
    """What follows `/intent`. An entity that is there several times has a list."""
    given: dict[str, list[Any]] = {}
    for entity in entities:
        given.setdefault(entity["name"], []).append(entity.get("value", entity["name"]))
    values = {name: each if len(each) > 1 else each[0] for name, each in given.items()}
    return json.dumps(values, ensure_ascii=False) if values else ""
