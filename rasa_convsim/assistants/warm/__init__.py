"""Keeps an assistant loaded between commands, in a process of its own behind a private Unix socket.

The rule: a host is used again only if its fingerprint and every module that it has imported are unchanged. It then
imports the actions afresh, so they read their files again, wherever those lie.
"""

from rasa_convsim.assistants.warm.client import let_go

__all__ = ["let_go"]
