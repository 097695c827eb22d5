"""Assertions: pure functions from a conversation to a verdict."""

from rasa_convsim.checks import (
    actions,
    alternatives,
    backend,
    custom,
    deadlines,
    flows,
    generative,
    messages,
    refusals,
    sequencing,
    skills,
    slots,
    tools,
    understanding,
)
from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.parsing import AnyAssertion
from rasa_convsim.checks.verdict import Verdict

# Importing a module of assertions is what registers them.
__all__ = [
    "AnyAssertion",
    "Assertion",
    "Verdict",
    "actions",
    "alternatives",
    "backend",
    "custom",
    "deadlines",
    "flows",
    "generative",
    "messages",
    "refusals",
    "sequencing",
    "skills",
    "slots",
    "tools",
    "understanding",
]
