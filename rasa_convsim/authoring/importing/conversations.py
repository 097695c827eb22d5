"""A recorded conversation as a script, or as a simulated customer with the same goal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rasa_convsim.authoring.draft import present
from rasa_convsim.authoring.importing.customers import customer_of
from rasa_convsim.authoring.importing.drafts import Check, Source, quoted, title
from rasa_convsim.authoring.importing.expectations import checks_of, settled
from rasa_convsim.authoring.importing.personal import Pseudonymiser
from rasa_convsim.authoring.importing.recorded import ProjectFilter, text_of, until_expiry
from rasa_convsim.conversation import Turn, show_crash
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.results import Secrets
from rasa_convsim.results.secret_sources import is_secret_name


@dataclass(frozen=True)
class ConversationReader:
    """Makes scenarios of conversations, without their secrets and personal data."""

    settings: Sequence[Mapping[str, Any]]
    """Whatever may hold a secret, besides the environment and the conversation itself."""
    pseudonymiser: Pseudonymiser
    simulate: bool
    keep_personal_data: bool

    def add(self, turns: Sequence[Turn], source: Source, origin: str, line: int = 1) -> None:
        """Add the scenario of one conversation, which begins with its start-up."""
        typed = [{name: value} for turn in turns for name, value in _slots(turn) if is_secret_name(name)]
        secrets = Secrets(*(turn.user.metadata for turn in turns if turn.user), *self.settings, typed=typed)
        turns = [secrets.hidden_in(turn) for turn in turns]
        if not self.keep_personal_data:
            # Trackers are often saved under their sender's address or number, so the origin may be personal too.
            self.pseudonymiser.learn([origin, *_personal(turns)])
        if not (spoken := [until_expiry(turn) for turn in turns if text_of(turn).strip()]):
            source.leave_out(f"{self.pseudonymiser.replaced(origin)} was left out: the user says nothing in it")
            return
        project_filter = ProjectFilter(source.project)
        setup = project_filter.setup(turns)
        metadata = setup.get("metadata", {})
        body = customer_of(spoken, project_filter) if self.simulate else _script(turns, metadata, project_filter)
        opening = next((turn for turn in spoken if turn.flows), spoken[0])
        scenario = present(name=text_of(opening), setup=setup, **body)
        notes = [*project_filter.notes, *_notes_on_failures(turns), *_notes_on_secrets(turns, scenario)]
        if (hidden := self.pseudonymiser.replaced((origin, scenario, notes))) != (origin, scenario, notes):
            origin, scenario, notes = hidden
            notes.append("personal data was replaced; an action that looks it up will not find it")
        # Only now, since half of an address would not have been recognised.
        scenario["name"] = title(scenario["name"])
        source.add(scenario, origin, notes, {(): line})


def _slots(turn: Turn) -> list[tuple[str, Any]]:
    """Those that the turn left filled, and those that it filled for a while."""
    return [*turn.slots.items(), *((name, fact.value) for name, fact in settled(turn).items())]


def _personal(turns: Sequence[Turn]) -> Iterator[Any]:
    """All that may hold personal data. An answer stands under the slot that was asked for, which may name a phone."""
    asked = ""
    for turn in turns:
        if turn.user:
            yield [{asked: turn.user.text}, turn.user.metadata]
        yield [{name: value} for name, value in _slots(turn)]
        yield [crash.error for crash in turn.crashes]
        asked = turn.question.slot if turn.question else ""


def _notes_on_secrets(turns: Sequence[Turn], scenario: dict[str, Any]) -> Iterator[str]:
    if marks := re.findall(r"\$\{[\w.-]+\}", str(scenario)):
        yield f"{quoted(marks)} may stand for a secret that was hidden; without quotes it is read from the environment"
    for before, turn in pairwise(turns):
        if before.question and is_secret_name(before.question.slot) and "${" not in text_of(turn):
            yield f'turn {turn.number} answers the question for "{before.question.slot}"; see that it holds no secret'


def _notes_on_failures(turns: Sequence[Turn]) -> Iterator[str]:
    for turn in turns[1:]:
        names = {getattr(fact, "name", None) or getattr(fact, "flow", None) for fact in turn.facts}
        if turn.crashes:
            yield f"in turn {turn.number} {show_crash(turn.crashes[0])}; the scenario fails until that is mended"
        elif FALLBACKS & {*names, turn.understood and turn.understood.intent}:
            yield f"in turn {turn.number} the assistant fell back; see whether that is what it should do"
        if not text_of(turn).strip():
            yield f"turn {turn.number} was left out: its message has no text"


def _script(turns: Sequence[Turn], shared: dict[str, Any], project_filter: ProjectFilter) -> dict[str, Any]:
    steps: list[dict[str, Any]] = []
    for whole in turns[1:]:
        turn = until_expiry(whole)
        if turn.user and turn.user.text.strip():
            checks = project_filter.checks(checks_of(turn, turns[: turn.number + 1]))
            metadata = {
                key: value for key, value in project_filter.metadata(turn.user.metadata).items() if key not in shared
            }
            steps.append(present(user=turn.user.text, metadata=metadata, assertions=checks))
            project_filter.notes += _notes_on_checks(turn, checks)
        if turn is not whole and whole is not turns[-1]:
            steps.append({"user": "/session_start"})
            project_filter.notes.append(
                f"the session expired after turn {turn.number}, so /session_start is sent there"
            )
    return {"steps": steps}


def _notes_on_checks(turn: Turn, checks: list[Check]) -> Iterator[str]:
    slots = (slot for check in checks for key in ("slot_was_set", "slot_is") for slot in check.get(key, ()))
    if loose := [slot["name"] for slot in slots if "value" not in slot]:
        yield f"in turn {turn.number} any value will do for {quoted(loose)}, since it may vary or be secret"
    if not checks:
        yield f"nothing is checked in turn {turn.number}"
    elif any(said.response is None for said in turn.replies):
        yield f"a reply in turn {turn.number} has no response name, and its wording is not checked"
