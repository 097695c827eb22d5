"""Follows a validator's source with one value, for as long as it only does pure things to texts and numbers."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = dict[str, Any]

_DEPTH = 6
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (len, int, float, str, bool, any, all, list, set)},
    **{f"re.{each.__name__}": each for each in (re.compile, re.match, re.fullmatch, re.search, re.findall, re.sub)},
    **dict.fromkeys(("datetime.strptime", "datetime.datetime.strptime"), datetime.strptime),
}
_METHODS = re.compile(
    r"is\w+|[lr]?strip|lower|upper|title|capitalize|casefold|split|join|replace|count|(starts|ends)with"
    r"|keys|values|get|(full)?match|search|findall|sub|group"
)
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}
_UNKNOWN, _GOES_ON = object(), object()


class _Beyond(Exception):
    """It rests on something that the source does not show."""


def accepts(method: Function, slot: str, value: Any, definitions: Mapping[str, Sequence[ast.AST]]) -> bool | None:
    """Whether the method keeps the slot filled; None if that cannot be told."""
    try:
        result = _Reader(definitions, _DEPTH).called(method, [value])
    except (_Beyond, ArithmeticError, AttributeError, LookupError, TypeError, ValueError, re.error):
        return None
    return result[slot] is not None if isinstance(result, dict) and slot in result else None


@dataclass(frozen=True)
class _Reader:
    definitions: Mapping[str, Sequence[ast.AST]]
    depth: int

    def called(self, function: Function, arguments: Sequence[Any]) -> Any:
        names = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
        result = self._block(function.body, dict(zip(names, arguments, strict=False)))
        return None if result is _GOES_ON else result

    def _block(self, statements: Sequence[ast.stmt], scope: Scope) -> Any:
        results = (self._statement(each, scope) for each in statements)
        return next((result for result in results if result is not _GOES_ON), _GOES_ON)

    def _statement(self, node: ast.stmt, scope: Scope) -> Any:
        match node:
            case ast.Return(value=value):
                return value and self._value(value, scope)
            case ast.If(test=test, body=body, orelse=orelse):
                return self._block(body if self._holds(test, scope) else orelse, scope)
            case ast.Try(body=body, orelse=orelse, handlers=[handler, *_]):
                try:
                    return self._block([*body, *orelse], scope)
                except ValueError:
                    return self._block(handler.body, scope)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                scope[name] = self._if_known(value, scope)
            case ast.Expr(value=value):
                self._if_known(value, scope)
                # A call such as `names.append(...)` may change what it is called on.
                if (owner := ast.unparse(value).partition(".")[0]) in scope:
                    scope[owner] = _UNKNOWN
            case ast.Pass() | ast.Import() | ast.ImportFrom():
                pass
            case _:
                raise _Beyond
        return _GOES_ON

    def _holds(self, test: ast.expr, scope: Scope) -> bool:
        """A switch or a special case that has nothing to do with the value is taken to be off."""
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._holds(operand, scope)
            case ast.BoolOp(op=op, values=parts):
                return (any if isinstance(op, ast.Or) else all)(self._holds(each, scope) for each in parts)
        names = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)}
        result = self._value(test, scope) if names & scope.keys() else self._if_known(test, scope)
        return result is not _UNKNOWN and bool(result)

    def _if_known(self, node: ast.expr, scope: Scope) -> Any:
        try:
            return self._value(node, scope)
        except _Beyond:
            return _UNKNOWN

    def _value(self, node: ast.AST, scope: Scope) -> Any:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name) if name in scope:
                if scope[name] is not _UNKNOWN:
                    return scope[name]
            case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="self"), attr=name):
                # A table that starts empty is filled by code that is not followed here.
                if found := self._deeper()._value(self._meaning(name), {}):
                    return found
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                return tuple(self._value(each, scope) for each in parts)
            case ast.Dict(keys=keys, values=values) if all(keys):
                return {self._value(k, scope): self._value(v, scope) for k, v in zip(keys, values, strict=True) if k}
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._value(operand, scope)
            case ast.BoolOp(op=op, values=[*first, last]):
                for part in first:
                    if bool(result := self._value(part, scope)) == isinstance(op, ast.Or):
                        return result
                return self._value(last, scope)
            case ast.Compare(left=left, ops=ops, comparators=rights):
                links = zip(ops, (left, *rights), rights, strict=False)
                return all(_COMPARISONS[type(o)](self._value(a, scope), self._value(b, scope)) for o, a, b in links)
            case ast.ListComp(elt=item, generators=[source]) | ast.GeneratorExp(elt=item, generators=[source]):
                scopes = ({**scope, ast.unparse(source.target): each} for each in self._value(source.iter, scope))
                return [self._value(item, s) for s in scopes if all(self._value(test, s) for test in source.ifs)]
            case ast.Call(func=function, args=arguments, keywords=[]):
                return self._call(function, [self._value(each, scope) for each in arguments], scope)
        raise _Beyond

    def _call(self, function: ast.expr, arguments: Sequence[Any], scope: Scope) -> Any:
        name = ast.unparse(function)
        if name in _FUNCTIONS:
            return _FUNCTIONS[name](*arguments)
        if isinstance(function, ast.Attribute) and name != f"self.{function.attr}":
            owner = self._value(function.value, scope)
            if isinstance(owner, str | dict | re.Pattern | re.Match) and _METHODS.fullmatch(function.attr):
                return getattr(owner, function.attr)(*arguments)
        elif isinstance(own := self._meaning(name.removeprefix("self.")), ast.FunctionDef):
            return self._deeper().called(own, arguments)
        raise _Beyond

    def _meaning(self, name: str) -> ast.AST:
        if len(meanings := self.definitions.get(name, ())) != 1:
            raise _Beyond
        return meanings[0]

    def _deeper(self) -> "_Reader":
        if not self.depth:
            raise _Beyond
        return _Reader(self.definitions, self.depth - 1)
