"""Prompt templates, ours and the project's."""

from pathlib import Path
from typing import Any

from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files import read_text
from rasa_convsim.files.text import HANDWRITTEN_MB


class Prompt:
    """A Jinja2 file, run in a sandbox. As in Rasa, nothing is escaped and an unknown variable is empty."""

    def __init__(self, path: Path) -> None:
        from jinja2 import TemplateSyntaxError

        from rasa_convsim.llm.sandbox import Sandboxed

        self._path = path
        source = read_text(path, HANDWRITTEN_MB)
        if not source.strip():
            raise InvalidFiles(
                [FileError(path, 1, "this prompt is empty; write it, or remove the setting that names it")]
            )
        try:
            self._template = Sandboxed(source)
        except TemplateSyntaxError as error:
            raise InvalidFiles(
                [FileError(path, error.lineno, f"not a valid Jinja2 template: {error.message}")]
            ) from None
        except (RecursionError, SyntaxError, ValueError):
            raise InvalidFiles(
                [FileError(path, None, "this template is nested too deeply, or has a huge number; simplify it")]
            ) from None

    def render(self, **variables: Any) -> str:
        """The prompt's text."""
        try:
            return self._template.render(variables).strip()
        except Exception as error:
            raise InvalidFiles([FileError(self._path, None, f"this template cannot be filled in: {error}")]) from None
