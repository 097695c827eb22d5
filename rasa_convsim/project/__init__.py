"""A Rasa project's domain, rules and NLU data, read without Rasa."""

from rasa_convsim.project.layout import Layout

__all__ = ["Layout"]
