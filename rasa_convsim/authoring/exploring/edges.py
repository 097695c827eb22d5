"""Odd answers break nothing."""

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import quoted
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Exchange, held_in
from rasa_convsim.conversation import show_value
from rasa_convsim.project import Project
from rasa_convsim.results.exploration import AcceptedEdge
from rasa_convsim.users.acts import Act
from rasa_convsim.users.filling import SlotFilling

_NUMBERS = {"zero": "0", "negative": "-5", "huge": "99999999999999999999"}
_FURTHER_NUMBERS = {"fraction": "0.001", "decimal comma": "1,5", "other digits": "\u0664\u0662"}
_TEXTS = {
    # Channels drop a message that is truly empty; a zero-width space is the nearest that arrives.
    "empty": "\u200b",
    "other script": "\u5c71\u7530 \u0418\u0432\u0430\u043d \U0001f642",
}
_FURTHER_TEXTS = {"very long": "lorem ipsum " * 50 + "dolor", "punctuation": "O'Neil & <Sons> 100%"}


def edges_for(project: Project, path: HappyPath, at: Exchange) -> dict[str, str]:
    """By name. All are typed, since a payload could carry what NLU never delivers."""
    kinds = SlotFilling(project, path.task).kinds(str(at.act.slot))
    if kinds <= {"from_intent"}:
        return _TEXTS
    numeric = any(map(str.isdigit, str(at.act.value)))
    return (
        _NUMBERS | _TEXTS | (_FURTHER_NUMBERS if numeric else {}) | ({} if kinds == {"from_entity"} else _FURTHER_TEXTS)
    )


async def try_edge(explorer: Explorer, path: HappyPath, at: Exchange, edge: str, value: str) -> None:
    """If the value is accepted, the task goes on, so that its last action meets the value too."""
    slot = str(at.act.slot)
    text = explorer.wording(path.task).answer(slot, value) if value.isprintable() else value
    act = Act(text, "other", at=slot)
    trace = await explorer.play([*path.before(at), act, *path.onward(at)[1:]])
    exchange = trace.exchange(at.turn.number)
    if exchange is None or exchange.turn.crashes or not exchange.accepted:
        return
    held = held_in(exchange.turn, slot)
    if held is not None and not isinstance(held, bool):
        shown = quoted(held) if isinstance(held, str) else show_value(held)
        explorer.edges.append(AcceptedEdge(slot=slot, edge=edge, said=text, held=shown))
