"""A fault that has been seen once, with the script that should show it again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rasa_convsim.authoring.exploring.walks import Walk
from rasa_convsim.authoring.replaying import Data, Line, Script
from rasa_convsim.conversation import Said, show_value
from rasa_convsim.scenario.exploring import FindingKind


@dataclass(frozen=True)
class Suspicion:
    """The walk ends where the fault shows: what came after only answered the fault."""

    kind: FindingKind
    subject: str
    message: str
    walk: Walk
    last_step: Sequence[Data] = ()
    """The assertions on the last turn."""
    goals: Data = field(default_factory=dict)
    control: Walk | None = None
    """An undisturbed conversation that must meet the same goals, or else they prove nothing."""
    cause: str = ""
    """Tells apart two faults of one kind and subject."""

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.subject}"

    def script(self, head: Data, walk: Walk | None = None) -> Script:
        steps = (walk or self.walk).steps
        # A scenario needs a step, even for a fault that came before the user spoke.
        lines = [Line(step.text, number) for number, step in enumerate(steps, 1)] or [Line("/session_start", 1)]
        last = replace(lines[-1], checks={"assertions": list(self.last_step)}, may_go=False)
        return Script((*lines[:-1], last), head, self.goals)


def not_said(said: Said) -> Data:
    """The assertion that this message does not come."""
    if said.response or said.text:
        return {"bot_did_not_utter": {"utter_name": said.response} if said.response else {"text": said.text}}
    return {"bot_uttered": {"text_matches": r"\S"}}


def quoted(text: str) -> str:
    return show_value(text if len(text) <= 60 else f"{text[:57]}...")
