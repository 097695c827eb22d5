"""A person's side of a chat, in a terminal or through a pipe."""

import os
import signal
import sys
from contextlib import suppress

from rich.console import Console

from rasa_convsim.conversation import Turn, show_crash, show_said, visible
from rasa_convsim.reports.words import harmless
from rasa_convsim.results import Secrets

_PROMPT = "you: "


class Keyboard:
    """Shows turns, and reads lines from stdin."""

    def __init__(self, screen: Console, messages: Console) -> None:
        self._screen = screen
        self._messages = messages
        self._secrets = Secrets()

    def notify(self, line: str) -> None:
        self._messages.print(harmless(line), style="dim", soft_wrap=True)

    def show(self, turn: Turn) -> None:
        if turn.user is None:
            self.notify("Real actions run unless they are stubbed. An empty line ends the chat and saves it.")
        elif not turn.replies:
            self._print("(no reply)", "dim")
        number = 0
        for said in turn.replies:
            self._print(f"bot: {show_said(said.model_copy(update={'buttons': ()}))}", "cyan")
            for button in visible(said).buttons:
                number += bool(button.payload)
                self._print(f"  [{number if button.payload else 'link'}] {button.title}", "cyan")
        for crash in turn.crashes:
            self._print(f"{show_crash(crash)}\n{crash.traceback}".strip(), "red")

    def ask(self) -> str:
        terminal = next((each for each in (self._screen, self._messages) if each.file.isatty()), None)
        # From Python 3.11, asyncio answers Ctrl-C by cancelling a task, which a blocked read would never notice.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return _edited_line(terminal) if terminal and sys.stdin.isatty() else self._piped_line()
        except (KeyboardInterrupt, EOFError):
            self._print("", None)
            return ""
        finally:
            signal.signal(signal.SIGINT, handler)

    def _piped_line(self) -> str:
        self._screen.print(_PROMPT, end="")
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace").lstrip("\ufeff")
        self._print(line.strip(), None)
        return line

    def _print(self, text: str, style: str | None) -> None:
        for line in self._secrets.hidden(text).split("\n"):
            self._screen.print(harmless(line), style=style, soft_wrap=True)


def _edited_line(terminal: Console) -> str:
    """A line, typed with editing and history. `input` gives those only on descriptor 1, which a command diverts."""
    sys.stdout.flush()
    diverted = os.dup(1)
    os.dup2(terminal.file.fileno(), 1)
    try:
        with suppress(ImportError):  # Windows has none, and its console edits lines itself.
            import readline  # noqa: F401
        return input(_PROMPT)
    finally:
        os.dup2(diverted, 1)
        os.close(diverted)
