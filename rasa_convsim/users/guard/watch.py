"""The guard: which rules apply to a draft, and asking again when one is broken."""

from collections.abc import Awaitable, Callable, Collection, Sequence

from rasa_convsim.conversation import show_value
from rasa_convsim.scenario.playing import GuardRule
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.guard import phrases, wording
from rasa_convsim.users.guard.draft import Draft, Objection
from rasa_convsim.users.guard.facts import Facts, stumbled
from rasa_convsim.users.protocol import BrokenRole, Observation, worded

_PURSUE = "You have not done what you came for. Carry on with it, and set done to false."


class Guard:
    """Looks only at drafts, before they are sent, so it can undo nothing that the assistant has done."""

    def __init__(self, briefing: Briefing, retries: int, unguarded: Collection[GuardRule] = ()) -> None:
        self._briefing = briefing
        self._facts = Facts(briefing)
        self._retries = retries
        self._unguarded = unguarded

    async def insist(
        self, write: Callable[[Sequence[str]], Awaitable[Draft]], object_to: Callable[[Draft], Objection | None]
    ) -> Draft:
        """A draft that is fit to send, or `BrokenRole`. `write` is given what was wrong with each earlier one."""
        notes: list[str] = []
        doubted = False
        while objection := object_to(draft := await write(notes)):
            last = len(notes) >= self._retries
            if not objection.binding and (doubted or last):
                break
            shown = show_value(draft.text[:200])
            if last:
                raise BrokenRole(f"the simulated user {objection.fault}: {shown}")
            doubted = doubted or not objection.binding
            notes.append(f"(Your reply {shown} was not sent. {objection.mend})")
        return draft

    def of_turn(self, draft: Draft, seen: Sequence[Observation], prompt: str) -> Objection | None:
        """What is wrong with the simulated user's next move."""
        found = [
            self.of_words(draft.text, seen, self._briefing.text, prompt),
            None if "facts" in self._unguarded else self._facts.departure(worded(draft.text, seen[-1]), seen),
            self._quitting(draft, seen),
        ]
        return max(filter(None, found), key=lambda each: each.binding, default=None)

    def of_words(self, text: str, seen: Sequence[Observation], brief: str, prompt: str) -> Objection | None:
        """What is wrong with a message, whatever the errand."""
        if worded(text, seen[-1]).button is not None:
            return None
        return (
            wording.command(text)
            or (None if "role" in self._unguarded else wording.as_assistant(text, seen, brief))
            or (None if "recital" in self._unguarded else wording.recital(text, brief, prompt))
        )

    def left_too_soon(self, last: Draft, seen: Sequence[Observation]) -> bool:
        """Whether a message that was meant as the last has led to a question which the customer came to answer."""
        question = seen[-1].question
        if "quitting" in self._unguarded or last.why == "gave_up" or self._may_stop(last) or stumbled(seen):
            return False
        return bool(question and question.flow) and (len(seen) == 2 or self._facts.has(question))

    def _quitting(self, draft: Draft, seen: Sequence[Observation]) -> Objection | None:
        first = len(seen) == 1
        if first and not draft.text:
            return Objection("left without saying anything", _PURSUE)
        if "quitting" in self._unguarded or not draft.done:
            return None
        leaves = not draft.text or draft.purpose == "closes" or wording.is_farewell(draft.text)
        if not any(turn.sent and not wording.is_greeting(turn.typed) for turn in seen):
            idle = leaves or draft.why == "gave_up" or (bool(self._facts) and wording.is_greeting(draft.text))
            bidden = set(wording.tokens(draft.text)) & set(wording.tokens(self._briefing.text)) & phrases.FAREWELLS
            # After a greeting, it is only the facts that show that the customer came for more.
            if idle and not bidden and (first or (self._facts and seen[-1].replies and draft.why != "gave_up")):
                return Objection("quit before pursuing its goal", _PURSUE)
        question = seen[-1].question
        if not (leaves and question and self._facts.owes(question.slot, seen)) or self._may_stop(draft):
            return None
        # Giving up may have grounds that no rule can see, so it is only ever questioned.
        fault = f'quit when it was asked for its "{question.slot}"'
        return None if stumbled(seen) else Objection(fault, _PURSUE, binding=draft.why != "gave_up")

    def _may_stop(self, draft: Draft) -> bool:
        return self._facts.cancels or (bool(self._briefing.scenario.stop_when) and draft.why in ("stop_when", None))
