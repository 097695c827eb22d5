"""What a model proposes to send, and what may be wrong with it."""

from dataclasses import dataclass
from typing import Literal

from rasa_convsim.conversation import Purpose

Why = Literal["finished", "stop_when", "gave_up", "missing_fact"]


@dataclass(frozen=True)
class Proposal:
    """A message that has not been sent yet."""

    text: str
    done: bool = False
    purpose: Purpose | None = None
    why: Why | None = None


@dataclass(frozen=True)
class Objection:
    """Why a proposal should not be sent."""

    fault: str
    """Completes "the simulated user ..."."""
    mend: str
    """What the model is told."""
    binding: bool = True
    """False where the brief or the assistant may justify it: after one retry it is sent, and the run is reviewed."""
