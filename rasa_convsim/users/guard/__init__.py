"""Keeps a model in its role as the customer, by rules that need no further model."""

from rasa_convsim.users.guard.draft import Draft, Objection
from rasa_convsim.users.guard.watch import Guard

__all__ = ["Draft", "Guard", "Objection"]
