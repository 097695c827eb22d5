"""Conversations that have no reference, and can only show symptoms."""

from collections.abc import Sequence

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.scope import Cue
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Exchange
from rasa_convsim.conversation import Button
from rasa_convsim.users.acts import NO_FORM, Act
from rasa_convsim.users.payloads import read_payload

_MOST_BUTTONS = 6


async def follow_story(explorer: Explorer, cues: Sequence[Cue]) -> None:
    """Play the user's side of a rule or story, and press the buttons at its end that lead somewhere new."""
    acts: tuple[Act, ...] = ()
    offered: list[Button] = []
    for cue in cues:
        sayings = explorer.wording().sayings(cue.intent, "other" if acts else "opens", cue.entities)
        trace = await explorer.first_understood(acts, sayings)
        if trace is None:
            explorer.gaps.append(f"{cue.intent}: none of the examples that were tried was understood as it")
            return
        if trace.crashed:
            return
        acts, offered = trace.acts, [button for said in trace.last.replies for button in said.buttons]
    buttons = list(filter(explorer.scope.may_press, offered))
    for text in (button.payload or button.title for button in buttons[:_MOST_BUTTONS]):
        payload = read_payload(text)
        if payload.values or ("intents", payload.intent) not in explorer.reached:
            await explorer.play([*acts, Act(text, "other")])


async def follow_up(explorer: Explorer, path: HappyPath) -> None:
    """Once the form is filled, press the buttons that come with its end."""
    filled = path.trace.until(path.trace.ending[0].number)
    buttons = [button for said in filled.last.replies for button in said.buttons if explorer.scope.may_press(button)]
    for button in buttons[:_MOST_BUTTONS]:
        await explorer.play([*filled.acts, Act(button.payload or button.title, "other", at=NO_FORM)])


async def do_twice(explorer: Explorer, path: HappyPath) -> None:
    await explorer.play([*path.trace.acts, *path.trace.acts])


async def switch(explorer: Explorer, path: HappyPath, at: Exchange, other: HappyPath) -> None:
    """Do another task in the middle of this one, and go on if the assistant comes back to it."""
    await explorer.play([*path.before(at), *other.trace.acts, *path.onward(at)])
