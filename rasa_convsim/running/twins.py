"""Finding a run's twin in the baseline, and sending its messages again where the run alone cannot settle the diff."""

import re
from dataclasses import replace
from functools import partial
from uuid import uuid4

from rasa_convsim.assistants import Assistant
from rasa_convsim.conversation import Turn
from rasa_convsim.conversation.variations import wording
from rasa_convsim.gate.behaviour import TwinComparison, cause_of, compare_twin, is_comparable
from rasa_convsim.results import Ending, Manifest, ResultsFolder, RunResult, Twin
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.running.run import Job, run_unchecked

MOST_REPLAYS = 5
"""An action that picks one of two replies at random then looks changed in 1 conversation of 64."""

_ID = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]{4,}")
_HIDDEN_SECRET = "${"


class TwinMaker:
    """Makes the twins of one suite's runs."""

    def __init__(self, context: RunContext, manifest: Manifest, baseline: ResultsFolder) -> None:
        self._context, self._manifest, self._baseline = context, manifest, baseline
        self._confirmed: set[tuple[str, ...]] = set()
        """The causes that have held through all replays of some conversation, and so need few in others."""

    async def twin_of(self, run: RunResult, job: Job, assistant: Assistant | None) -> Twin:
        before = self._baseline.run(run.id)
        twin = Twin(before=before)
        turns = before.evidence.turns
        # A crash needs no proof, and a hang would cost the whole timeout again.
        crash = next((turn.number for turn in run.transcript if turn.crashes), None)
        while is_comparable(before, run) and (run, *twin.replays)[-1].ending.reason != "outage":
            found = compare_twin(twin, run, self._manifest)
            if len(twin.replays) >= self._replays_needed(found):
                self._confirmed.update(map(cause_of, found.differences))
                break
            send = partial(_send, turns[:crash] if crash is not None and crash < found.shared_turns else turns)
            again = replace(job, seed=before.seed, conversation_id=f"sim-{uuid4()}")
            replay = await run_unchecked(self._context, assistant, again, send)
            twin = Twin(before=before, replays=(*twin.replays, replay.model_copy(update={"events": ()})))
        return twin

    def _replays_needed(self, found: TwinComparison) -> int:
        """One to send what the run's user did not say, and more to tell a change from what varies by itself."""
        doubtful = [each for each in found.differences if each.kind != "crash"]
        if any(cause_of(each) not in self._confirmed for each in doubtful):
            return MOST_REPLAYS
        if doubtful:
            return 2 if doubtful[-1].turn >= found.shared_turns else 1
        return 0 if found.is_complete else 1


async def _send(turns: tuple[Turn, ...], dialogue: Dialogue) -> PlayedConversation:
    """Send the turns' messages, with today's id wherever one quotes an id that the assistant gave out."""
    renewed: dict[str, str] = {}
    for previous, message in zip(turns, (turn.user for turn in turns[1:]), strict=False):
        if dialogue.ending or message is None or _HIDDEN_SECRET in f"{message.text}{message.metadata}":
            break
        were, are = (_ID.findall(" ".join(map(wording, t.replies))) for t in (previous, dialogue.evidence.turns[-1]))
        if len(were) == len(are):
            renewed.update((was, now) for was, now in zip(were, are, strict=True) if was not in are)
        text = _ID.sub(lambda match: renewed.get(match[0], match[0]), message.text)
        await dialogue.say(message.model_copy(update={"text": text}))
    return PlayedConversation(dialogue.ending or Ending(reason="script_done"), dialogue.evidence)
