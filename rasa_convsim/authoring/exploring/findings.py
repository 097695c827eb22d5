"""A fault that has been seen once, with the script that should show it again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rasa_convsim.authoring.draft import Data, Line, ScenarioDraft
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.conversation import Said, show_value
from rasa_convsim.scenario.exploring import FindingKind


@dataclass(frozen=True)
class CandidateFinding:
    """The trace ends where the fault shows: what came after only answered the fault."""

    kind: FindingKind
    subject: str
    message: str
    trace: Trace
    last_checks: Sequence[Data] = ()
    """The assertions on the last turn."""
    goals: Data = field(default_factory=dict)
    control: Trace | None = None
    """An undisturbed conversation that must meet the same goals, or else they prove nothing."""
    cause: str = ""
    """Tells apart two faults of one kind and subject."""

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.subject}"

    def script(self, head: Data, trace: Trace | None = None) -> ScenarioDraft:
        acts = (trace or self.trace).acts
        # A scenario needs a step, even for a fault that came before the user spoke.
        lines = [Line(act.text, number) for number, act in enumerate(acts, 1)] or [Line("/session_start", 1)]
        last = replace(lines[-1], checks={"assertions": list(self.last_checks)}, may_go=False)
        return ScenarioDraft(head, (*lines[:-1], last), self.goals, from_run=True)


def not_said(said: Said) -> Data:
    """The assertion that this message does not come."""
    if said.response or said.text:
        return {"bot_did_not_utter": {"utter_name": said.response} if said.response else {"text": said.text}}
    return {"bot_uttered": {"text_matches": r"\S"}}


def quoted(text: str) -> str:
    return show_value(text if len(text) <= 60 else f"{text[:57]}...")
