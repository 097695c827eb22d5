"""Comparing how a disturbed conversation ends with how its reference did."""

from collections.abc import Iterator, Sequence

from rasa_convsim.authoring.draft import Data
from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import CandidateFinding
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Trace, actions_in
from rasa_convsim.conversation import alike, show_value
from rasa_convsim.scenario.exploring import FindingKind
from rasa_convsim.users.acts import Act

_MOST_DIFFERENCES = 3


async def compare(
    explorer: Explorer,
    path: HappyPath,
    acts: Sequence[Act],
    trace: Trace,
    blame: tuple[FindingKind, str, str],
) -> None:
    """`trace` is how the acts went. `blame` is the kind, the subject and the start of the sentence."""
    if not path.sound or any(symptoms(trace, explorer.scope)):
        return
    # The script has to hold every answer, for the mended assistant will ask for them all.
    if len(trace.acts) < len(acts):
        trace = await explorer.play(acts, astray=True)
    if len(trace.acts) < len(acts) or trace.crashed:
        return
    kind, subject, cause = blame
    for difference, check in list(differences(path, trace))[:_MOST_DIFFERENCES]:
        goals = {"assertions": [check]}
        found = CandidateFinding(kind, subject, f"{cause}, {difference}.", trace, goals=goals, control=path.trace)
        explorer.suspicions.append(found)


def differences(path: HappyPath, trace: Trace) -> Iterator[tuple[str, Data]]:
    """What the reference came to and the trace did not, in words and as an assertion."""
    reference = path.trace
    for flow in reference.flows("completed"):
        if flow not in trace.flows("completed"):
            yield f"the same answers no longer finish {flow}", {"flow_completed": flow}
    for slot in (str(each.act.slot) for each in path.answers):
        expected, held = reference.held(slot), trace.held(slot)
        if expected is not None and not alike(expected, held):
            words = f'"{slot}" ends as {show_value(held)} and not {show_value(expected)}'
            yield words, {"slot_was_set": {"name": slot, "value": expected}}
    ran = {action for turn in trace.turns for action in actions_in(turn)}
    for action in (action for turn in reference.ending for action in actions_in(turn) if action not in ran):
        yield f"{action} no longer runs", {"action_executed": action}
    said = {each.response for turn in trace.turns for each in turn.replies}
    closing = (each.response for turn in reference.ending for each in turn.replies)
    for response in (each for each in closing if each and each not in said):
        yield f"the task no longer ends with {response}", {"bot_uttered": {"utter_name": response}}
