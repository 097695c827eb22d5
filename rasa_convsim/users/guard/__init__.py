"""Keeps a model in its role as the customer, by rules that need no further model."""

from rasa_convsim.users.guard.proposal import Objection, Proposal, Why
from rasa_convsim.users.guard.rules import Guard, with_note

__all__ = ["Guard", "Objection", "Proposal", "Why", "with_note"]
