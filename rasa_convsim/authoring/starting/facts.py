"""The values that a customer gives for a slot: those most likely to be understood and accepted."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rasa_convsim.authoring.starting.drafts import Data
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.authoring.validators import Validator, samples
from rasa_convsim.authoring.values import Candidate, candidates
from rasa_convsim.conversation import alike
from rasa_convsim.project import SlotMapping
from rasa_convsim.values import as_written

_PRETRAINED: dict[str, dict[str, tuple[str, ...]]] = {
    "Duckling": {
        "number": ("2", "3"),
        "amount-of-money": ("$20", "$30"),
        "time": ("2031-03-14", "2031-04-15"),
        "email": ("alex@example.com", "sam@example.com"),
        "phone-number": ("2025550142", "2025550143"),
        "url": ("https://example.com", "https://example.org"),
        "distance": ("5 km", "8 km"),
        "duration": ("2 hours", "3 hours"),
        "credit-card-number": ("4111111111111111",),
    },
    "SpacyEntity": {"PERSON": ("John Smith",), "PER": ("Anna Schmidt",), "GPE": ("London",), "LOC": ("Berlin",)},
}
"""What extractors find that need no examples, by the entity."""

_NUMBER = re.compile(r"-?\d{1,12}(\.\d+)?")


@dataclass(frozen=True)
class Supply:
    """What can be said for one slot."""

    values: tuple[Any, ...]
    """The best first."""
    trusted: bool
    """There is reason to think that they will be taken."""
    verbatim: bool
    """The slot will hold them as they are."""
    exclusive: bool = False
    """They name things, so a validator may refuse one that another slot has, as for where from and where to."""

    def first_beside(self, taken: Collection[Any]) -> Any:
        """The best value, given what other slots hold."""
        free = [each for each in self.values if not (self.exclusive and any(alike(each, other) for other in taken))]
        return (free or self.values)[0]

    def rank(self, value: Any) -> int | None:
        return next((index for index, each in enumerate(self.values) if alike(each, value)), None)

    def check(self, slot: str, value: Any) -> str | Data:
        """What `slot_was_set` may ask without failing a validator that converts or respells."""
        if not self.verbatim:
            return slot
        if _NUMBER.fullmatch(text := str(as_written(value))):
            number = float(text) if "." in text else int(text)
            return {"name": slot, "min": number, "max": number}
        return {"name": slot, "value": value}


def supply(survey: Survey, form: str, slot: str) -> Supply:
    """The slot's values while this form asks for it."""
    domain = survey.project.domain
    declared = domain.slots.get(slot)
    if declared is None:
        return Supply((), trusted=False, verbatim=False)
    mappings = [each for each in declared.mappings if each.applies_in(form)]
    kinds = {each.type for each in mappings}
    validator = survey.code.validator({f"validate_{form}", "action_validate_slot_mappings"} & domain.actions, slot)
    pretrained = list(_pretrained(survey, mappings))
    found = [
        each for each in candidates(survey.project, slot, survey.stock) if isinstance(each.value, str | int | float)
    ]
    said = [*_taught(survey, found, mappings), *pretrained, *_from_regexes(survey, mappings)]
    meant = _meant(found, mappings)
    # Beside an entity, "yes" means something like "the same as last time".
    own = [*said, *meant] if "from_entity" in kinds and declared.type != "bool" else [*meant, *said]
    guesses = _guesses(survey, form, found, mappings)
    can_guess = "from_text" in kinds or declared.type == "bool"
    values, trusted = _likely(own, guesses if can_guess else [], validator or Validator())
    # What Duckling delivers is not what was typed.
    if validator and not pretrained:
        spare = [*guesses, *validator.suggestions] if "from_text" in kinds else []
        sure = [value for value in (*values, *own, *spare) if validator.accepts(value)]
        possible = [value for value in values if validator.accepts(value) is None]
        # That a validator refuses all of the project's own values is a fault for the scenario to show.
        values, trusted = sure or possible or values, bool(sure) or (trusted and bool(possible or own))
    pressed = "from_text" in kinds and any(each.source == "button" for each in found)
    plain = len(kinds) == 1 and kinds <= {"from_entity", "from_text", "from_intent"} and declared.type != "list"
    distinct = [value for index, value in enumerate(values) if not any(alike(value, each) for each in values[:index])]
    verbatim = plain and not (validator or pretrained or pressed)
    exclusive = bool(distinct) and distinct[0] not in (*meant, *guesses)
    return Supply(tuple(distinct or guesses), trusted, verbatim, exclusive)


def _meant(found: Sequence[Candidate], mappings: Sequence[SlotMapping]) -> list[Any]:
    """The values that an intent stands for; a refusal's last, since it may end the errand."""
    refusals = [each.value for each in mappings if "deny" in each.intents]
    return sorted((each.value for each in found if each.source == "intent"), key=lambda value: value in refusals)


def _taught(survey: Survey, found: Sequence[Candidate], mappings: Sequence[SlotMapping]) -> list[Any]:
    """The values in the project's buttons and NLU data."""
    examples, entities = survey.project.examples, {each.entity for each in mappings if each.entity}
    mentioned = {mention.value for each in examples for mention in each.mentions if mention.entity in entities}
    # An intent such as `inform` holds the answers to every question, not only to this one.
    foreign = {each.text() for each in examples if entities or each.mentions} - mentioned
    if not entities:
        foreign -= {mention.value for each in examples for mention in each.mentions}
    buttons = [each.value for each in found if each.source == "button"]
    rest = [each for each in found if each.source in ("category", "example", "lookup")]
    values = [*buttons, *_modest_first([c.value for c in rest if c.source != "example" or c.value not in foreign])]
    # NLU may not extract a button's or a category's value when it is typed.
    return sorted(values, key=lambda value: not any(alike(value, each) for each in mentioned))


def _modest_first(values: list[Any]) -> list[Any]:
    """Of many amounts, one that is small but not the smallest is the likeliest to be within every limit."""
    amounts = sorted((value for value in values if re.fullmatch(r"[1-9]\d{0,8}", str(value))), key=int)
    if len(amounts) < 3 or len(amounts) * 2 < len(values):
        return values
    start = len(amounts) // 3
    return [*amounts[start:], *(value for value in values if value not in amounts[start:])]


def _guesses(survey: Survey, form: str, found: Sequence[Candidate], mappings: Sequence[SlotMapping]) -> list[Any]:
    guesses = [each.value for each in found if each.source == "made_up"]
    # A validator may want letters only, and one word is a name too.
    guesses.sort(key=lambda value: value not in ("Morgan", "Alex"))
    barred = {*survey.project.domain.ignored_intents.get(form, ()), *(i for m in mappings for i in m.not_intents)}
    if not barred or " " not in str(next(iter(guesses), "")):
        return guesses
    # NLU could take made-up words for a barred intent, so a sentence that it knows is safer.
    intents = [each for each in (*survey.project.routes.starting(form), "inform") if each not in barred]
    known = (example for intent in intents for example in survey.project.examples_of(intent) if not example.mentions)
    return [*[example.text() for example in known][:1], *guesses]


def _likely(own: Sequence[Any], guesses: Sequence[Any], validator: Validator) -> tuple[list[Any], bool]:
    """The values that fit what the validator names, and whether they can be relied on."""
    if own and isinstance(own[0], bool):
        return list(own), True
    if validator.choices:
        listed = [value for value in own if any(alike(as_written(value), each) for each in validator.choices)]
        if listed or guesses:
            return [*listed, *(validator.choices if guesses else ())], True
    values = [*own, *guesses]
    if validator.patterns:
        made = validator.matches if guesses else []
        fitting = [v for v in (*values, *made) if any(re.search(p, str(as_written(v))) for p in validator.patterns)]
        if fitting:
            return _within_bounds(fitting, validator), True
    if validator.numeric and (numbers := [value for value in own or guesses if _NUMBER.fullmatch(str(value))]):
        middle = [str(int(sum(validator.bounds[:2]) // 2))] if guesses and len(validator.bounds) > 1 else []
        return _within_bounds([*numbers, *middle], validator), True
    return list(own or guesses), bool(own or (guesses and not validator.picky))


def _within_bounds(values: Sequence[Any], validator: Validator) -> list[Any]:
    if len(validator.bounds) < 2:
        return list(values)
    low, high = validator.bounds[0], validator.bounds[-1]
    return [value for value in values if _NUMBER.fullmatch(str(value)) and low < float(value) < high] or list(values)


def _pretrained(survey: Survey, mappings: Sequence[SlotMapping]) -> Iterator[str]:
    for component, known in _PRETRAINED.items():
        if survey.has(component):
            yield from (value for each in mappings for value in known.get(each.entity or "", ()))


def _from_regexes(survey: Survey, mappings: Sequence[SlotMapping]) -> Iterator[str]:
    if survey.has("RegexEntityExtractor"):
        patterns = (line for each in mappings if each.entity for line in survey.stock.listed("regex", each.entity))
        yield from (text for pattern in patterns for text in samples(pattern))
