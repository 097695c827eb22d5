"""Real litellm against a provider that misbehaves."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from rasa_convsim.errors import UsageError
from rasa_convsim.llm import LlmFailure, Meter, Request, UnusableReply
from rasa_convsim.running.providers import ProviderOptions, Providers
from rasa_convsim.scenario import Conftest
from tests.support.provider import Http, completion, cut_off, embeddings, refusal

YES = {"ok": True}
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
QUESTION = [{"role": "user", "content": "Answer in JSON."}]
PRICES = {"prices": {"openai/m": {"input": 1000, "output": 1000}}}
"""A cent for each of the provider's ten-token calls."""


def ok(reply):
    if not isinstance(reply.get("ok"), bool):
        raise UnusableReply('it needs "ok"')
    return reply["ok"]


class Desk:
    """A suite's providers, with one model."""

    def __init__(self, provider, model="m", convsim=None, at_once=3, **section):
        evaluation = {"llm": provider.llm(model, **section), "max_concurrent_llm_calls": at_once}
        self.providers = Providers(Conftest(evaluation=evaluation, convsim=convsim or {}), ProviderOptions())
        self.meter = Meter()

    def llm(self):
        return self.providers.llm("evaluation", self.providers.choice("evaluation"))

    def asking(self, role="judge", **request):
        return self.llm().ask(Request(role, QUESTION, **request), ok, self.meter)

    def ask(self, **request):
        return asyncio.run(self.asking(**request))

    def ask_at_once(self, count):
        async def all_of_them():
            return await asyncio.gather(*(self.asking() for _ in range(count)), return_exceptions=True)

        return asyncio.run(all_of_them())


def formats(provider):
    return [request.get("response_format", {}).get("type") for request in provider.requests]


def test_a_schema_gives_way_to_json_mode_and_then_to_neither_once_for_each_model(provider):
    provider.answer("m", lambda sent: refusal("response_format is unsupported") if "response_format" in sent else YES)
    desk = Desk(provider)

    assert [desk.ask(schema=SCHEMA), desk.ask(schema=SCHEMA)] == [True, True]
    assert formats(provider) == ["json_schema", "json_object", None, None]


def test_only_a_schema_that_strict_mode_accepts_is_sent_as_strict(provider):
    provider.answer("m", YES)

    for schema in (SCHEMA, {**SCHEMA, "additionalProperties": False}):
        Desk(provider).ask(schema=schema)

    assert [request["response_format"]["json_schema"]["strict"] for request in provider.requests] == [False, True]


@pytest.mark.parametrize(("name", "kept"), [("temperature", "seed"), ("seed", "temperature")])
def test_a_refused_parameter_is_dropped_and_no_other(provider, name, kept):
    provider.answer("m", lambda sent: refusal(f"Unsupported parameter: '{name}'") if name in sent else YES)
    desk = Desk(provider, temperature=0.2)

    assert [desk.ask(seed=7), desk.ask(seed=7)] == [True, True]
    assert [(name in sent, kept in sent) for sent in provider.requests] == [(True, True), (False, True), (False, True)]


def test_a_temperature_that_litellm_itself_refuses_for_a_reasoning_model_is_dropped(provider):
    provider.answer("o3-mini", YES)

    assert Desk(provider, "o3-mini", temperature=0.2).ask()
    assert ["temperature" in sent for sent in provider.requests] == [False]


@pytest.mark.parametrize("otherwise", ["refuses", "streams anyway"])
def test_a_server_that_only_streams_is_asked_to(provider, otherwise):
    def event(delta, finish_reason=None):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return f"data: {json.dumps({'id': 'a', 'object': 'chat.completion.chunk', 'choices': choices})}\n\n"

    events = event({"content": '{"ok":'}) + event({"content": " true}"}) + event({}, "stop") + "data: [DONE]\n\n"
    stream = Http(200, events.encode(), {"Content-Type": "text/event-stream"})
    refuses = otherwise == "refuses"
    provider.answer(
        "m", lambda sent: refusal("only supports stream mode") if refuses and not sent.get("stream") else stream
    )

    assert Desk(provider).ask()


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("", "it is empty"),
        ('{"ok": tr', "not valid JSON"),
        ({"okay": True}, 'it needs "ok"'),
        (cut_off('{"ok": true}'), "cut off"),
        (cut_off('{"ok": true}', "content_filter"), "content filter"),
        ('{"ok": true}' + " " * 200_000, "longer than"),
    ],
    ids=lambda each: str(each)[:12] if isinstance(each, str) else "",
)
def test_an_unusable_reply_is_repaired_by_saying_what_was_wrong_and_only_twice(provider, reply, fault):
    provider.answer("m", reply, {"ok": False}, reply)
    desk = Desk(provider)

    assert desk.ask() is False
    assert fault in provider.requests[1]["messages"][-1]["content"]
    with pytest.raises(LlmFailure, match=fault):
        desk.ask()
    assert desk.meter.total.llm_calls == len(provider.requests) == 5


@pytest.mark.parametrize(
    ("reply", "calls"),
    [(Http(429), 9), (Http(500), 4), (Http(503, b"<html>"), 4), (Http(400), 1)],
)
def test_only_what_may_pass_is_retried_and_by_one_layer(provider, reply, calls):
    provider.answer("m", reply)
    desk = Desk(provider)

    with pytest.raises(LlmFailure, match="openai/m failed"):
        desk.ask()
    assert (len(provider.requests), desk.providers.stop_reason) == (calls, None)


@pytest.mark.parametrize("body", [b"", b"<html>", {}, [], {"choices": []}, {"error": {"message": "overloaded"}}])
def test_a_success_that_is_no_completion_is_a_failure(provider, body):
    provider.answer("m", Http(200, body))

    with pytest.raises(LlmFailure):
        Desk(provider).ask()


@pytest.mark.parametrize("key", ["num_retries", "max_retries"])
def test_a_number_of_retries_in_the_settings_replaces_ours(provider, key):
    provider.answer("m", Http(500))

    with pytest.raises(LlmFailure):
        Desk(provider, **{key: 1}).ask()
    assert len(provider.requests) == 2


def test_a_provider_that_is_busy_until_its_retry_after_is_left_alone_until_then(provider):
    opens = []

    def reply(_):
        opens.append(time.monotonic() + 0.3)
        return YES if time.monotonic() >= opens[0] else refusal("slow down", 429, Retry_After="0.3")

    provider.answer("m", reply)

    assert Desk(provider, at_once=1).ask_at_once(3) == [True] * 3
    assert len(provider.requests) == 4


@pytest.mark.parametrize("wait", ["3600", formatdate(time.time() + 86_400, usegmt=True)], ids=["seconds", "date"])
def test_a_wait_beyond_the_bound_fails_at_once(provider, wait):
    provider.answer("m", refusal("slow down", 429, Retry_After=wait))

    with pytest.raises(LlmFailure, match="too long"):
        Desk(provider).ask()
    assert len(provider.requests) == 1


def test_a_stall_is_timed_out(provider):
    over = threading.Event()
    provider.answer("m", lambda _: over.wait(30) and YES)

    with pytest.raises(LlmFailure, match=r"(?i)failed 2 times.*time"):
        Desk(provider, timeout=0.2, num_retries=1).ask()
    over.set()


def test_a_sections_limit_is_shared_by_its_models_and_outlives_an_event_loop(provider):
    under_way, most, pair = [], [], threading.Barrier(2)

    def reply(_):
        under_way.append(1)
        pair.wait(30)
        time.sleep(0.03)
        most.append(len(under_way))
        under_way.pop()
        return YES

    provider.answer("m", reply)
    desk = Desk(provider, at_once=2)

    assert desk.ask_at_once(6) + desk.ask_at_once(4) == [True] * 10
    assert max(most) == 2


@pytest.mark.parametrize(
    "reply", [Http(401), Http(403), Http(429, {"error": {"message": "Top up.", "code": "insufficient_quota"}})]
)
def test_a_bad_key_stops_every_call(provider, reply):
    provider.answer("m", reply)
    desk = Desk(provider, at_once=1)

    assert [isinstance(each, LlmFailure) for each in desk.ask_at_once(3)] == [True] * 3
    assert "api_key" in desk.providers.stop_reason
    assert len(provider.requests) == 1


def test_no_key_at_all_stops_too(provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    desk = Desk(provider, api_key=None)

    with pytest.raises(LlmFailure):
        desk.ask()
    assert "api_key" in desk.providers.stop_reason


@pytest.mark.parametrize("wrap", [refusal, str])
def test_no_part_of_a_key_reaches_an_error(provider, monkeypatch, wrap):
    monkeypatch.setenv("INNOCENT", key := "very-private-" + "z" * 400)
    provider.answer("m", wrap(f"who is {key}?"))

    with pytest.raises(LlmFailure, match="who is") as failure:
        Desk(provider, api_key="${INNOCENT}").ask()
    assert "very-private" not in str(failure.value)


def test_usage_is_broken_down_by_role(provider):
    provider.answer("m", YES)
    desk = Desk(provider, convsim=PRICES)

    for role in ("user", "guard", "judge"):
        desk.ask(role=role)

    assert desk.meter.total.model_dump()["by_role"] == {
        "simulator": {"llm_calls": 2, "tokens": 20, "cost_usd": 0.02},
        "judge": {"llm_calls": 1, "tokens": 10, "cost_usd": 0.01},
    }


def test_a_cap_lets_no_call_begin_once_it_is_reached(provider):
    provider.answer("m", YES)
    desk = Desk(provider, at_once=1, convsim={**PRICES, "max_cost": 0.015})

    assert [each is True for each in desk.ask_at_once(4)] == [True, True, False, False]
    assert desk.providers.stop_reason == "the spending cap of $0.015 was reached, with $0.0200 spent"


def test_a_cap_needs_a_price_and_takes_litellms(provider):
    provider.answer("gpt-4o-mini", YES)
    listed = Desk(provider, "gpt-4o-mini", convsim={"max_cost": 1})

    assert listed.ask()
    assert listed.meter.total.cost_usd > 0
    with pytest.raises(UsageError, match=r"price of openai/m is unknown.*convsim\.prices"):
        Desk(provider, convsim={"max_cost": 1}).llm()


def test_a_cap_stops_at_a_reply_that_reports_no_tokens(provider):
    provider.answer("m", lambda sent: Http(200, {**completion(sent, json.dumps(YES)), "usage": None}))
    desk = Desk(provider, convsim={**PRICES, "max_cost": 1})

    assert desk.ask()
    assert desk.meter.total.cost_usd is None
    assert "cannot be kept" in desk.providers.stop_reason


def test_embeddings_come_one_for_each_text(provider):
    provider.answer("m", Http(500), embeddings(lambda text: [len(text), 0.1]), embeddings(lambda text: [1] * len(text)))
    desk = Desk(provider)

    assert asyncio.run(desk.llm().embed(["a", "bb"], desk.meter)) == [[1, 0.1], [2, 0.1]]
    assert desk.meter.total.by_role["judge"].tokens == 4
    with pytest.raises(LlmFailure, match="differ in length"):
        asyncio.run(desk.llm().embed(["a", "bb"], desk.meter))


_SEVERAL_LOOPS = """
import asyncio, contextlib, gc, logging, sys
from rasa_convsim.llm import Llm, LlmFailure, Meter, ModelChoice, Request
logging.basicConfig(level="WARNING")
for name in ("openai/m", "openai/bad", "nobody/m", "hosted_vllm/m", "openai/m"):
    llm = Llm(ModelChoice(model=name, api_base=sys.argv[1], api_key="loopback-key"), 1)
    with contextlib.suppress(LlmFailure):
        print(asyncio.run(llm.ask(Request("user", [{"role": "user", "content": "JSON"}]), dict, Meter())))
    gc.collect()
"""


def test_litellm_says_nothing_over_several_event_loops_or_at_exit(provider):
    provider.answer("m", YES)
    provider.answer("bad", Http(400))

    done = subprocess.run(
        [sys.executable, "-c", _SEVERAL_LOOPS, provider.url], capture_output=True, text=True, check=False
    )

    assert (done.stdout, done.stderr) == ("{'ok': True}\n" * 3, "")
