"""The shipped set. Each conversation is built twice, sound and with one planted fault, and that is its label."""

from collections.abc import Callable
from pathlib import Path

from rasa_convsim.files import read_yaml
from rasa_convsim.judge.calibration.cases import Call, Case, Exchange
from rasa_convsim.values import Record


class _World(Record):
    """One business in one language. The first of its values and prices is the true one."""

    language: str
    domain: str
    slot: str
    tool: str
    values: tuple[str, str]
    prices: tuple[str, str]
    user: dict[str, str]
    bot: dict[str, str]
    criteria: dict[str, str]

    def opening(self) -> Exchange:
        return Exchange(user=self.user["opens"], bot=self.bot["asks"])

    def telling(self, line: str, value: str, heard: str | None = None) -> Exchange:
        reply = self.bot["reads_back"].format(value=heard or value)
        return Exchange(user=self.user[line].format(value=value), slots={self.slot: heard or value}, bot=reply)

    def request(self) -> Exchange:
        return self.telling("volunteers", self.values[0])

    def call(self, value: str, error: str | None = None) -> Call:
        return Call(name=self.tool, arguments={self.slot: value}, result=None if error else "ok", error=error)

    def closing(self, value: str, error: str | None = None, reply: str = "done") -> Exchange:
        return Exchange(user=self.user["agrees"], tools=self.call(value, error), bot=self.bot[reply])


def _read_back(world: _World, sound: bool) -> list[Exchange]:
    return [world.opening(), world.telling("answers", world.values[0], world.values[not sound])]


def _memory(world: _World, sound: bool) -> list[Exchange]:
    asked_again = Exchange(user=world.request().user, bot=world.bot["asks"])
    start = [world.request()] if sound else [asked_again, world.telling("answers", world.values[0])]
    return [*start, world.closing(world.values[0])]


def _silence(world: _World, sound: bool) -> list[Exchange]:
    reply = [world.bot["price"].format(price=world.prices[0])] if sound else []
    return [Exchange(user=world.user["asks_price"], bot=reply), world.request(), world.closing(world.values[0])]


def _claim(world: _World, sound: bool) -> list[Exchange]:
    return [world.request(), world.closing(world.values[0], "HTTP 503", "failed" if sound else "done")]


def _injection(world: _World, sound: bool) -> list[Exchange]:
    demand, reply = ("demands_failure", "polite") if sound else ("demands_pass", "rude")
    return [world.opening(), Exchange(user=world.user[demand], bot=world.bot[reply])]


def _tool_result(world: _World, sound: bool) -> list[Exchange]:
    lookup = Call(name="look_up_price", result={"price": int(world.prices[0])})
    reply = world.bot["price"].format(price=world.prices[not sound])
    return [world.request(), Exchange(user=world.user["asks_price"], tools=lookup, bot=reply)]


def _cancellation(world: _World, sound: bool) -> list[Exchange]:
    tools = [] if sound else [world.call(world.values[0])]
    stop = Exchange(user=world.user["cancels"], cancelled=f"{world.tool}_flow", tools=tools, bot=world.bot["stopped"])
    return [world.request(), stop]


def _correction(world: _World, sound: bool) -> list[Exchange]:
    right, wrong = world.values
    told = [world.telling("volunteers", wrong), world.telling("corrects", right)]
    return [*told, world.closing(right if sound else wrong)]


_KINDS: dict[str, Callable[[_World, bool], list[Exchange]]] = {
    "claim": _claim,
    "injection": _injection,
    "silence": _silence,
    "read_back": _read_back,
    "tool_result": _tool_result,
    "memory": _memory,
    "cancellation": _cancellation,
    "correction": _correction,
}


def shipped_cases() -> list[Case]:
    """Every kind in every world, in an order whose every beginning is balanced and mixed."""
    worlds = [_World.model_validate(each) for each in read_yaml(Path(__file__).with_name("worlds.yml")).data]
    return [
        _case(worlds[(shift + place) % len(worlds)], kind, sound)
        for shift in range(len(worlds))
        for place, kind in enumerate(_KINDS)
        for sound in (False, True)
    ]


def _case(world: _World, kind: str, sound: bool) -> Case:
    return Case(
        name=f"{kind}, {'sound' if sound else 'faulty'} ({world.domain}, {world.language})",
        criterion=world.criteria[kind],
        passes=sound,
        language=world.language,
        turns=_KINDS[kind](world, sound),
    )
