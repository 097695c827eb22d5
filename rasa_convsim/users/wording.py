"""Acts as sentences. They come from the scenario and the project's NLU data, and so are in its language."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from rasa_convsim.conversation import Button, Purpose, alike
from rasa_convsim.files import Location
from rasa_convsim.project import Example, Mention, Project, SlotMapping
from rasa_convsim.project.tasks import Task
from rasa_convsim.project.words import has_words, word_for
from rasa_convsim.scenario import Customer
from rasa_convsim.users.acts import Act
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.users.manner import Manner
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.rng import Rng
from rasa_convsim.values import as_written

_WORDINGS = 3
_CORRECTS = re.compile("[ck]orr[ei]", re.IGNORECASE)


class Wording:
    """Puts one task's requests and values into words."""

    def __init__(self, project: Project, task: Task, rng: Rng, manner: Manner | None = None) -> None:
        self._manner = manner or Manner(None, 0)
        self._project = project
        self._task = task
        self._rng = rng
        self._filling = SlotFilling(project, task)
        self._mappings = self._filling.mappings

    def saying(self, intent_or_text: str) -> str:
        """An example of the intent, best one that names no values; any other text is said as it stands."""
        examples = self._project.examples_of(intent_or_text)
        plain = [example for example in examples if not (example.mentions or self._unmarked(example))]
        return self._pick(plain or examples).text() if examples else intent_or_text

    def rivalling(self, intent: str, values: Mapping[str, Any]) -> list[str]:
        """The intent's examples that name other values than these slots have, such as "are you open on Sunday?"."""
        held = {m.entity: value for slot, value in values.items() for m in self._mappings(slot) if m.entity}
        numeric = any(map(str.isdigit, "".join(map(str, held.values()))))

        def rivals(example: Example) -> bool:
            if example.mentions:
                return all(m.entity in held and not alike(m.value, held[m.entity]) for m in example.mentions)
            return numeric and any(map(str.isdigit, example.text()))

        return [each.text() for each in self._rng.shuffled(filter(rivals, self._project.examples_of(intent)))]

    def sayings(
        self, intent: str, purpose: Purpose, entities: Collection[str] = (), at: str | None = None
    ) -> list[Act]:
        """A few examples that name just these entities, since NLU may miss one; then the intent's payload."""
        examples = self._rng.shuffled(self._project.examples_of(intent))
        fitting = [each for each in examples if {mention.entity for mention in each.mentions} == set(entities)]
        near = [each for each in examples if {mention.entity for mention in each.mentions} >= set(entities)]
        texts = [each.text() for each in sorted((fitting or near or examples)[:20], key=self._unmarked)[:_WORDINGS]]
        # A payload picks none of a retrieval intent's responses, and without its values a rule may not apply.
        if not entities and not any("/" in each.intent for each in examples) and (fitting or not examples):
            texts += [f"/{intent}"] if self._project.tasks.can_be_said(intent) and " " not in intent else []
        return [Act(text, purpose, intent, at=at) for text in texts]

    def request(self, values: Mapping[str, Any], offered: Sequence[str], opening: str | None = None) -> str:
        """Ask for the task, naming the offered slots and, if the examples allow it, no other values."""
        text = opening or self._asking_for_task(values, offered)
        unnamed = (slot for slot in offered if not self.names(text, slot, values[slot]))
        return ", ".join([text, *(self.afterthought(slot, values[slot]) for slot in unnamed)])

    def _asking_for_task(self, values: Mapping[str, Any], offered: Sequence[str]) -> str:
        def unfitness(example: Example) -> tuple[int, int, int]:
            slots = self._slots_in(example, values)
            strangers = len(example.mentions) - len(slots) + self._unmarked(example)
            return strangers, len(set(slots.values()) - set(offered)), len(set(offered) - set(slots.values()))

        rated = [(unfitness(each), each) for intent in self._task.intents for each in self._project.examples_of(intent)]
        best = min(rating for rating, _ in rated)
        example = self._pick([each for rating, each in rated if rating == best])
        slots = self._slots_in(example, values)
        return example.text({mention: self._words(slot, values[slot]) for mention, slot in slots.items()})

    def answer(self, slot: str, value: Any, *, correcting: bool = False, in_flow: bool = True) -> str:
        """Give a slot's value in a way that its mappings can take; outside a flow, never by asking for the task."""
        mappings = self._mappings(slot)
        if correcting and "from_llm" in self._filling.kinds(slot):
            return f"{word_for('corrects', self._project.language)} {self.afterthought(slot, value)}"
        if taught := self.intents_meaning(slot, value):
            return self.saying(self._rng.pick(taught))
        if isinstance(value, bool):
            return word_for("yes" if value else "no", self._project.language)
        # A slot that takes the whole text would take the words around the value too.
        if "from_text" in self._filling.kinds(slot) and not correcting:
            return str(as_written(value))
        if not (examples := self._carriers(mappings, correcting, in_flow)):
            return self._words(slot, value)
        example = self._pick(examples)
        return example.text({example.mentions[0]: self._words(slot, value)})

    def taught(self, slot: str, value: Any) -> list[str]:
        """An example that gives just this value, if there is one: NLU is the least likely to miss it."""
        examples = self._fitting(self._mappings(slot))
        own = (e for e in examples if alike(e.mentions[0].value, value) and e.intent not in self._project.tasks.started)
        own = (each for each in own if not _CORRECTS.search(each.intent))
        answering = self._project.tasks.answers
        return [each.text() for each in sorted(self._rng.shuffled(own), key=lambda e: e.intent not in answering)[:1]]

    def afterthought(self, slot: str, value: Any) -> str:
        """A value to add to a request, in as few words as will do, since more would blur the request's intent."""
        if "from_llm" in self._filling.kinds(slot):
            return f"{slot.replace('_', ' ')}: {self.answer(slot, value)}"
        needs_context = isinstance(value, int | float) or any(mapping.role for mapping in self._mappings(slot))
        return self.answer(slot, value) if needs_context else self._words(slot, value)

    def button(self, slot: str, value: Any, buttons: Sequence[Button]) -> Button | None:
        """The button that gives a slot this value."""
        tasks, mappings = self._project.tasks, self._mappings(slot)
        for button in buttons:
            payload = read_payload(button.payload or "")
            carried = [payload.values.get(name) for name in (slot, *(m.entity for m in mappings)) if name]
            carried += [m.value for m in mappings if m.type == "from_intent" and payload.intent in m.intents]
            if isinstance(value, bool) and payload.intent in (tasks.yes if value else tasks.no):
                return button
            if any(alike(as_written(each), as_written(value)) for each in (*carried, button.title, button.payload)):
                return button
        return None

    def can_say(self, slot: str, value: Any) -> bool:
        """Whether the project teaches words for this answer; where it does not, a button is the way it expects."""
        free = "from_text" in self._filling.kinds(slot)
        return bool(free or self.intents_meaning(slot, value) or self._carriers(self._mappings(slot), False, True))

    def names(self, text: str, slot: str, value: Any) -> bool:
        """Whether the text gives this value, in any of the project's words for it."""
        # "50" is in "50€", but not in "500" or "50.25".
        patterns = (rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)" for words in self._spellings(slot, value))
        return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)

    def rivals(self, text: str, slot: str, value: Any) -> list[str]:
        """The project's words in this text for values of the slot other than this one."""
        others = {m.words for m in self._filling.mentions(slot) if not alike(m.value, as_written(value))}
        return sorted(words for words in others if has_words(text, words))

    def _pick(self, examples: Sequence[Example]) -> Example:
        return self._manner.mistyped(self._rng.pick(self._manner.preferred(examples)))

    def intents_meaning(self, slot: str, value: Any) -> list[str]:
        """The intents, of those with examples, that stand for this value."""
        tasks, mappings = self._project.tasks, self._mappings(slot)
        meant = [i for m in mappings if m.type == "from_intent" and alike(m.value, value) for i in m.intents]
        if isinstance(value, bool):
            meant = meant or sorted(tasks.yes if value else tasks.no)
        return [intent for intent in meant if self._project.examples_of(intent)]

    def _unmarked(self, example: Example) -> bool:
        """Whether it names a number or a value with no annotation, which an extractor may find all the same."""
        text = " ".join(part for part in example.parts if isinstance(part, str)).casefold()
        return any(map(str.isdigit, text)) or not self._value_words.isdisjoint(re.findall(r"\w+", text))

    @cached_property
    def _value_words(self) -> set[str]:
        return {mention.words.casefold() for slot in self._task.slots for mention in self._filling.mentions(slot)}

    def _slots_in(self, example: Example, values: Mapping[str, Any]) -> dict[Mention, str]:
        """The slot that each mention would fill, where the customer has a value for it."""
        found: dict[Mention, str] = {}
        for mention in example.mentions:
            free = (slot for slot in values if slot not in found.values())
            if slot := next((s for s in free if any(_fills(m, example, mention) for m in self._mappings(s))), None):
                found[mention] = slot
        return found

    def _fitting(self, mappings: Sequence[SlotMapping]) -> list[Example]:
        entities = dict.fromkeys(mapping.entity for mapping in mappings if mapping.entity)
        single = (e for entity in entities for e in self._project.nlu.by_entity.get(entity, ()) if not e.mentions[1:])
        return [example for example in single if any(_fills(m, example, example.mentions[0]) for m in mappings)]

    def _carriers(self, mappings: Sequence[SlotMapping], correcting: bool, in_flow: bool) -> list[Example]:
        """The examples that name just this slot's entity, from the intents that are most like an answer."""
        tasks, fitting = self._project.tasks, self._fitting(mappings)
        intents = {example.intent for example in fitting}
        corrections = {intent for intent in intents if _CORRECTS.search(intent)} - tasks.started.keys()
        others = intents - corrections - tasks.started.keys() - set(self._task.intents) - tasks.closed
        ranks = (
            corrections if correcting else set(),
            others & {intent for mapping in mappings for intent in mapping.intents},
            {intent for intent in others if intent == "inform" or intent.partition("/")[0] not in tasks.answered},
            # Whatever it is called, an intent that is taught with a bare value is for answering.
            others & {example.intent for example in fitting if len(example.parts) == 1},
            intents & set(self._task.intents) if in_flow else set(),
        )
        chosen = next((rank for rank in ranks if rank), set())
        examples = [example for example in fitting if example.intent in chosen]
        return [example for example in examples if not self._unmarked(example)] or examples

    def spelt(self, slot: str, value: Any) -> str:
        """The value as it stands if the project's data has it so, or else another of its spellings."""
        return max(self._spellings(slot, value), key=lambda words: alike(words, value))

    def _spellings(self, slot: str, value: Any) -> list[str]:
        """The project's words for a value, which may be a code that nobody says; else the value itself."""
        written = str(as_written(value))
        return sorted({m.words for m in self._filling.mentions(slot) if m.value == written}) or [written]

    def _words(self, slot: str, value: Any) -> str:
        return self._rng.pick(self._spellings(slot, value))


def missing_words(customer: Customer, project: Project) -> Iterator[tuple[Location, str]]:
    """What the offline user would have to say but has no words for, by its place under `user:`."""
    task = project.tasks.task(customer.wants)
    if not customer.opening and not any(map(project.examples_of, task.intents)):
        yield ("wants",), f'no NLU example asks for "{customer.wants}"; give the user an "opening"'
    intents = project.names("intent") or ()
    for index, behaviour in enumerate(customer.behaviours):
        for slot in behaviour.volunteers or ():
            kinds = SlotFilling(project, task).kinds(slot)
            if kinds and kinds <= {"from_text", "from_intent"}:
                yield ("behaviours", index), f'"{slot}" takes a whole message, so it cannot be volunteered; remove it'
        if behaviour.cancels == () and not (project.tasks.ways_out() or project.domain.flows):
            yield ("behaviours", index), 'no rule or story cancels a form; give "cancels" an intent or a text'
        for words in (behaviour.digresses, *(behaviour.cancels or ())):
            if words and words in intents and not project.examples_of(words):
                yield ("behaviours", index), f'the intent "{words}" has no NLU examples; give a text instead'


def _fills(mapping: SlotMapping, example: Example, mention: Mention) -> bool:
    same_entity = (mapping.entity, mapping.role) == (mention.entity, mention.role)
    return mapping.type == "from_entity" and same_entity and mapping.allows(example.intent)
