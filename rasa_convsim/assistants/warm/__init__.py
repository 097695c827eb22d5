"""Keeps an assistant loaded between commands, in a process of its own behind a private Unix socket."""

from rasa_convsim.assistants.warm.client import let_go

__all__ = ["let_go"]
