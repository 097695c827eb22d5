"""The few parts of endpoints.yml that a test honours."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rasa_convsim.errors import FileError, InvalidFiles


@dataclass(frozen=True)
class Endpoints:
    """Read here because Rasa's reader wants every variable in the file set, even those of the stores we leave alone."""

    nlg: dict[str, Any] | None = None
    actions_module: str | None = None
    selective_domain: bool = False
    has_nlu_server: bool = False

    @classmethod
    def read(cls, path: Path | None) -> "Endpoints":
        """The settings in the file, if there is one."""
        if path is None:
            return cls()
        content = _mapping(_parsed(path), path, "the file")
        action = _mapping(content.get("action_endpoint"), path, "action_endpoint")
        module = action.get("actions_module") or content.get("actions_module")
        return cls(
            nlg=_expanded(_mapping(content.get("nlg"), path, "nlg"), path) or None,
            actions_module=_expanded(str(module), path) if module else None,
            selective_domain=bool(action.get("enable_selective_domain")),
            has_nlu_server=bool(content.get("nlu")),
        )


def _parsed(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InvalidFiles([FileError(path, line, f"not valid YAML: {error.problem}")]) from None
    except (yaml.YAMLError, OSError, ValueError) as error:
        raise InvalidFiles([FileError(path, None, f"cannot be read: {error}")]) from None


def _mapping(value: Any, path: Path, name: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise InvalidFiles([FileError(path, None, f"{name} must hold `key: value` pairs")])
    return value or {}


def _expanded(value: Any, path: Path) -> Any:
    if isinstance(value, dict):
        return {key: _expanded(item, path) for key, item in value.items()}
    if not isinstance(value, str) or "${" not in value:
        return value
    for name in re.findall(r"\$\{(\w+)\}", value):
        if name not in os.environ:
            raise InvalidFiles([FileError(path, None, f"needs the environment variable {name}, which is not set")])
    return os.path.expandvars(value)
