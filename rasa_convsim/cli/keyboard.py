"""A person's side of a chat, in a terminal or through a pipe."""

import signal
import sys

from rich.console import Console

from rasa_convsim.conversation import Turn, show_crash, show_said
from rasa_convsim.reports.words import harmless
from rasa_convsim.results import Secrets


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
            for button in said.buttons:
                number += 1
                self._print(f"  [{number}] {button.title}", "cyan")
        for crash in turn.crashes:
            self._print(f"{show_crash(crash)}\n{crash.traceback}".strip(), "red")

    def ask(self) -> str:
        self._screen.print("you: ", style="bold", end="")
        # From Python 3.11, asyncio answers Ctrl-C by cancelling a task, which a blocked read would never notice.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace").lstrip("\ufeff")
        except KeyboardInterrupt:
            line = ""
        finally:
            signal.signal(signal.SIGINT, handler)
        if not (line and sys.stdin.isatty()):
            self._print(line.strip(), None)
        return line

    def _print(self, text: str, style: str | None) -> None:
        for line in self._secrets.hidden(text).split("\n"):
            self._screen.print(harmless(line), style=style, soft_wrap=True)
