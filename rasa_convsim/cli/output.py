"""A command's two streams, kept clear of whatever the code under test prints."""

import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TextIO

import click
from pydantic import ValidationError
from rich.console import Console
from rich.text import Text

from rasa_convsim.cli.flags import ENCODING
from rasa_convsim.cli.group import error_document
from rasa_convsim.errors import ConvsimError, InvalidFiles, UsageError, shown
from rasa_convsim.files.code_pages import code_page
from rasa_convsim.gate import INTERRUPTED
from rasa_convsim.reports.words import harmless, plural
from rasa_convsim.results import Secrets
from rasa_convsim.values import Record


@dataclass(frozen=True)
class Output:
    """Results go to stdout, for people or as JSON; progress and errors go to stderr."""

    results: Console
    messages: Console
    as_json: bool

    def result(self, value: Record, show: Callable[[Console], None]) -> None:
        if self.as_json:
            self._document(value.model_dump(mode="json"))
        else:
            show(self.results)

    def warn(self, message: str) -> None:
        self.messages.print(Text(f"Warning: {harmless(_hidden(message))}", "yellow"), soft_wrap=True)

    def error(self, message: str, exit_code: int, **details: Any) -> None:
        message = _hidden(message)
        # Where not even this can be written, the exit code is all that is left to tell it.
        with suppress(OSError):
            self.messages.print(Text(harmless(message), "red"), soft_wrap=True)
            if self.as_json:
                self._document(error_document(message, exit_code, **details))

    def _document(self, data: dict[str, Any]) -> None:
        try:
            print(json.dumps(data, indent=2), file=self.results.file, flush=True)
        except BrokenPipeError:
            self.results.on_broken_pipe()


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader that has left, such as `head`, neither stops the suite nor changes its exit code."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


@contextmanager
def command_output(*, as_json: bool, verbose: bool = False) -> Iterator[Output]:
    """The streams for one command. Expected errors and interruptions become a message and an exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Our own modules are loaded by now and the project's are not, so only ours are spared every later collection.
    gc.freeze()
    output = Output(_console(_take_stdout(verbose)), _console(sys.stderr), as_json)
    context = click.get_current_context(silent=True)
    try:
        with code_page(context.meta.get(ENCODING) if context else None, output.warn):
            yield output
    except InvalidFiles as invalid:
        faults = [
            {"file": shown(each.path), "line": each.line, "message": _hidden(each.message)} for each in invalid.faults
        ]
        message = f"{invalid}\n{plural(len(faults), 'fault')}; {invalid.consequence}."
        output.error(message, invalid.exit_code, faults=faults, **invalid.details)
        raise SystemExit(invalid.exit_code) from None
    except ConvsimError as error:
        output.error(f"Error: {error}", error.exit_code)
        raise SystemExit(error.exit_code) from None
    except KeyboardInterrupt:
        output.error("Interrupted.", INTERRUPTED)
        raise SystemExit(INTERRUPTED) from None
    except Exception as error:
        # Python would exit with 1, which says that the assistant failed.
        message, exit_code = _unforeseen(error, output.messages)
        output.error(message, exit_code)
        raise SystemExit(exit_code) from None


def _unforeseen(error: Exception, messages: Console) -> tuple[str, int]:
    if isinstance(error, ValidationError) and error.title.endswith("Options") and (first := error.errors()[0])["loc"]:
        return f"Error: --{str(first['loc'][0]).replace('_', '-')}: {first['msg']}", UsageError.exit_code
    if isinstance(error, OSError) and error.strerror:
        return f"Error: {error.strerror}" + (f": {error.filename}" if error.filename else ""), ConvsimError.exit_code
    messages.print(Text(harmless(_hidden(traceback.format_exc()))), soft_wrap=True)
    return f"This is a fault in rasa-convsim, not in the assistant: {error!r}", ConvsimError.exit_code


def _hidden(text: str) -> str:
    context = click.get_current_context(silent=True)
    return Secrets(context.params if context else {}).hidden(text)


def _console(stream: TextIO) -> Console:
    return _Console(file=stream, highlight=False, markup=False, emoji=False)


def _take_stdout(verbose: bool) -> TextIO:
    """Keep the real stdout for ourselves, for good: an action that was given up on may print until the very end."""
    try:
        descriptor = sys.stdout.fileno()
    except (OSError, ValueError):
        return sys.stdout
    sys.stdout.flush()
    own = os.fdopen(os.dup(descriptor), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    os.dup2(sys.stderr.fileno() if verbose else os.open(os.devnull, os.O_WRONLY), descriptor)
    return own
