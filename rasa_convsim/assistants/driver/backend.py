"""Calls a function of the team's that reads their backend, among the modules that the actions use."""

from __future__ import annotations

import asyncio
import datetime
import importlib
import inspect
import json
import sys
import threading
from decimal import Decimal
from enum import Enum
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Mapping
from uuid import UUID

from .messages import Json
from .tracebacks import one_line
from .turns import promise


def load(name: str, home: Path, root: Path) -> Any:
    """The function `file.py:function` or `module:function`. `home` holds `eval/`, and `root` the assistant."""
    place, _, attribute = name.rpartition(":")
    added = [folder for folder in dict.fromkeys(map(str, (root, home))) if folder not in sys.path]
    sys.path += added
    try:
        names = _names_in((home / place).resolve(), root) if place.endswith(".py") else _imported(place)
    finally:
        sys.path[:] = [folder for folder in sys.path if folder not in added]
    if not callable(names.get(attribute)):
        raise LookupError(f'no function "{attribute}" in {place}')
    return names[attribute]


async def read(request: Json, root: Path) -> Json:
    """The `value` that the request's function returns, or its `failure`."""
    try:
        function, arguments = load(request["function"], Path(request["home"]), root), dict(request["arguments"])
        if "run" in inspect.signature(function).parameters:
            arguments.setdefault("run", SimpleNamespace(**request["run"]))
        value = function(**arguments)
        value = await value if inspect.isawaitable(value) else value
        # A copy, or the earlier reading would change with the backend's own list.
        return {"value": json.loads(json.dumps(value, default=_plain, allow_nan=False))}
    except (Exception, SystemExit) as error:
        return {"failure": one_line(error)}


async def read_here(request: Json, root: Path, timeout: float) -> Json:
    """The same where there is no driver, on a thread that can be given up."""
    reply = promise()
    threading.Thread(target=lambda: reply.set_result(asyncio.run(read(request, root))), daemon=True).start()
    try:
        return dict(await asyncio.wait_for(asyncio.wrap_future(reply), timeout))
    except asyncio.TimeoutError:
        return {"failure": f"still running after {timeout:g} s"}


def _imported(module: str) -> Mapping[str, Any]:
    return vars(importlib.import_module(module))


def _names_in(path: Path, root: Path) -> Mapping[str, Any]:
    # A second copy of a module that the actions use would have a backend of its own, which never changes.
    if root in path.parents and path.is_file():
        parts = path.relative_to(root).with_suffix("").parts
        if parts[0] != "eval" and all(part.isidentifier() for part in parts):
            return _imported(".".join(parts[:-1] if parts[-1] == "__init__" else parts))
    # Run anew each time, so that a host that is kept warm misses no edit.
    module = sys.modules[f"_convsim_backend_{path.stem}"] = ModuleType(f"_convsim_backend_{path.stem}")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return vars(module)


def _plain(value: Any) -> Any:
    """Never `str` of any object: that may hide a change, or show an address as one."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, (datetime.date, datetime.time, UUID)):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "keys"):
        return dict(value)
    raise TypeError(f"it returned a {type(value).__name__}; return numbers, texts, lists or dicts")
