"""A project's own Python functions, named in its YAML as `eval/hooks.py:reset` or `package.module:reset`."""

import asyncio
import importlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import AfterValidator

from rasa_convsim.errors import UsageError, suggestion
from rasa_convsim.values import Text


def _well_formed(name: str) -> str:
    if not re.fullmatch(r".+:[^\W\d]\w*", name):
        raise ValueError(f'"{name}" does not name a function; write it as "eval/file.py:function" or "module:function"')
    return name


CallableName = Annotated[Text, AfterValidator(_well_formed)]


def load_callable(name: str, root: Path) -> Callable[..., Any]:
    """The function, from a file or a module below the folder that holds `eval/`."""
    place, _, attribute = name.rpartition(":")
    path = root / place
    sys.path.insert(0, str(root))
    try:
        module = _run_file(path, path.read_bytes()) if place.endswith(".py") else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise UsageError(f'"{name}" cannot be loaded: {type(error).__name__}: {error}') from None
    finally:
        sys.path.remove(str(root))
    function = getattr(module, attribute, None)
    if not callable(function):
        own = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise UsageError(f'no function "{attribute}" in {place}; {suggestion(attribute, own)}')
    found: Callable[..., Any] = function
    return found


async def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Its result. A plain function runs on a thread, so that it holds up no other conversation."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments)
    return await asyncio.to_thread(function, *arguments)


def forget_files() -> None:
    """Have each file run again at its next use: one that has not changed may import one that has."""
    _run_file.cache_clear()


@cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    # Cached by content: two functions of one file share its globals, and an edited file is run anew.
    module = ModuleType(f"_convsim_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module
