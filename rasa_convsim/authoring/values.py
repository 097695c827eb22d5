"""The values that a project's own files suggest for a slot."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from rasa_convsim.conversation import alike
from rasa_convsim.files import read_yaml
from rasa_convsim.project import YAML_SUFFIXES, Project, Slot, files_under
from rasa_convsim.project.sections import as_list, as_map, items_of
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.values import as_written

Source = Literal["intent", "button", "category", "example", "lookup", "made_up"]

_MOST_FROM_A_LOOKUP = 20
_MADE_UP = (
    (("mail",), ("alex@example.com",)),
    (("phone", "telefon", "mobile", "handy"), ("2025550142", "+12025550142")),
    (("zip", "postcode", "postal", "plz"), ("10115",)),
    (("date", "datum", "day"), ("2031-03-14", "14.03.2031", "tomorrow")),
    (("time", "zeit"), ("14:30",)),
    (("last_name", "lastname", "surname", "family_name", "nachname"), ("Morgan",)),
    (("name",), ("Alex Morgan", "Alex")),
)
"""For slots on which the project is silent, by a part of the slot's name."""


@dataclass(frozen=True)
class Candidate:
    """A value, as NLU would deliver it. A validator may still reject it, or store it in another form."""

    value: Any
    source: Source


@dataclass(frozen=True)
class Stock:
    """The parts of a project's files that hold values, and that `Project` does not keep."""

    domain: tuple[dict[str, Any], ...]
    data: tuple[dict[str, Any], ...]

    @classmethod
    def read(cls, project: Project) -> "Stock":
        layout = project.layout
        domain, data = (
            tuple(as_map(read_yaml(path).data) for path in files_under(part) if path.suffix in YAML_SUFFIXES)
            for part in (layout.domain, layout.data)
        )
        return cls(domain, data)

    def declared(self, section: str) -> Mapping[str, Any]:
        return {name: entry for file in self.domain for name, entry in as_map(file.get(section)).items()}

    def listed(self, kind: str, name: str | None) -> list[str]:
        """The lines of a `lookup` or `synonym` block."""
        blocks = (block for block in items_of(self.data, "nlu") if kind in block and as_written(block[kind]) == name)
        lines = (line.strip() for block in blocks for line in str(block.get("examples") or "").splitlines())
        return [line[1:].strip() for line in lines if line.startswith("-") and line[1:].strip()]


def candidates(project: Project, slot: str, stock: Stock | None = None) -> list[Candidate]:
    """The likeliest to be accepted first, and "yes" before "no". Pass a `Stock` to spare reading the files again."""
    declared = project.domain.slots.get(slot)
    if declared is None:
        return []
    found: list[Candidate] = []
    for each in _suggested(project, slot, declared, stock or Stock.read(project)):
        if each.value not in (None, "") and not any(alike(each.value, other.value) for other in found):
            found.append(each)
    return sorted(found, key=lambda each: each.value is False) or list(_made_up(slot, declared))


def _suggested(project: Project, name: str, slot: Slot, stock: Stock) -> Iterator[Candidate]:
    by_entity = [mapping for mapping in slot.mappings if mapping.type == "from_entity"]
    # A slot that takes the whole text, or that code fills, often has an entity of its own name.
    entities = [(mapping.entity, mapping.role) for mapping in by_entity] or [(name, None)]
    yield from (Candidate(mapping.value, "intent") for mapping in slot.mappings if mapping.type == "from_intent")
    for payload in _payloads(project, name, stock):
        carried = read_payload(payload).values
        keys = (name, *(entity for entity, _ in entities))
        yield from (Candidate(carried[key], "button") for key in keys if key in carried)
        if not payload.startswith("/") and "{" not in payload:
            yield Candidate(payload, "button")
    categories = as_list(as_map(stock.declared("slots").get(name)).get("values"))
    yield from (Candidate(value, "category") for value in categories if value != "__other__")
    mentions = (mention for example in project.examples for mention in example.mentions)
    own = [mention for mention in mentions if any(mention.entity == entity for entity, _ in entities)]
    own.sort(key=lambda mention: (mention.entity, mention.role) not in entities)
    yield from (Candidate(value, "example") for value in dict.fromkeys(mention.value for mention in own))
    synonyms = [str(as_written(block["synonym"])) for block in items_of(stock.data, "nlu") if "synonym" in block]
    meant = {words.lower(): value for value in synonyms for words in stock.listed("synonym", value)}
    meant |= {mention.words.lower(): mention.value for mention in own}
    for entity, _ in entities:
        listed = stock.listed("lookup", entity)[:_MOST_FROM_A_LOOKUP]
        yield from (Candidate(meant.get(words.lower(), words), "lookup") for words in listed)
    if any(mapping.type == "from_text" for mapping in slot.mappings):
        intents = (intent for mapping in slot.mappings if mapping.type == "from_text" for intent in mapping.intents)
        examples = (example for intent in intents for example in project.examples_of(intent)[:5])
        yield from (Candidate(example.text(), "example") for example in examples)
        yield from _made_up(name, slot)


def _payloads(project: Project, slot: str, stock: Stock) -> Iterator[str]:
    """Those of the buttons that come with the question for the slot."""
    responses = stock.declared("responses")
    for name in (f"utter_ask_{slot}", *(f"utter_ask_{form}_{slot}" for form in project.domain.forms)):
        for variation in map(as_map, as_list(responses.get(name))):
            for button in map(as_map, as_list(variation.get("buttons"))):
                payload = str(as_written(button.get("payload") or ""))
                yield payload.replace("{{", "{").replace("}}", "}") if "{{" in payload else payload


def _made_up(name: str, slot: Slot) -> Iterator[Candidate]:
    if slot.type == "bool":
        yield from (Candidate(value, "made_up") for value in (True, False))
        return
    hinted = [value for hints, values in _MADE_UP if any(hint in name.lower() for hint in hints) for value in values]
    counts = slot.type == "float" or any(mapping.entity == "number" for mapping in slot.mappings)
    plain = ("2", "25") if counts else ("Garden Lane", "12345", "2", "The blue one next to the garden gate")
    yield from (Candidate(value, "made_up") for value in (*hinted, *plain))
