"""The explorer's words, drawn by seed from the project's data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from rasa_convsim.authoring.exploring.ground import Cue, Ground, Task
from rasa_convsim.authoring.exploring.walks import Step
from rasa_convsim.authoring.values import Candidate, candidates
from rasa_convsim.conversation import Button, Purpose
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.phrasebook import Phrasebook
from rasa_convsim.users.rng import Rng

T = TypeVar("T")

_WORDINGS = 3
_MOST_VALUES = 8


class Wording:
    """Offers several ways to say a thing, since NLU may miss one, and that is not what is being looked for."""

    def __init__(self, ground: Ground, seed: int) -> None:
        self._ground = ground
        self._rng = Rng(seed)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._rng.below(2**30))

    def phrases(self, task: Task) -> Phrasebook:
        return Phrasebook(self._ground.project, task.wish, self._rng)

    def sayings(self, cue: Cue, purpose: Purpose, at: str | None = None) -> list[Step]:
        """A few examples that name just the cue's entities, and then its payload, which NLU cannot mistake."""
        examples = self._ground.project.examples_of(cue.intent)
        fitting = [each for each in examples if {mention.entity for mention in each.mentions} == cue.entities]
        texts = [each.text() for each in self.shuffled(fitting or examples)[:_WORDINGS]]
        # A payload picks none of a retrieval intent's responses, and without its values a rule may not apply.
        if not cue.entities and not any("/" in each.intent for each in examples) and (fitting or not examples):
            texts.append(f"/{cue.intent}")
        return [Step(text, purpose, cue.intent, at=at) for text in texts]

    def openings(self, task: Task) -> list[Step]:
        if task.opening:
            return [Step(task.opening, "opens")]
        return [step for intent in self.shuffled(task.wish.intents) for step in self.sayings(Cue(intent), "opens")]

    def values(self, task: Task, slot: str) -> list[Candidate]:
        """The settings' values, and then the project's; only among examples does the seed choose."""
        ground = self._ground
        found = candidates(ground.project, slot, ground.stock)
        drawn = iter(self.shuffled(each for each in found if each.source == "example"))
        mixed = [next(drawn) if each.source == "example" else each for each in found]
        given = (Candidate(value, "made_up") for value in ground.settings.facts.get(slot, ()))
        return [*given, *mixed[:_MOST_VALUES], *self._made_to_fit(task, slot)]

    def _made_to_fit(self, task: Task, slot: str) -> list[Candidate]:
        """A last resort, from the validator's source."""
        validator = self._ground.code.validator([f"validate_{flow}" for flow in task.wish.flows], slot)
        texts = [each for each in validator.suggestions if validator.accepts(each) is not False] if validator else []
        return [Candidate(text, "made_up") for text in texts[:_WORDINGS]]

    def answers(self, task: Task, slot: str, values: Sequence[Candidate], buttons: Sequence[Button]) -> list[Step]:
        """Each value typed and pressed, and the buttons that stand for none of them."""
        facts = self._ground.settings.facts.get(slot, ())
        guesses = [each for each in values if each.source == "made_up" and each.value not in facts]
        pressed = [_sent(each) for each in buttons if self.may_press(each)]
        pairs = [
            *self._said(task, slot, [each for each in values if each not in guesses], buttons),
            *((text, text) for text in pressed if read_payload(text).intent not in self._elsewhere()),
            *self._said(task, slot, guesses, buttons),
        ]
        steps: dict[str, Step] = {}
        for text, value in pairs:
            steps.setdefault(text, Step(text, "answers", slot=slot, value=value, at=slot))
        return list(steps.values())

    def _said(
        self, task: Task, slot: str, values: Sequence[Candidate], buttons: Sequence[Button]
    ) -> Iterator[tuple[str, Any]]:
        phrases = self.phrases(task)
        for each in values:
            button = phrases.button(slot, each.value, buttons)
            if button is None or phrases.can_say(slot, each.value):
                yield phrases.answer(slot, each.value), each.value
            if payload := _sent(button) if button else self._meant(task, slot, each):
                yield payload, each.value

    def may_press(self, button: Button) -> bool:
        text = _sent(button)
        return bool(text.strip()) and read_payload(text).intent not in self._ground.avoided

    def _elsewhere(self) -> set[str]:
        ground = self._ground
        return (ground.requests | {row[0] for row in ground.ways_out}) - ground.answers

    def _meant(self, task: Task, slot: str, candidate: Candidate) -> str | None:
        mappings = task.wish.mappings(slot, self._ground.project)
        intents = (
            each for m in mappings if m.type == "from_intent" and m.value == candidate.value for each in m.intents
        )
        return next((f"/{intent}" for intent in intents), None)


def _sent(button: Button) -> str:
    return button.payload or button.title
