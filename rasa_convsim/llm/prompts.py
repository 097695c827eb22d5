"""Prompt templates, ours and the project's."""

from pathlib import Path
from typing import Any

from rasa_convsim.errors import Fault, InvalidFiles
from rasa_convsim.files import read_text


class Prompt:
    """A Jinja2 file, run in a sandbox. As in Rasa, nothing is escaped and an unknown variable is empty."""

    def __init__(self, path: Path) -> None:
        from jinja2 import TemplateSyntaxError
        from jinja2.sandbox import SandboxedEnvironment

        self._path = path
        source = read_text(path)
        if not source.strip():
            raise InvalidFiles([Fault(path, 1, "this prompt is empty; write it, or remove the setting that names it")])
        try:
            self._template = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(source)
        except TemplateSyntaxError as error:
            raise InvalidFiles([Fault(path, error.lineno, f"not a valid Jinja2 template: {error.message}")]) from None

    def render(self, **variables: Any) -> str:
        """The prompt's text."""
        try:
            return self._template.render(variables).strip()
        except Exception as error:
            raise InvalidFiles([Fault(self._path, None, f"this template cannot be filled in: {error}")]) from None
