"""The guard: which rules apply to a proposal, and asking again when one is broken."""

from collections.abc import Awaitable, Callable, Collection, Sequence

from rasa_convsim.conversation import show_value
from rasa_convsim.llm import ChatMessage, Request
from rasa_convsim.scenario.playing import GuardRule
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.doubts import had_trouble, in_task, provoked
from rasa_convsim.users.guard import text_rules
from rasa_convsim.users.guard.fact_rules import Facts
from rasa_convsim.users.guard.proposal import Objection, Proposal
from rasa_convsim.users.guard.text_rules import is_farewell, is_greeting, stock_words, tokens
from rasa_convsim.users.protocol import BrokenRole, Observation, worded
from rasa_convsim.users.rng import seed_for

_CARRY_ON = "You have not done what you came for. Carry on with it, and set done to false."


class Guard:
    """Looks only at proposals, before they are sent, so it can undo nothing that the assistant has done."""

    def __init__(self, briefing: Briefing, retries: int, unguarded: Collection[GuardRule] = ()) -> None:
        self._briefing = briefing
        self.facts = Facts(briefing)
        self._retries = retries
        self._unguarded = unguarded

    def is_on(self, rule: GuardRule) -> bool:
        """Whether the rule is on."""
        return rule not in self._unguarded

    async def checked(
        self,
        ask: Callable[[Request], Awaitable[Proposal]],
        request: Request,
        object_to: Callable[[Proposal], Objection | None],
    ) -> tuple[Proposal, Objection | None]:
        """A proposal to send and the objection that it overrules, or `BrokenRole`. The model is told what was wrong."""
        retries, doubted = self._retries, False
        while objection := object_to(proposal := await ask(request)):
            if not objection.binding and (doubted or not retries):
                break
            shown = show_value(proposal.text[:200])
            if not retries:
                raise BrokenRole(f"the simulated user {objection.fault}: {shown}")
            retries, doubted = retries - 1, doubted or not objection.binding
            request = with_note(request, f"(Your reply {shown} was not sent. {objection.mend})")
        return proposal, objection

    def of_turn(self, proposal: Proposal, seen: Sequence[Observation], prompt: str) -> Objection | None:
        """What is wrong with the simulated user's next move."""
        if proposal.why == "missing_fact":
            return self._not_lacking(seen[-1])
        # A typed title means what its button means.
        meant, brief = worded(proposal.text, seen[-1]), self._briefing.text
        terse = self._briefing.persona is None or self._briefing.persona.wording != "wordy"
        found = [
            self.of_words(proposal.text, seen, brief, prompt),
            self.facts.departure(meant, seen) if self.is_on("facts") else None,
            self._quitting(proposal, seen),
        ]
        if self.is_on("recital"):
            found.append(text_rules.more_than_a_message(proposal.text, brief, is_answer=terse and len(seen) > 1))
        return max(filter(None, found), key=lambda each: each.binding, default=None)

    def of_words(self, text: str, seen: Sequence[Observation], brief: str, prompt: str) -> Objection | None:
        """What is wrong with a message, whatever the errand."""
        if worded(text, seen[-1]).button is not None:
            return None
        return (
            text_rules.command(text, brief)
            or text_rules.false_press(text, seen[-1])
            or (text_rules.as_assistant(text, seen, brief) if self.is_on("role") else None)
            or (text_rules.recital(text, brief, prompt) if self.is_on("recital") else None)
        )

    def abandons_task(self, proposal: Proposal, seen: Sequence[Observation]) -> bool:
        """Whether to leave now is to pass over a task's fair question, with nothing in the scenario's data for it."""
        return self.is_on("quitting") and in_task(seen[-1]) and not provoked(seen) and not self._may_stop(proposal)

    def _may_stop(self, proposal: Proposal) -> bool:
        return self.facts.cancels or (bool(self._briefing.scenario.stop_when) and proposal.why in ("stop_when", None))

    def _not_lacking(self, now: Observation) -> Objection | None:
        if now.question and now.question.slot in self.facts.values:
            return Objection("claimed to lack a fact that it has", "Your brief has the answer; give it.")
        if self.facts.cancels:
            return Objection("did not call the task off", "You need no answer to this: call the task off now.")
        return None

    def _quitting(self, proposal: Proposal, seen: Sequence[Observation]) -> Objection | None:
        first, has_facts, gave_up = len(seen) == 1, bool(self.facts.values), proposal.why == "gave_up"
        if first and not proposal.text:
            return Objection("left without saying anything", _CARRY_ON)
        if not self.is_on("quitting") or not proposal.done:
            return None
        leaves = not proposal.text or proposal.purpose == "closes" or is_farewell(proposal.text)
        if not any(turn.sent and not is_greeting(turn.typed) for turn in seen):
            idle = leaves or gave_up or (has_facts and is_greeting(proposal.text))
            told_to = stock_words(tokens(proposal.text), "farewell") & set(tokens(self._briefing.text))
            # After a greeting, it is only the facts that show that the customer came for more.
            if idle and not told_to and (first or (has_facts and seen[-1].replies and not gave_up)):
                return Objection("quit before pursuing its goal", _CARRY_ON)
        question = seen[-1].question
        if not (leaves and question) or self._may_stop(proposal):
            return None
        fault = f'quit when it was asked for its "{question.slot}"'
        if self.facts.owes(question.slot, seen) and not had_trouble(seen):
            # Giving up may have grounds that no rule can see, so it is only ever questioned.
            return Objection(fault, _CARRY_ON, binding=not gave_up)
        # Only a reader of the prose can tell whether it has the customer leave here.
        doubted = not has_facts and self.abandons_task(proposal, seen)
        return Objection(fault, _CARRY_ON, binding=False) if doubted else None


def with_note(request: Request, note: str) -> Request:
    """The next attempt. The note joins the last message, since some models refuse two running from one side."""
    *earlier, last = request.messages
    messages: list[ChatMessage] = [*earlier, {"role": "user", "content": f"{last['content']}\n{note}"}]
    return Request("guard", messages, [*request.basis, note], request.schema, seed_for(request.seed or 0, 0, 1))
