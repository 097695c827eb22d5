"""The validators in a project's source, and the lists, patterns and limits that they name."""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.validators.patterns import samples
from rasa_convsim.authoring.validators.reasoning import Function, accepts
from rasa_convsim.project import files_under

_NUMERIC = {"int", "float", "Decimal", "isdigit", "isnumeric", "isdecimal"}
_PARSERS = {"strptime", "fromisoformat", "parse", "search", "match", "fullmatch", "startswith", "endswith"}
_DEPTH = 4
_DATE_FORMAT = re.compile(r"(%[dmyYbBHIMSp][-/.:, T]*)+")
_SOME_DAY = datetime(2031, 3, 14, 14, 30)


@dataclass(frozen=True)
class Validator:
    """One slot's `validate_...` method."""

    choices: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    numeric: bool = False
    bounds: tuple[float, ...] = ()
    """The numbers with which it compares."""
    picky: bool = False
    """It looks the value up or parses it, so a made-up one is unlikely to do."""
    dates: tuple[str, ...] = ()
    """A date in each format that it names."""
    accepts: Callable[[Any], bool | None] = lambda _: None
    """None where the source does not tell."""

    @property
    def matches(self) -> list[str]:
        """Texts that fit its patterns; digits where only the length is given."""
        made = (text for pattern in self.patterns for text in samples(pattern))
        return [re.sub("^a+$", lambda run: "1" * len(run[0]), text) for text in made]

    @property
    def suggestions(self) -> list[str]:
        """Answers made to fit what it names."""
        middle = [sum(self.bounds[:2]) // 2] if len(self.bounds) > 1 else []
        numbers = (*middle, *(bound + step for bound in self.bounds for step in (1, -1)))
        return [*self.choices, *self.matches, *self.dates, *(str(int(number)) for number in numbers)]


@dataclass(frozen=True)
class Code:
    """The definitions in a project's actions, by their bare names."""

    definitions: Mapping[str, tuple[ast.AST, ...]]
    classes: Mapping[str, ast.ClassDef]
    """By the name of the action."""

    @classmethod
    def read(cls, root: Path) -> "Code":
        definitions: dict[str, tuple[ast.AST, ...]] = {}
        classes: dict[str, ast.ClassDef] = {}
        for node in (node for tree in _modules(root) for node in ast.walk(tree)):
            for name, meaning in _defined(node):
                definitions[name] = (*definitions.get(name, ()), meaning)
            if isinstance(node, ast.ClassDef) and (method := _methods(node).get("name")):
                classes |= dict.fromkeys(_texts(method), node)
        return cls(definitions, classes)

    def validator(self, actions: Collection[str], slot: str) -> Validator | None:
        """What these validation actions ask of the slot; None if they are seen to leave it alone."""
        name = f"validate_{slot.replace('-', '_')}"
        own = [_methods(self.classes[action]) for action in actions if action in self.classes]
        if method := next((methods[name] for methods in own if name in methods), None):
            return self._asked_by(method, slot)
        plain = all(action in self.classes and _is_plain(self.classes[action]) for action in actions)
        if plain:
            return None
        elsewhere = self.definitions.get(name, ())
        return self._asked_by(elsewhere[0], slot) if elsewhere else Validator()

    def steered(self, action: str, slots: Collection[str]) -> set[str]:
        """The slots that a form's validator may add, drop or fill by itself."""
        found: set[str] = set()
        for name, method in _methods(self.classes[action]).items() if action in self.classes else ():
            if name == "required_slots":
                found.update(self._listed(method))
            else:
                own = name.removeprefix("validate_").removeprefix("extract_")
                written = (key for key, value in _writes(method) if not _is_none(value))
                found.update(key for key in written if key.replace("-", "_") != own)
        return found & set(slots)

    def _listed(self, node: ast.AST) -> Iterator[str]:
        """The texts that the code names, but for those of slots that it only reads."""
        if isinstance(node, ast.Constant | ast.Name | ast.Attribute):
            yield from self._members(node, 1)
        if not (isinstance(node, ast.Call) and _name(node.func) in ("get_slot", "get")):
            yield from (text for part in ast.iter_child_nodes(node) for text in self._listed(part))

    def _asked_by(self, function: ast.AST, slot: str) -> Validator:
        nodes = list(ast.walk(function))
        called = {_name(node.func) for node in nodes if isinstance(node, ast.Call)}
        helpers = (helper for name in called for helper in self.definitions.get(name, ()))
        called |= {_name(node.func) for each in helpers for node in ast.walk(each) if isinstance(node, ast.Call)}
        tables = list(_tables(function))
        compared = [node for node in nodes if isinstance(node, ast.Compare)]
        return Validator(
            choices=tuple(dict.fromkeys(text for table in tables for text in self._members(table, _DEPTH))),
            patterns=(*self._patterns(nodes), *(rf"^.{{{size}}}$" for size in _lengths(compared))),
            numeric=bool(called & _NUMERIC),
            bounds=tuple(sorted({n for each in compared if not _measures(each) for n in self._numbers(each)})),
            picky=bool(tables or called & _PARSERS),
            dates=tuple(_SOME_DAY.strftime(text) for text in _texts(function) if _DATE_FORMAT.fullmatch(text)),
            accepts=lambda v: accepts(function, slot, v, self.definitions) if isinstance(function, Function) else None,
        )

    def _members(self, node: ast.AST | None, depth: int) -> Iterator[str]:
        if isinstance(node, ast.Constant) and type(node.value) in (str, int, float):
            yield str(node.value)
        elif node is not None and depth:
            for part in self._parts(node):
                yield from self._members(part, depth - isinstance(node, ast.Name | ast.Attribute))

    def _parts(self, node: ast.AST) -> Collection[ast.AST | None]:
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return node.elts
        if isinstance(node, ast.Dict):
            return node.keys
        if isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            return [node.generators[0].iter]
        if isinstance(node, Function):
            return [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and node.func.attr == "keys":
                return [node.func.value]
            return node.args[:1] if _name(node.func) in ("set", "frozenset", "list", "compile") else [node.func]
        # A name with two meanings could give another slot's values.
        meanings = self.definitions.get(_name(node), ())
        return meanings if len(meanings) == 1 else ()

    def _patterns(self, nodes: Collection[ast.AST]) -> Iterator[str]:
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            if isinstance(call.func, ast.Attribute) and call.func.attr in ("match", "fullmatch") and call.args:
                source = call.args[0] if _name(call.func.value) == "re" else call.func.value
                end = "$" if call.func.attr == "fullmatch" else ""
                yield from filter(_compiles, (f"^(?:{text}){end}" for text in self._members(source, _DEPTH)))

    def _numbers(self, comparison: ast.Compare) -> Iterator[float]:
        if isinstance(comparison.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            sides = (text for side in (comparison.left, *comparison.comparators) for text in self._members(side, 1))
            yield from (float(text) for text in sides if re.fullmatch(r"\d+(\.\d+)?", text))


def _modules(root: Path) -> Iterator[ast.Module]:
    places = [path for name in ("actions", "actions.py") if (path := root / name).exists()]
    for path in (path for place in places for path in files_under(place) if path.suffix == ".py"):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(path.read_bytes())
        except (OSError, SyntaxError, ValueError):
            # It may be for a newer Python than ours; its validators then count as unknown.
            continue
        yield tree


def _defined(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, Function):
        yield node.name, node
    elif isinstance(node, ast.Assign):
        yield from ((_name(target), node.value) for target in node.targets if _name(target))
    elif isinstance(node, ast.AnnAssign) and node.value and _name(node.target):
        yield _name(node.target), node.value


def _tables(function: ast.AST) -> Iterator[ast.expr]:
    """Where a value must be found to be accepted, as opposed to lists of forbidden ones."""
    for branch in (node for node in ast.walk(function) if isinstance(node, ast.If)):
        refuses = any(_is_none(value) for statement in branch.body for _, value in _writes(statement))
        negated = isinstance(branch.test, ast.UnaryOp)
        for test in (node for node in ast.walk(branch.test) if isinstance(node, ast.Compare)):
            looks_up = isinstance(test.ops[0], ast.In | ast.NotIn) and not isinstance(test.left, ast.Constant)
            if looks_up and (isinstance(test.ops[0], ast.NotIn) != negated) == refuses:
                yield test.comparators[0]


def _writes(tree: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    for node in ast.walk(tree):
        pairs: list[tuple[ast.expr | None, ast.expr]] = []
        if isinstance(node, ast.Dict):
            pairs = list(zip(node.keys, node.values, strict=True))
        elif isinstance(node, ast.Call) and _name(node.func) == "SlotSet" and len(node.args) > 1:
            pairs = [(node.args[0], node.args[1])]
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            pairs = [(node.targets[0].slice, node.value)]
        yield from ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))


def _lengths(comparisons: Collection[ast.Compare]) -> Iterator[int]:
    for each in filter(_measures, comparisons):
        size = getattr(each.comparators[0], "value", None)
        if isinstance(each.ops[0], ast.Eq | ast.NotEq) and isinstance(size, int) and size > 1:
            yield size


def _measures(comparison: ast.Compare) -> bool:
    return any(isinstance(node, ast.Call) and _name(node.func) == "len" for node in ast.walk(comparison))


def _is_plain(action: ast.ClassDef) -> bool:
    """Whether only its own `validate_...` methods can touch a value."""
    bases = {_name(base) for base in action.bases}
    return bases <= {"FormValidationAction", "ValidationAction"} and "run" not in _methods(action)


def _methods(action: ast.ClassDef) -> dict[str, Function]:
    return {node.name: node for node in action.body if isinstance(node, Function)}


def _texts(tree: ast.AST) -> list[str]:
    return [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _compiles(pattern: str) -> bool:
    try:
        return bool(re.compile(pattern))
    except re.error:
        return False
