"""Conversations that have no reference, and can only show symptoms."""

from collections.abc import Sequence

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.ground import Cue
from rasa_convsim.authoring.exploring.scouting import Route
from rasa_convsim.authoring.exploring.walks import NO_FORM, Exchange, Step, actions_in
from rasa_convsim.conversation import Button
from rasa_convsim.users.payloads import read_payload

_MOST_BUTTONS = 6


async def follow_path(explorer: Explorer, path: Sequence[Cue]) -> None:
    """Play the user's side of a rule or story, and press the buttons at its end that lead somewhere new."""
    steps: tuple[Step, ...] = ()
    offered: list[Button] = []
    for cue in path:
        walk = await explorer.first_understood(steps, explorer.wording.sayings(cue, "other" if steps else "opens"))
        if walk is None:
            explorer.log.gaps.append(f"{cue.intent}: none of the examples that were tried was understood as it")
            return
        if walk.crashed:
            return
        steps, offered = walk.steps, [button for said in walk.last.replies for button in said.buttons]
    buttons = list(filter(explorer.wording.may_press, offered))
    for text in (button.payload or button.title for button in buttons[:_MOST_BUTTONS]):
        payload = read_payload(text)
        if payload.values or ("intents", payload.intent) not in explorer.log.reached:
            await explorer.play([*steps, Step(text, "other")])


async def follow_up(explorer: Explorer, route: Route) -> None:
    """Once the form is filled, say each other thing that the project then waits for, and press its buttons."""
    filled, wording = route.walk.until(route.walk.ending[0].number), explorer.wording
    cues = [cue for action in actions_in(filled.last)[-1:] for cue in explorer.ground.sequels(action)]
    for cue in [each for each in cues if each.intent != route.walk.steps[-1].intent][:_MOST_BUTTONS]:
        await explorer.first_understood(filled.steps, wording.sayings(cue, "other", NO_FORM))
    buttons = [button for said in filled.last.replies for button in said.buttons if wording.may_press(button)]
    for button in buttons[:_MOST_BUTTONS]:
        await explorer.play([*filled.steps, Step(button.payload or button.title, "other", at=NO_FORM)])


async def do_twice(explorer: Explorer, route: Route) -> None:
    await explorer.play([*route.walk.steps, *route.walk.steps])


async def switch(explorer: Explorer, route: Route, at: Exchange, other: Route) -> None:
    """Do another task in the middle of this one, and go on if the assistant comes back to it."""
    await explorer.play([*route.before(at), *other.walk.steps, *route.onward(at)])
