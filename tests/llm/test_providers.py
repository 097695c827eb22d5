"""Real litellm against servers that answer in each provider's own format."""

import asyncio
import datetime
import os
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from rasa_convsim.llm import Llm, LlmFailure, Meter, ModelChoice, Request, errors, litellm_calls, suggested
from rasa_convsim.llm.account import Account
from tests.support.provider import Http, completion

YES = '{"ok": true}'
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
QUESTION = [{"role": "system", "content": "Answer in JSON."}, {"role": "user", "content": "Is it?"}]
KEY = {"api_key": "loopback-key"}
AWS = {"aws_access_key_id": "loopback", "aws_secret_access_key": "loopback", "aws_region_name": "us-east-1"}
HAIKU = "us.anthropic.claude-haiku-4-5-20251001-v1:0"
MODELS = {
    "openai": {"model": suggested.JUDGE, **KEY},
    "azure": {"model": "m", "deployment": "prod", "api_version": "2024-10-21", **KEY},
    "anthropic": {"model": "claude-haiku-4-5", **KEY},
    "gemini": {"model": "gemini-2.5-flash", **KEY},
    "bedrock": {"model": f"converse/{HAIKU}", **AWS},
    "ollama": {"model": "m"},
}


def answer(provider, body, *, finished=True):
    """A provider's answer. Asked for a schema by way of a tool, Claude calls that tool."""
    if provider == "anthropic":
        block, end = {"type": "text", "text": YES}, "end_turn"
        if tools := body.get("tools"):
            block, end = {"type": "tool_use", "id": "t", "name": tools[0]["name"], "input": {"ok": True}}, "tool_use"
        message = {"id": "m", "type": "message", "role": "assistant", "model": body["model"], "content": [block]}
        usage = {"input_tokens": 7, "output_tokens": 3}
        return Http(200, {**message, "stop_reason": end if finished else "max_tokens", "usage": usage})
    if provider == "bedrock":
        block, end = {"text": YES}, "end_turn"
        if tools := body.get("toolConfig", {}).get("tools"):
            call = {"toolUseId": "t", "name": tools[0]["toolSpec"]["name"], "input": {"ok": True}}
            block, end = {"toolUse": call}, "tool_use"
        output = {"message": {"role": "assistant", "content": [block]}}
        usage = {"inputTokens": 7, "outputTokens": 3, "totalTokens": 10}
        return Http(200, {"output": output, "stopReason": end if finished else "max_tokens", "usage": usage})
    if provider == "gemini":
        content = {"role": "model", "parts": [{"text": YES}]}
        usage = {"promptTokenCount": 7, "candidatesTokenCount": 3, "totalTokenCount": 10}
        candidate = {"content": content, "finishReason": "STOP" if finished else "MAX_TOKENS"}
        return Http(200, {"candidates": [candidate], "usageMetadata": usage})
    return Http(200, completion(body, YES, "stop" if finished else "length"))


def openai_error(status, code, message):
    return Http(status, {"error": {"message": message, "type": "invalid_request_error", "code": code}})


def anthropic_error(status, kind, message):
    return Http(status, {"type": "error", "error": {"type": kind, "message": message}})


def google_error(status, name, message, **details):
    details = [{"@type": f"type.googleapis.com/google.rpc.{kind}", **fields} for kind, fields in details.items()]
    return Http(status, {"error": {"code": status, "message": message, "status": name, "details": details}})


def gemini_quota(period, seconds):
    message = f"You exceeded your current quota, please check your plan. Please retry in {seconds}s."
    quota = {"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]}
    wait = {"retryDelay": f"{int(seconds)}s"}
    return google_error(429, "RESOURCE_EXHAUSTED", message, QuotaFailure=quota, RetryInfo=wait)


def aws_error(status, kind, message):
    return Http(status, {"message": message}, {"x-amzn-ErrorType": kind})


class Caller:
    """One model at the loopback server."""

    def __init__(self, server, provider, max_cost=None, **more):
        self.account, self.meter = Account(max_cost), Meter()
        block = {"provider": provider, "api_base": server.url, **MODELS.get(provider, {}), **more}
        self.llm = Llm(ModelChoice(**block), 1, self.account)

    def ask(self):
        return asyncio.run(self.llm.ask(Request("judge", QUESTION, schema=SCHEMA, seed=1), dict, self.meter))["ok"]


@pytest.fixture
def clock(monkeypatch):
    """The retries' clock, which a pause moves on at once."""
    clock = SimpleNamespace(now=time.monotonic())

    async def sleep(seconds):
        clock.now += max(seconds, 0.001)

    monkeypatch.setattr("rasa_convsim.llm.retrying.time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr("rasa_convsim.llm.retrying.asyncio", SimpleNamespace(sleep=sleep))
    return clock


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini", "bedrock"])
def test_an_answer_is_read_and_priced_and_one_that_was_cut_off_is_not_taken(server, provider):
    caller = Caller(server, provider, max_cost=100)

    server.reply = lambda _, body: answer(provider, body)
    assert caller.ask()
    assert (caller.meter.total.llm_calls, caller.meter.total.cost_usd > 0) == (1, True)

    server.reply = lambda _, body: answer(provider, body, finished=False)
    with pytest.raises(LlmFailure, match="cut off"):
        caller.ask()


@pytest.mark.parametrize("seconds", [37.440312, 12.5, 0.401])
def test_geminis_wait_is_read_from_the_body_whatever_digits_it_has(server, clock, seconds):
    opens = clock.now + seconds
    server.reply = lambda _, body: answer("gemini", body) if clock.now >= opens else gemini_quota("Minute", seconds)

    assert Caller(server, "gemini").ask()
    assert len(server.requests) == 2
    assert clock.now < opens + 1


@pytest.mark.parametrize(
    ("provider", "busy"),
    [
        ("bedrock", aws_error(429, "ThrottlingException", "Too many requests, please wait before trying again.")),
        ("gemini", google_error(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota).")),
    ],
)
def test_a_quota_for_each_minute_is_waited_out_though_no_wait_is_given(server, clock, monkeypatch, provider, busy):
    monkeypatch.setattr(errors, "FIRST_PAUSE_S", 0.5)
    opens = clock.now + 60
    server.reply = lambda _, body: answer(provider, body) if clock.now >= opens else busy

    assert Caller(server, provider).ask()


def test_a_rate_limit_that_never_lifts_costs_only_one_call_the_long_wait(server):
    server.reply = lambda *_: Http(429)
    caller = Caller(server, "openai")

    for tries in (9, 4):
        with pytest.raises(LlmFailure, match=f"failed {tries} times"):
            caller.ask()


NO_CREDIT = "Your credit balance is too low to access the Anthropic API."
EXPIRED = google_error(400, "INVALID_ARGUMENT", "API key expired.", ErrorInfo={"reason": "API_KEY_INVALID"})


@pytest.mark.parametrize(
    ("provider", "reply", "reason"),
    [
        ("openai", openai_error(429, "insufficient_quota", "You exceeded your current quota."), "no credit"),
        ("openai", openai_error(401, "invalid_api_key", "Incorrect API key provided."), "no key"),
        ("openai", openai_error(404, "model_not_found", "The model does not exist."), "not known"),
        ("azure", openai_error(404, "DeploymentNotFound", "The API deployment does not exist."), "not known"),
        ("anthropic", anthropic_error(400, "invalid_request_error", NO_CREDIT), "no credit"),
        ("anthropic", anthropic_error(401, "authentication_error", "invalid x-api-key"), "no key"),
        ("anthropic", anthropic_error(404, "not_found_error", "model: claude-haiku-4-5"), "not known"),
        ("gemini", EXPIRED, "no key"),
        ("gemini", gemini_quota("Day", 20.5), "no credit"),
        ("gemini", google_error(404, "NOT_FOUND", "models/x is not found for API version v1beta"), "not known"),
        ("bedrock", aws_error(403, "ExpiredTokenException", "The security token is expired"), "no key"),
        ("bedrock", aws_error(400, "ValidationException", "The provided model identifier is invalid."), "not known"),
        ("bedrock", aws_error(429, "ThrottlingException", "Too many tokens per day, please wait."), "no credit"),
        ("ollama", Http(404, {"error": "model 'm' not found"}), "not known"),
    ],
    ids=lambda each: each if isinstance(each, str) else each.status,
)
def test_what_no_call_can_get_past_stops_the_suite_after_one(server, provider, reply, reason):
    server.reply = lambda *_: reply
    caller = Caller(server, provider)

    for _ in range(2):
        with pytest.raises(LlmFailure, match=reason):
            caller.ask()
    assert reason in caller.account.stop_reason
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "reply", "calls"),
    [
        ("gemini", google_error(400, "INVALID_ARGUMENT", "The input token count (1403000) is too high."), 1),
        ("gemini", google_error(503, "UNAVAILABLE", "Overloaded. Request 74031."), 4),
        ("anthropic", anthropic_error(529, "overloaded_error", "Overloaded"), 4),
        ("openai", openai_error(400, None, "Bad input: 'my credit balance is too low, and my card expired'"), 1),
        ("openai", openai_error(403, None, "Your input was flagged."), 1),
    ],
)
def test_a_failure_of_one_call_does_not_stop_the_suite(server, provider, reply, calls):
    server.reply = lambda *_: reply
    caller = Caller(server, provider)

    with pytest.raises(LlmFailure):
        caller.ask()
    assert (len(server.requests), caller.account.stop_reason) == (calls, None)


@pytest.mark.parametrize("provider", ["openai", "azure", "anthropic", "gemini", "bedrock"])
def test_a_missing_key_stops_the_suite(server, monkeypatch, tmp_path, provider):
    for name in [name for name in os.environ if re.search("API_KEY|AD_TOKEN|^AWS_(?!EC2)", name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    server.reply = lambda *_: google_error(403, "PERMISSION_DENIED", "Method doesn't allow unregistered callers.")
    caller = Caller(server, provider, api_key=None, aws_access_key_id=None, aws_secret_access_key=None)

    with pytest.raises(LlmFailure):
        caller.ask()
    assert "no key" in caller.account.stop_reason


def test_a_provider_that_litellm_does_not_know_stops_the_suite(server):
    caller = Caller(server, "opnai", model="m")

    with pytest.raises(LlmFailure):
        caller.ask()
    assert "check provider" in caller.account.stop_reason


def test_a_refusal_is_reported_and_paid_for_and_not_asked_again(server):
    def refuse(_, body):
        reply = completion(body, None)
        reply["choices"][0]["message"]["refusal"] = "I cannot help with that."
        return Http(200, reply)

    server.reply = refuse
    caller = Caller(server, "openai")

    with pytest.raises(LlmFailure, match="refused to answer: I cannot help with that"):
        caller.ask()
    assert (len(server.requests), caller.meter.total.llm_calls, caller.account.stop_reason) == (1, 1, None)


@pytest.mark.parametrize(
    ("provider", "model", "field"),
    [("anthropic", "claude-3-haiku-20240307", "stop_reason"), ("bedrock", "amazon.nova-pro-v1:0", "stopReason")],
)
@pytest.mark.parametrize(
    ("stop_reason", "failure", "calls"),
    [("refusal", "refused", 1), ("max_tokens", "cut off", 3), ("model_context_window_exceeded", "cut off", 3)],
)
def test_an_unfinished_tool_call_is_no_answer(server, provider, model, field, stop_reason, failure, calls):
    server.reply = lambda _, body: Http(200, {**answer(provider, body).body, field: stop_reason})

    with pytest.raises(LlmFailure, match=failure):
        Caller(server, provider, model=model).ask()
    assert len(server.requests) == calls
    assert server.requests[0].body.keys() & {"tools", "toolConfig"}


@pytest.mark.parametrize("deployment", ["deployment_name", "engine"])
def test_rasas_spellings_reach_azure_as_its_own(server, deployment):
    server.reply = lambda _, body: answer("azure", body)
    block = {deployment: "prod", "openai_api_base": server.url, "openai_api_version": "2024-10-21", **KEY}
    llm = Llm(ModelChoice(api_type="azure", use_chat_completions_endpoint=True, **block), 1)

    assert asyncio.run(llm.ask(Request("judge", QUESTION), dict, Meter()))
    [sent] = server.requests
    assert sent.path == "/openai/deployments/prod/chat/completions?api-version=2024-10-21"
    assert sent.body.keys() <= {"model", "messages", "response_format", "stream"}


def test_a_server_without_chat_gets_one_text_and_not_openais_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    choices = [{"index": 0, "text": YES, "finish_reason": "stop", "logprobs": None}]
    server.reply = lambda _, body: Http(200, {**completion(body, ""), "object": "text_completion", "choices": choices})

    assert Caller(server, "self-hosted", model="org/m", use_chat_completions_endpoint=False).ask()
    [sent] = server.requests
    assert (sent.path, sent.body["model"]) == ("/completions", "org/m")
    assert sent.body["prompt"] == "system: Answer in JSON.\n\nuser: Is it?\n\nassistant:"
    assert "for-openai-only" not in sent.headers["Authorization"]


OAUTH = {"type": "azure_entra_id_client_secret", "tenant_id": "t", "client_id": "c", "client_secret": "s"}


def test_oauth_becomes_a_bearer_token_and_is_not_sent(server, monkeypatch):
    def token_provider(credential, *scopes):
        return lambda: f"{credential['client_id']}-{credential['authority']}-{scopes[0]}"

    identity = SimpleNamespace(ClientSecretCredential=dict, get_bearer_token_provider=token_provider)
    monkeypatch.setitem(sys.modules, "azure.identity", identity)
    monkeypatch.setenv("SCOPE", "all")
    server.reply = lambda _, body: answer("azure", body)

    assert Caller(server, "azure", api_key=None, oauth={**OAUTH, "authority_host": "h", "scopes": ["${SCOPE}"]}).ask()
    [sent] = server.requests
    assert (sent.headers["Authorization"], "oauth" in sent.body) == ("Bearer c-h-all", False)


@pytest.mark.parametrize(
    ("oauth", "mend"),
    [("yes", '"type"'), ({"type": "mine.Own"}, '"type"'), (OAUTH, '"scopes"'), ({**OAUTH, "scopes": "a"}, "install")],
)
def test_an_oauth_block_that_cannot_work_says_why(server, monkeypatch, oauth, mend):
    monkeypatch.setitem(sys.modules, "azure.identity", None)

    with pytest.raises(ValueError, match=mend):
        Caller(server, "azure", oauth=oauth)


@pytest.mark.parametrize("model", [suggested.SIMULATOR, suggested.JUDGE])
def test_a_suggested_model_is_listed_and_none_of_its_snapshots_retires_within_a_year(model):
    listed = litellm_calls._litellm().model_cost
    snapshots = [entry for name, entry in listed.items() if re.fullmatch(rf"(azure/)?{model}(-[\d-]{{10}})?", name)]
    # A fixed day, since the passing of time must not fail a build.
    a_year_on = datetime.date(2027, 12, 31).isoformat()

    assert listed[model]["supports_response_schema"]
    assert min(entry.get("deprecation_date", a_year_on) for entry in snapshots) >= a_year_on


def test_the_examples_name_only_the_suggested_models():
    root = Path(__file__).parents[2]
    pages = [root / "eval/conftest.yml", *(root / "docs").rglob("*.md")]

    named = {name for page in pages for name in re.findall(r"gpt-[\w.-]*\w", page.read_text())}

    assert named == {suggested.SIMULATOR, suggested.JUDGE}


def test_messages_reach_openai_just_as_its_sdk_would_send_them(server):
    from openai import OpenAI

    server.reply = lambda _, body: answer("openai", body)
    messages = [*QUESTION, {"role": "assistant", "content": "Ça va 👋"}, {"role": "user", "content": ""}]
    asked = {"model": "gpt-4.1-mini", "messages": messages, "seed": 1, "response_format": {"type": "json_object"}}

    asyncio.run(litellm_calls.complete({**asked, **KEY, "api_base": server.url, "timeout": 60}))
    with OpenAI(base_url=server.url, **KEY) as sdk:
        sdk.chat.completions.create(**asked)

    assert [request.body for request in server.requests] == [asked, asked]
