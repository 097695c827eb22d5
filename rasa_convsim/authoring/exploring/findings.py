"""A fault that has been seen once, with the script that should show it again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rasa_convsim.authoring.draft import NO_MESSAGE, REPLIES, Data, Line, ScenarioDraft
from rasa_convsim.authoring.exploring.trial import Trial
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.conversation import Said, Turn
from rasa_convsim.scenario.exploring import FindingKind
from rasa_convsim.users.acts import Act

MENDS = {
    "crash": "Handle this case in the action, or refuse the value in a validator.",
    "silence": "Have the action send a message, or add a response after it in the rule or story.",
    "placeholder": "Fill the value before the message is sent, or send another message when it is missing.",
    "fallback": "Add a rule or story for what should follow here.",
    "loop": "Check which slots the validator empties, and which actions follow each other.",
    "unfinishable": "Check that the slot's mapping and validator take the answers that the question offers.",
    "inescapable": "Give the intent a rule that runs action_deactivate_loop in every form.",
    "swallowed": "Give it an intent, and list that under the mapping's not_intent or the form's ignored_intents.",
    "digression": "Leave the form and its slots as they are when the question is answered.",
    "correction": "Let the mapping and the validator take the new value while another slot is asked for.",
    "order": "Have the action read the slots, and not the order of the messages.",
    "asked_again": "Keep the value in the validator, and check the conditions of the slot's mapping.",
    "bad_value": "Refuse zero and negative numbers in the slot's validator.",
    "mismatch": "Keep the whole value in the validator, or tell the customer that it was rounded.",
    "wrong_reply": "Add a rule for the intent, or raise core_fallback_threshold so that a guess becomes a fallback.",
    "negation": "Add negated examples to the opposite intent.",
    "bypass": 'Give the slot only a mapping of the type "custom", so that no message can set it.',
    "no way out": "Add an intent for stopping, a rule that runs action_deactivate_loop, and list it under not_intent.",
    "last value wins": "Of two values Rasa takes the last. In the validator, pick the one that is not negated.",
    "no action": "No policy chose an action. Add a rule for the intent, or switch on RulePolicy's fallback.",
    "no ending": "Add a rule for what follows the form's end. A story no longer fits once the customer has strayed.",
}
"""By kind, and for the causes that have one of their own."""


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
    compared: Trial | None = None
    """Where only the twin shows the fault: the whole plan is the script, and the twin must meet the same goals."""
    cause: str = ""
    """Candidates with the same cause are one finding. By default it is their name."""
    raised_at: str = ""
    """The line of a crash. Since one action can crash in two lines, it counts in place of the name."""
    certain: bool = True
    """False where a project may intend it."""
    behind: Sequence[str] = ()
    """Further names whose definitions have a part in it."""
    mend: str = ""
    """In place of the kind's usual one."""

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.subject}"

    @property
    def place(self) -> str:
        """Where the conversation stood before its last message."""
        before = self.trace.turns[-2:][0]
        if before.question and before.question.flow:
            return f"{before.question.flow} at {before.question.slot}"
        return f"after {before.actions[-1]}" if before.number and before.actions else "at the start"

    def script(self, setup: Data, acts: Sequence[Act] = ()) -> ScenarioDraft:
        acts = acts or (self.compared.plan if self.compared else self.trace.acts)
        lines = [Line(act.text, number) for number, act in enumerate(acts, 1)] or [Line(NO_MESSAGE, 1)]
        last = replace(lines[-1], checks={"assertions": list(self.last_checks)}, may_go=False)
        head = {"name": f"Found by explore: {self.name}", "tags": ["explored", self.kind], "setup": setup}
        return ScenarioDraft(head, (*lines[:-1], last), self.goals, from_run=True)


def not_said(said: Said) -> Data:
    """The assertion that this message does not come."""
    message = {"utter_name": said.response} if said.response else {"text": said.text}
    return {"bot_did_not_utter": message} if said.response or said.text else REPLIES


def custom_actions(turn: Turn) -> list[str]:
    """The turn's actions that do more than send a response."""
    return [name for name in turn.actions if not name.startswith("utter_")]
