"""A recorded conversation as a script, or as a simulated customer with the same goal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rasa_convsim.authoring.draft import Batch, present
from rasa_convsim.authoring.importing.customers import customer_of
from rasa_convsim.authoring.importing.drafts import Check, imported, quoted, title
from rasa_convsim.authoring.importing.expectations import checks_of, settled
from rasa_convsim.authoring.importing.personal import Pseudonymiser
from rasa_convsim.authoring.importing.recorded import (
    ProjectFilter,
    RecordedConversation,
    flows_in,
    text_of,
    until_expiry,
)
from rasa_convsim.conversation import Turn, show_crash
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.results.secret_sources import is_secret_name


def add_conversation(
    recorded: RecordedConversation,
    project: Project,
    pseudonymiser: Pseudonymiser | None,
    batch: Batch,
    *,
    simulate: bool,
) -> None:
    """Add the conversation's scenario, with stand-ins for personal data if there are any to be had."""
    if pseudonymiser:
        _learn(recorded, pseudonymiser)
    spoken = [turn for turn in recorded.turns if text_of(turn).strip()]
    if not spoken:
        origin = pseudonymiser.replaced(recorded.origin) if pseudonymiser else recorded.origin
        batch.left_out.append(f"{origin} was left out: the user says nothing in it")
        return
    project_filter = ProjectFilter(project)
    setup = project_filter.setup(recorded.turns)
    metadata = setup.get("metadata", {})
    body = customer_of(spoken, project_filter) if simulate else _script(recorded.turns, metadata, project_filter)
    opening = next((turn for turn in spoken if flows_in(turn)), spoken[0])
    scenario = present(name=text_of(opening), setup=setup, **body)
    notes = (*project_filter.notes, *_notes_on_failures(recorded.turns), *_notes_on_secrets(recorded.turns, scenario))
    origin = recorded.origin
    if pseudonymiser and (hidden := pseudonymiser.replaced((origin, scenario, notes))) != (origin, scenario, notes):
        origin, scenario, notes = hidden
        notes += ("personal data was replaced; an action that looks it up will not find it",)
    # Only now, since half of an address would not have been recognised.
    scenario["name"] = title(scenario["name"])
    private = pseudonymiser is not None and _is_personal(recorded.source.stem)
    draft = imported(recorded.source, origin, scenario, notes, {(): recorded.line})
    batch.drafts.append(replace(draft, origin=origin) if private else draft)


def _is_personal(file_name: str) -> bool:
    """Trackers are often saved under their sender's address or number."""
    probe = Pseudonymiser()
    probe.learn(file_name)
    return any(probe.counts.values())


def _notes_on_secrets(turns: Sequence[Turn], scenario: dict[str, Any]) -> Iterator[str]:
    if marks := re.findall(r"\$\{[\w.-]+\}", str(scenario)):
        yield f"{quoted(marks)} may stand for a secret that was hidden; without quotes it is read from the environment"
    for before, turn in pairwise(turns):
        if before.question and is_secret_name(before.question.slot) and "${" not in text_of(turn):
            yield f'turn {turn.number} answers the question for "{before.question.slot}"; see that it holds no secret'


def _learn(recorded: RecordedConversation, pseudonymiser: Pseudonymiser) -> None:
    pseudonymiser.learn(recorded.origin)
    asked = ""
    for turn in recorded.turns:
        if turn.user:
            pseudonymiser.learn(turn.user.text, asked)
            pseudonymiser.learn(turn.user.metadata)
        pseudonymiser.learn([turn.slots, *({name: fact.value} for name, fact in settled(turn).items())])
        pseudonymiser.learn([crash.error for crash in turn.crashes])
        asked = turn.question.slot if turn.question else ""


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
        turn, expired = until_expiry(whole)
        if turn.user and turn.user.text.strip():
            checks = project_filter.checks(checks_of(turn, turns[: turn.number + 1]))
            metadata = {
                key: value for key, value in project_filter.metadata(turn.user.metadata).items() if key not in shared
            }
            steps.append(present(user=turn.user.text, metadata=metadata, assertions=checks))
            project_filter.notes += _notes_on_checks(turn, checks)
        if expired and whole is not turns[-1]:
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
