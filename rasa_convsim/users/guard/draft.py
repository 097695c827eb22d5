"""What a model proposes to send, and what may be wrong with it."""

from dataclasses import dataclass
from typing import Literal

from rasa_convsim.conversation import Purpose


@dataclass(frozen=True)
class Draft:
    """A message that has not been sent yet."""

    text: str
    done: bool = False
    purpose: Purpose | None = None
    why: Literal["finished", "gave_up", "stop_when"] | None = None


@dataclass(frozen=True)
class Objection:
    """Why a draft should not be sent."""

    fault: str
    """Completes "the simulated user ..."."""
    mend: str
    """What the model is told."""
    binding: bool = True
    """False where the assistant may have provoked it: the model is asked once more, and then has its way."""
