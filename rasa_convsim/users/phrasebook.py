"""The offline user's words. They come from the scenario and the project's NLU data, and so are in its language."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rasa_convsim.conversation import Button, alike
from rasa_convsim.files import Location
from rasa_convsim.project import Example, Mention, Project, SlotMapping
from rasa_convsim.scenario import Customer
from rasa_convsim.users.manner import Manner
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wish import Wish, yes_and_no
from rasa_convsim.values import as_written


class Phrasebook:
    """Puts one customer's wishes and facts into words."""

    def __init__(self, project: Project, wish: Wish, rng: Rng, manner: Manner | None = None) -> None:
        self._manner = manner or Manner(None, 0)
        self._project = project
        self._wish = wish
        self._rng = rng

    def saying(self, intent_or_text: str) -> str:
        """An example of the intent, best one that names no values; any other text is said as it stands."""
        examples = self._project.examples_of(intent_or_text)
        plain = [example for example in examples if not example.mentions]
        return self._pick(plain or examples).text() if examples else intent_or_text

    def request(self, values: Mapping[str, Any], offered: Sequence[str]) -> str:
        """Ask for the wish, naming the offered slots and, if the examples allow it, no others."""

        def unfitness(example: Example) -> tuple[int, int, int]:
            slots = self._slots_in(example, values)
            strangers = len(example.mentions) - len(slots)
            return strangers, len(set(slots.values()) - set(offered)), len(set(offered) - set(slots.values()))

        examples = [example for intent in self._wish.intents for example in self._project.examples_of(intent)]
        best = min(map(unfitness, examples))
        example = self._pick([example for example in examples if unfitness(example) == best])
        slots = self._slots_in(example, values)
        return example.text({mention: self._words(slot, values[slot]) for mention, slot in slots.items()})

    def answer(self, slot: str, value: Any, *, correcting: bool = False, in_flow: bool = True) -> str:
        """Give a slot's value in a way that its mappings can take; outside a flow, never by asking for the wish."""
        mappings = self._mappings(slot)
        if taught := self._intents_meaning(mappings, value):
            return self.saying(self._rng.pick(taught))
        # A slot that takes the whole text would take the words around the value too.
        if any(mapping.type == "from_text" for mapping in mappings) and not correcting:
            return str(as_written(value))
        if not (examples := self._carriers(mappings, correcting, in_flow)):
            return self._words(slot, value)
        example = self._pick(examples)
        return example.text({example.mentions[0]: self._words(slot, value)})

    def afterthought(self, slot: str, value: Any) -> str:
        """A value to add to a request, in as few words as will do, since more would blur the request's intent."""
        needs_context = isinstance(value, int | float) or any(mapping.role for mapping in self._mappings(slot))
        return self.answer(slot, value) if needs_context else self._words(slot, value)

    def button(self, slot: str, value: Any, buttons: Sequence[Button]) -> Button | None:
        """The button that gives a slot this value."""
        mappings = self._mappings(slot)
        for button in buttons:
            payload = read_payload(button.payload or "")
            carried = [payload.values.get(name) for name in (slot, *(m.entity for m in mappings)) if name]
            carried += [m.value for m in mappings if m.type == "from_intent" and payload.intent in m.intents]
            if isinstance(value, bool) and payload.intent == ("affirm" if value else "deny"):
                return button
            if any(alike(as_written(each), as_written(value)) for each in (*carried, button.title, button.payload)):
                return button
        return None

    def can_say(self, slot: str, value: Any) -> bool:
        """Whether the project teaches words for this answer; where it does not, a button is the way it expects."""
        mappings = self._mappings(slot)
        free = any(mapping.type == "from_text" for mapping in mappings)
        return bool(free or self._intents_meaning(mappings, value) or self._carriers(mappings, False, True))

    def names(self, text: str, slot: str, value: Any) -> bool:
        """Whether the text gives this value, in any of the project's words for it."""
        # "50" is in "50€", but not in "500" or "50.25".
        patterns = (rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)" for words in self._spellings(slot, value))
        return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)

    def way_out(self, choices: Sequence[str]) -> list[str]:
        """The intents or texts with which to cancel: the project's own row of them, or else one said twice."""
        ways = _ways_out(self._project)
        first = self._rng.pick(choices or [way[0] for way in ways])
        way = next((way for way in ways if way[0] == first), (first,))
        return list(way) if len(way) > 1 else [first, first]

    def rivals(self, text: str, slot: str, value: Any) -> list[str]:
        """The project's words in this text for values of the slot other than this one."""
        entities = {mapping.entity for mapping in self._mappings(slot)}
        mentions = (m for example in self._project.examples for m in example.mentions if m.entity in entities)
        others = {m.words for m in mentions if not alike(m.value, as_written(value))}
        return sorted(words for words in others if re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.IGNORECASE))

    def _pick(self, examples: Sequence[Example]) -> Example:
        return self._manner.mistyped(self._rng.pick(self._manner.preferred(examples)))

    def _mappings(self, slot: str) -> list[SlotMapping]:
        return self._wish.mappings(slot, self._project)

    def _intents_meaning(self, mappings: Sequence[SlotMapping], value: Any) -> list[str]:
        meant = [i for m in mappings if m.type == "from_intent" and alike(m.value, value) for i in m.intents]
        if isinstance(value, bool):
            meant = meant or ["affirm" if value else "deny"]
        return [intent for intent in meant if self._project.examples_of(intent)]

    def _slots_in(self, example: Example, values: Mapping[str, Any]) -> dict[Mention, str]:
        """The slot that each mention would fill, where the customer has a value for it."""
        found: dict[Mention, str] = {}
        for mention in example.mentions:
            free = (slot for slot in values if slot not in found.values())
            if slot := next((s for s in free if any(_fills(m, example, mention) for m in self._mappings(s))), None):
                found[mention] = slot
        return found

    def _carriers(self, mappings: Sequence[SlotMapping], correcting: bool, in_flow: bool) -> list[Example]:
        """The examples that name just this slot's entity, from the intents that are most like an answer."""
        routes = self._project.routes
        fitting = [
            example
            for example in self._project.examples
            if len(example.mentions) == 1 and any(_fills(m, example, example.mentions[0]) for m in mappings)
        ]
        intents = {example.intent for example in fitting}
        corrections = {intent for intent in intents if re.search("[ck]orr[ei]", intent.lower())} - set(routes.starts)
        others = intents - corrections - set(routes.starts) - set(self._wish.intents) - yes_and_no(self._project)
        ranks = (
            corrections if correcting else set(),
            others & {intent for mapping in mappings for intent in mapping.intents},
            {intent for intent in others if intent == "inform" or intent.partition("/")[0] not in routes.answered},
            # Whatever it is called, an intent that is taught with a bare value is for answering.
            others & {example.intent for example in fitting if len(example.parts) == 1},
            intents & set(self._wish.intents) if in_flow else set(),
        )
        chosen = next((rank for rank in ranks if rank), set())
        return [example for example in fitting if example.intent in chosen]

    def _spellings(self, slot: str, value: Any) -> list[str]:
        """The project's words for a value, which may be a code that nobody says; else the value itself."""
        entities = {mapping.entity for mapping in self._mappings(slot)}
        written = str(as_written(value))
        mentions = (mention for example in self._project.examples for mention in example.mentions)
        return sorted({m.words for m in mentions if m.entity in entities and m.value == written}) or [written]

    def _words(self, slot: str, value: Any) -> str:
        return self._rng.pick(self._spellings(slot, value))


def missing_words(customer: Customer, project: Project) -> Iterator[tuple[Location, str]]:
    """What the offline user would have to say but has no words for, by its place under `user:`."""
    if not customer.opening and not any(map(project.examples_of, Wish.of(customer.wants, project).intents)):
        yield ("wants",), f'no NLU example asks for "{customer.wants}"; give the user an "opening"'
    intents = project.names("intent") or ()
    for index, behaviour in enumerate(customer.behaviours):
        for slot in behaviour.volunteers or ():
            kinds = {mapping.type for mapping in Wish.of(customer.wants, project).mappings(slot, project)}
            if kinds and kinds <= {"from_text", "from_intent"}:
                yield ("behaviours", index), f'"{slot}" takes a whole message, so it cannot be volunteered; remove it'
        if behaviour.cancels == () and not _ways_out(project):
            yield ("behaviours", index), 'no rule or story cancels a form; give "cancels" an intent or a text'
        for words in (behaviour.digresses, *(behaviour.cancels or ())):
            if words and words in intents and not project.examples_of(words):
                yield ("behaviours", index), f'the intent "{words}" has no NLU examples; give a text instead'


def _ways_out(project: Project) -> list[tuple[str, ...]]:
    ways = [way for way in project.routes.cancelling if all(map(project.examples_of, way))]
    # "No" and "out of scope" may end a form too, but they do not say "stop".
    return [way for way in ways if way[0] not in ("deny", "out_of_scope", "nlu_fallback")] or ways


def _fills(mapping: SlotMapping, example: Example, mention: Mention) -> bool:
    same_entity = (mapping.entity, mapping.role) == (mention.entity, mention.role)
    return mapping.type == "from_entity" and same_entity and mapping.allows(example.intent)
