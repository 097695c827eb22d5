"""Values that a customer could give: from the project's data, from the assistant's own words, or made up."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import regex  # type: ignore[import-untyped]
from rstr import Rstr

from rasa_convsim.files import read_yaml
from rasa_convsim.project import Slot, SlotMapping
from rasa_convsim.project.conditions import comparisons, holds
from rasa_convsim.project.words import pattern_for, word_for
from rasa_convsim.users.acts import Act, Source
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.values import as_written

_MOST_OF_A_SOURCE = 8
_EQUALITIES = ("=", "==", "is", "!=", "is not")
_DATE_FORMAT = re.compile(r"\b(?:DD|MM|YYYY|JJ|TT|AAAA)([-/.])(?:DD|MM|JJ)\1(?:DD|JJ|YY(?:YY)?|AAAA|JJJJ)\b", re.I)
_DATE_FIELDS = {"YYYY": "%Y", "AAAA": "%Y", "JJJJ": "%Y", "YY": "%y", "MM": "%m", "DD": "%d", "JJ": "%d", "TT": "%d"}


@dataclass(frozen=True)
class Candidate:
    """A value, as NLU would deliver it. A validator may still refuse it, or store it in another form."""

    value: Any
    source: Source

    @property
    def is_made_up(self) -> bool:
        return self.source in ("made_up", "today")


Valued = TypeVar("Valued", bound=Candidate | Act)


def candidates(filling: SlotFilling, name: str, form: str | None = None, question: str = "") -> list[Candidate]:
    """The values for a slot or an entity, the likeliest to be accepted first, and "yes" before "no"."""
    project, mappings = filling.project, filling.mappings(name)
    slot = project.domain.slots.get(name, Slot("any"))
    # A slot that takes the whole text, or that code fills, often has an entity of its own name.
    entities = [(m.entity, m.role) for m in mappings if m.entity] or [(name, None)]
    names = [entity for entity, _ in entities]
    mentions = sorted(project.nlu.mentions(names), key=lambda m: (m.entity, m.role) not in entities)
    taught = list(dict.fromkeys(mention.value for mention in mentions))
    asker = project.domain.asker(form, name) or ""
    buttons = [value for payload in project.domain.payloads.get(asker, ()) for value in _sent(payload, name, *names)]
    listed = (words for entity in names for words in project.nlu.lookups.get(entity, ())[:_MOST_OF_A_SOURCE])
    patterns = [pattern for entity in dict.fromkeys((*names, name)) for pattern in project.nlu.regexes.get(entity, ())]
    step = filling.collect(name)
    described, rejections = step.description if step else "", (*(step.rejections if step else ()), *slot.rejections)
    flows = (project.domain.flows[flow] for flow in filling.task.flows if flow in project.domain.flows)
    conditions = [*(condition for flow in flows for condition in flow.conditions), *rejections]
    compared = [each for condition in conditions for each in comparisons(condition) if each.slot == name and each.sign]
    patterns += [each.literal for each in compared if each.sign == "matches"]
    limits = [each.literal for each in compared if isinstance(each.literal, float)]
    by_intent = (m for m in mappings if m.type == "from_intent")
    meant = sorted(by_intent, key=lambda m: m.value is False or not project.tasks.no.isdisjoint(m.intents))
    asked = question or project.domain.texts.get(asker, "")
    # CALM's slots often begin with their flow's name, whose words say nothing of the value.
    kind = kind_of(name.removeprefix(f"{form}_"), described, asked) if step else kind_of(name, *names, asked)
    made_up = [word_for(each, project.language) if each == "tomorrow" else each for each in kind["values"]]
    if slot.type == "float" and not any(map(str.isdigit, made_up[:1])):
        made_up = [*kind_of("number")["values"], *made_up]
    kinds = filling.kinds(name)
    closed = slot.type == "bool" or slot.values or kinds == {"from_intent"}
    fitting = [each for each in made_up if any(_matches(pattern, each) for pattern in patterns)]
    found: list[tuple[Source, Iterable[Any]]] = [
        # NLU may not extract a button's or a category's value when it is typed.
        ("button", sorted(buttons, key=lambda value: value not in taught)),
        ("category", sorted((v for v in slot.values if v != "__other__"), key=lambda value: value not in taught)),
        ("category", [each.literal for each in compared if each.sign in _EQUALITIES and isinstance(each.literal, str)]),
        ("heard", heard_in(described)),
        ("heard", re.findall(kind["shown"], question, re.IGNORECASE)[:_MOST_OF_A_SOURCE] if "shown" in kind else []),
        ("example", _modest_first(taught)[:_MOST_OF_A_SOURCE]),
        ("lookup", (project.nlu.synonyms.get(words.lower(), words) for words in listed)),
        ("example", _unannotated(filling, [*patterns, *filter(None, [kind.get("written")])])),
        ("made_up", [*fitting, *(text for pattern in patterns for text in samples(pattern))]),
        # Many bookings can be made only a little ahead. One of three days in a row is a working day.
        ("today", _as_asked(asked, [date.today() + timedelta(days) for days in (2, 3, 4)])),
        ("example", [] if kind["named"] else _whole_answers(filling, mappings, kind)),
        ("made_up", [] if closed or (taught and not kind["named"] and "from_text" not in kinds) else made_up),
        ("example", _whole_answers(filling, mappings, kind)),
        ("limit", [f"{limit + beside:.15g}" for limit in limits for beside in (1, -1)]),
    ]
    # Beside an entity, "yes" means something like "the same as last time".
    place = len(found) if "from_entity" in kinds and slot.type != "bool" else 0
    found.insert(place, ("intent", [*(m.value for m in meant), *[True, False] * (slot.type == "bool")]))
    every = distinct(Candidate(value, source) for source, values in found for value in values)
    return [each for each in every if not any(holds(rule, {name: each.value}) for rule in rejections)]


def distinct(found: Iterable[Valued]) -> list[Valued]:
    """The first of each value that can be said."""
    first: dict[str, Valued] = {}
    for each in found:
        if isinstance(each.value, str | int | float) and each.value != "":
            first.setdefault(str(as_written(each.value)).casefold(), each)
    return list(first.values())


def kind_of(*names: str) -> dict[str, Any]:
    """The entry of `kinds.yml` for the first of these names or questions that tells a kind."""
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name) for name in names)
    *kinds, unknown = _kinds()
    return next((kind for name in spaced for kind in kinds if re.search(kind["named"], name, re.I)), unknown)


@cache
def _kinds() -> list[dict[str, Any]]:
    return list(read_yaml(Path(__file__).with_name("kinds.yml")).data)


def _sent(payload: str, *names: str) -> list[Any]:
    if not payload.startswith("/"):
        return [] if "{" in payload else [payload]
    return [value for name, value in read_payload(payload).values.items() if name in names]


def _whole_answers(filling: SlotFilling, mappings: Sequence[SlotMapping], kind: dict[str, Any]) -> list[str]:
    """Examples for a slot that takes the text of certain intents. `inform` holds the answers to every question."""
    intents = (intent for mapping in mappings if mapping.type == "from_text" for intent in mapping.intents)
    texts = (each.text() for intent in intents for each in filling.project.examples_of(intent) if not each.mentions)
    return [text for text in texts if re.search(kind.get("shape", r"^\D+$"), text)][:3]


def _unannotated(filling: SlotFilling, patterns: Sequence[str]) -> list[str]:
    """What these patterns find in the examples of answers. For Duckling or a regex, nobody annotates them."""
    project, found = filling.project, list[str]()
    texts = [each.text() for intent in sorted(project.tasks.answers) for each in project.examples_of(intent)[:300]]
    for pattern in patterns:
        with suppress(regex.error, TimeoutError):
            found += [match[0] for match in regex.finditer(pattern, "\n".join(texts), timeout=1)]
    return list(dict.fromkeys(found))[:_MOST_OF_A_SOURCE]


def _modest_first(values: list[Any]) -> list[Any]:
    """Of many amounts, one that is small but not the smallest is the likeliest to be within every limit."""
    amounts = sorted((value for value in values if re.fullmatch(r"[1-9]\d{0,8}", str(value))), key=int)
    if len(amounts) < 3 or len(amounts) * 2 < len(values):
        return values
    start = len(amounts) // 3
    return [*amounts[start:], *(value for value in values if value not in amounts[start:])]


def heard_in(text: str, *, refusal: bool = False) -> list[str]:
    """The examples, formats and choices that a message names. A refusal's numbers are taken for limits."""
    found = _as_asked(text[:4000], [date(2031, 3, 14), date(2031, 3, 21), date(1990, 3, 14)])
    text = _DATE_FORMAT.sub(")", text[:4000].replace("**", ""))
    examples = re.findall(rf"{pattern_for('example').pattern}[:,]?\s+((?:[^.!?؟)\n]|\.\w)+)", text, re.IGNORECASE)[:2]
    lists = [part for part in re.findall(r"[:(]\s*((?:[^.!?؟:()\n]|\.\w)+)", text) if len(_items(part)) > 1]
    found += [item for part in (*examples, *lists) for item in _items(part)]
    found += re.findall(r"(?m)^\s*(?:[-*•]|\d+[.)])\s+([^:(\n]{1,40}?)\s*(?:[:(]| - |$)", text)
    found += re.findall(r"(?<!\w)[\"'“«]([^\"'”»\n]{1,40})[\"'”»](?!\w)", text)
    for row in re.finditer(rf"((?:[\w-]+[,،] )*[\w-]+),? {pattern_for('or').pattern} (?:an? |the )?([\w-]+)", text):
        found += [*_items(row[1]), row[2]] if refusal or text[row.end() :].startswith(("?", "؟")) else []
    found += [("1234567890" * 3)[: int(n)] for n in re.findall(r"\b(\d\d?)\+?[- ](?:digit|chiffre|stell)", text)]
    found += re.findall(r"(?<![\w.,])\d+(?::\d\d)?(?![\w,]|\.\d)", text)[:3] if refusal else []
    return [each for each in dict.fromkeys(found) if each][: 2 * _MOST_OF_A_SOURCE]


def _as_asked(text: str, days: Sequence[date]) -> list[str]:
    """The days in each date format that a message names."""
    formats = ((found[1], found[0].upper()) for found in _DATE_FORMAT.finditer(text))
    layouts = (mark.join(map(_DATE_FIELDS.__getitem__, fields.split(mark))) for mark, fields in formats)
    return [day.strftime(layout) for layout in layouts for day in days]


def _items(text: str) -> list[str]:
    parts = re.split(rf"[,،;]\s|\s(?:{pattern_for('or').pattern}|and)\s|(?<=[^\d\s]) ?/ ?(?=\D)", text)
    items = (re.sub(r"^(or|and) ", "", part.strip()).strip("\"'“”«» ") for part in parts if part)
    return [item for item in items if 0 < len(item.split()) <= 4]


class _ShortAndPlain(Random):
    """Makes `rstr` write what a person could type, and the same on every machine."""

    def __init__(self, variant: int) -> None:
        self._variant, self._repeats = variant, 0

    def choice(self, options: Any) -> Any:
        plain = sorted(each for each in options if isinstance(each, str) and each.isalnum() and each != "0")
        return (plain or options)[self._variant % len(plain or options)]

    def randint(self, least: int, most: int) -> int:
        self._repeats += least + 1
        if self._repeats > 120:
            raise ValueError("nobody would type it")
        return min(max(least, 2), most) if least else 0


def samples(pattern: str) -> list[str]:
    """Up to two short texts that match a regular expression."""
    with suppress(re.error, ValueError, LookupError, OverflowError):
        texts = (Rstr(_ShortAndPlain(variant)).xeger(pattern) for variant in (0, 1))
        return [text for text in dict.fromkeys(texts) if text and re.search(pattern, text)]
    return []


def _matches(pattern: str, text: str) -> bool:
    with suppress(re.error):
        return bool(re.fullmatch(pattern, text))
    return False
