"""A project's NLU examples, with their entity annotations."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from rasa_convsim.project.sections import as_list, as_map, items_of
from rasa_convsim.values import as_written

T = TypeVar("T")

_ANNOTATION = re.compile(r"\[(?P<words>[^\[\]]+)\](?:\((?P<short>[^()]+)\)|(?P<json>\{[^{}]+\}|\[\s*\{[^\[\]]+\]))")


@dataclass(frozen=True)
class Mention:
    """The words of an example that stand for an entity."""

    words: str
    entity: str
    value: Any
    role: str | None = None
    group: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Example:
    """One thing that a user might say, as plain text between mentions."""

    intent: str
    parts: tuple[str | Mention, ...]

    @property
    def mentions(self) -> list[Mention]:
        """Its entities, in order."""
        return [part for part in self.parts if isinstance(part, Mention)]

    def text(self, replacing: Mapping[Mention, str] | None = None) -> str:
        """The example as a message, with other words in place of some mentions."""
        words = replacing or {}
        return "".join(part if isinstance(part, str) else words.get(part, part.words) for part in self.parts)


class Nlu:
    """A project's NLU data, indexed."""

    def __init__(self, files: Iterable[dict[str, Any]] = ()) -> None:
        files = list(files)
        blocks = list(items_of(files, "nlu"))
        self.examples = read_examples(files)
        clear = _unambiguous(self.examples)
        self.by_intent = _listed((name, e) for e in clear for name in {e.intent, e.intent.partition("/")[0]})
        """The examples that a customer may use. A retrieval intent has those of all its topics."""
        self.by_entity = _listed((name, e) for e in self.examples for name in {m.entity for m in e.mentions})
        self.lookups, self.regexes = _listed(_entries(blocks, "lookup")), _listed(_entries(blocks, "regex"))
        self.synonyms = {words.lower(): value for value, words in _entries(blocks, "synonym")}
        self.synonyms |= {m.words.lower(): m.value for e in self.examples for m in e.mentions if m.value != m.words}

    @cached_property
    def intents_by_text(self) -> dict[str, str]:
        """The intent of each example's text."""
        return {each.text(): each.intent for each in self.examples}

    def example_with(self, intent: str, entities: Collection[str]) -> Example | None:
        """An example with just these entities, since they are part of what a story has learnt."""
        fitting = (e for e in self.by_intent.get(intent, ()) if {m.entity for m in e.mentions} == set(entities))
        usable = (each for each in fitting if each.text() and not each.text().startswith("/"))
        # An extractor such as Duckling finds numbers that no annotation shows.
        return min(usable, key=lambda each: not entities and any(map(str.isdigit, each.text())), default=None)

    def mentions(self, entities: Iterable[str | None]) -> list[Mention]:
        """Every annotation of these entities."""
        names = dict.fromkeys(filter(None, entities))
        return [m for name in names for each in self.by_entity.get(name, ()) for m in each.mentions if m.entity == name]


def _unambiguous(examples: Sequence[Example]) -> list[Example]:
    """Without the words that stand under two intents, unless the intent has no others with the same entities."""
    intents_of = _listed((each.text().casefold(), each.intent) for each in examples)
    is_clear = {text: len(set(intents)) == 1 for text, intents in intents_of.items()}

    def kind(example: Example) -> tuple[str, frozenset[str]]:
        return example.intent, frozenset(mention.entity for mention in example.mentions)

    covered = {kind(each) for each in examples if is_clear[each.text().casefold()]}
    return [each for each in examples if is_clear[each.text().casefold()] or kind(each) not in covered]


def _listed(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    lists = defaultdict(list)
    for key, value in sorted(pairs, key=lambda pair: pair[0]):
        lists[key].append(value)
    return dict(lists)


def read_examples(files: Iterable[dict[str, Any]]) -> tuple[Example, ...]:
    """Every intent's examples, in the order of the files."""
    blocks = list(items_of(files, "nlu"))
    synonyms = {words.lower(): value for value, words in _entries(blocks, "synonym")}
    return tuple(with_synonyms(parse_example(intent, line), synonyms) for intent, line in _entries(blocks, "intent"))


def parse_example(intent: str, line: str) -> Example:
    """Split `pay [Bob](payee)` and its JSON forms into text and mentions."""
    parts: list[str | Mention] = []
    position = 0
    for match in _ANNOTATION.finditer(line):
        parts += [line[position : match.start()], _mention(match)]
        position = match.end()
    return Example(intent, tuple(part for part in (*parts, line[position:]) if part))


def _entries(blocks: Iterable[dict[str, Any]], kind: str) -> Iterator[tuple[str, str]]:
    for block in blocks:
        if kind in block:
            yield from ((str(as_written(block[kind])), line) for line in _lines(block.get("examples")) if line)


def with_synonyms(example: Example, synonyms: Mapping[str, str]) -> Example:
    """As in Rasa, a `synonym` block gives the value of words that are annotated with none, whatever their case."""
    parts = (
        replace(part, value=synonyms.get(part.words.lower(), part.value))
        if isinstance(part, Mention) and part.value == part.words
        else part
        for part in example.parts
    )
    return Example(example.intent, tuple(parts))


def _lines(examples: Any) -> Iterator[str]:
    if isinstance(examples, str):
        return (line.strip()[1:].strip() for line in examples.splitlines() if line.strip().startswith("-"))
    return (str(as_map(example).get("text", "")).strip() for example in as_list(examples))


def _mention(match: re.Match[str]) -> str | Mention:
    words = match["words"]
    if match["short"]:
        entity, _, value = match["short"].partition(":")
        return Mention(words, entity, value or words)
    try:
        details = as_map(as_list(json.loads(match["json"]))[0])
    except ValueError:
        return words
    role, group = (str(details[key]) if details.get(key) not in (None, "") else None for key in ("role", "group"))
    return Mention(words, str(details.get("entity")), str(details.get("value", words)), role, group)
