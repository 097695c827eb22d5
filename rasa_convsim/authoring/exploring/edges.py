"""Odd answers break nothing."""

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.scouting import Route
from rasa_convsim.authoring.exploring.suspicions import quoted
from rasa_convsim.authoring.exploring.walks import Exchange, Step, held_in
from rasa_convsim.conversation import show_value
from rasa_convsim.project import Project
from rasa_convsim.results.exploration import AcceptedEdge

_NUMBERS = {"zero": "0", "negative": "-5", "huge": "99999999999999999999"}
_FURTHER_NUMBERS = {"fraction": "0.001", "decimal comma": "1,5", "other digits": "\u0664\u0662"}
_TEXTS = {
    # Channels drop a message that is truly empty; a zero-width space is the nearest that arrives.
    "empty": "\u200b",
    "other script": "\u5c71\u7530 \u0418\u0432\u0430\u043d \U0001f642",
}
_FURTHER_TEXTS = {"very long": "lorem ipsum " * 50 + "dolor", "punctuation": "O'Neil & <Sons> 100%"}


def edges_for(project: Project, route: Route, at: Exchange) -> dict[str, str]:
    """By name. All are typed, since a payload could carry what NLU never delivers."""
    kinds = {mapping.type for mapping in route.task.wish.mappings(str(at.step.slot), project)}
    if kinds <= {"from_intent"}:
        return _TEXTS
    numeric = any(map(str.isdigit, str(at.step.value)))
    return (
        _NUMBERS | _TEXTS | (_FURTHER_NUMBERS if numeric else {}) | ({} if kinds == {"from_entity"} else _FURTHER_TEXTS)
    )


async def try_edge(explorer: Explorer, route: Route, at: Exchange, edge: str, value: str) -> None:
    """If the value is accepted, the task goes on, so that its last action meets the value too."""
    slot = str(at.step.slot)
    text = explorer.wording.phrases(route.task).answer(slot, value) if value.isprintable() else value
    step = Step(text, "other", at=slot)
    walk = await explorer.play([*route.before(at), step, *route.onward(at)[1:]])
    exchange = walk.exchange(at.turn.number)
    if exchange is None or exchange.turn.crashes or not exchange.accepted:
        return
    held = held_in(exchange.turn, slot)
    if held is not None and not isinstance(held, bool):
        shown = quoted(held) if isinstance(held, str) else show_value(held)
        explorer.log.edges.append(AcceptedEdge(slot=slot, edge=edge, said=text, held=shown))
