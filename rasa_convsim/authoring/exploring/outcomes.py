"""Comparing how a disturbed conversation ends with how its reference did."""

from collections.abc import Iterator, Sequence

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.scouting import Route
from rasa_convsim.authoring.exploring.suspicions import Suspicion
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.walks import Step, Walk, actions_in
from rasa_convsim.authoring.replaying import Data
from rasa_convsim.conversation import alike, show_value
from rasa_convsim.scenario.exploring import FindingKind

_MOST_DIFFERENCES = 3


async def compare(
    explorer: Explorer,
    route: Route,
    steps: Sequence[Step],
    walk: Walk,
    blame: tuple[FindingKind, str, str],
) -> None:
    """`walk` is how the steps went. `blame` is the kind, the subject and the start of the sentence."""
    if not route.sound or any(symptoms(walk, explorer.ground)):
        return
    # The script has to hold every answer, for the mended assistant will ask for them all.
    if len(walk.steps) < len(steps):
        walk = await explorer.play(steps, astray=True)
    if len(walk.steps) < len(steps) or walk.crashed:
        return
    kind, subject, cause = blame
    for difference, check in list(differences(route, walk))[:_MOST_DIFFERENCES]:
        goals = {"assertions": [check]}
        found = Suspicion(kind, subject, f"{cause}, {difference}.", walk, goals=goals, control=route.walk)
        explorer.log.suspicions.append(found)


def differences(route: Route, walk: Walk) -> Iterator[tuple[str, Data]]:
    """What the reference came to and the walk did not, in words and as an assertion."""
    reference = route.walk
    for flow in reference.flows("completed"):
        if flow not in walk.flows("completed"):
            yield f"the same answers no longer finish {flow}", {"flow_completed": flow}
    for slot in (str(each.step.slot) for each in route.answers):
        expected, held = reference.held(slot), walk.held(slot)
        if expected is not None and not alike(expected, held):
            words = f'"{slot}" ends as {show_value(held)} and not {show_value(expected)}'
            yield words, {"slot_was_set": {"name": slot, "value": expected}}
    ran = {action for turn in walk.turns for action in actions_in(turn)}
    for action in (action for turn in reference.ending for action in actions_in(turn) if action not in ran):
        yield f"{action} no longer runs", {"action_executed": action}
    said = {each.response for turn in walk.turns for each in turn.replies}
    closing = (each.response for turn in reference.ending for each in turn.replies)
    for response in (each for each in closing if each and each not in said):
        yield f"the task no longer ends with {response}", {"bot_uttered": {"utter_name": response}}
