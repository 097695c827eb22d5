"""Real litellm against a server that cuts prompts as Ollama does. A token here is a word."""

import asyncio
import json

import pytest

from rasa_convsim.llm import Llm, LlmFailure, Meter, ModelChoice, Request
from tests.support.provider import Http, completion

REPLY_TOKENS = 20


def ollama(*, model_limit=32768, can_refuse=True):
    """Its reply says whether the whole prompt was in view to the end."""

    def reply(path, body):
        native = path == "/api/chat"
        assert native or path == "/v1/chat/completions"
        context = min(body["options"].get("num_ctx", 4096) if native else 4096, model_limit)
        messages = list(body["messages"])

        def count():
            return sum(len(message["content"].split()) for message in messages)

        whole = count() + REPLY_TOKENS <= context
        if count() > context and native and can_refuse and body.get("truncate") is False:
            return Http(400, {"error": "the input length exceeds the context length"})
        while count() > context and (early := [each for each in messages[:-1] if each["role"] != "system"]):
            messages.remove(early[0])
        read, content = min(count(), context), json.dumps({"whole": whole})
        if native:
            counts = {"prompt_eval_count": read, "eval_count": REPLY_TOKENS}
            message = {"role": "assistant", "content": content}
            return Http(200, {"message": message, "done": True, "done_reason": "stop", **counts})
        usage = {"prompt_tokens": read, "completion_tokens": REPLY_TOKENS, "total_tokens": read + REPLY_TOKENS}
        return Http(200, {**completion(body, content), "system_fingerprint": "fp_ollama", "usage": usage})

    return reply


def model(server, provider="ollama", path="", **more):
    return Llm(ModelChoice(provider=provider, model="m", api_base=server.url + path, **more), 1)


def ask(llm, *lengths, **request):
    """Ask with a short system message, and then turns of so many words."""
    turns = [{"role": ("user", "assistant")[i % 2], "content": "a " * words} for i, words in enumerate(lengths)]
    messages = [{"role": "system", "content": "Answer in JSON."}, *turns]
    return asyncio.run(llm.ask(Request("judge", messages, **request), lambda reply: reply["whole"], Meter()))


def contexts(server):
    return [request.body["options"]["num_ctx"] for request in server.requests]


@pytest.mark.parametrize(("provider", "path"), [("ollama", ""), ("ollama_chat", "/"), ("ollama", "/v1")])
def test_one_call_carries_the_roles_and_the_schema_and_forbids_cutting(server, provider, path):
    server.reply = ollama()

    assert ask(model(server, provider, path), 5000, schema={"type": "object"})
    [sent] = [request.body for request in server.requests]
    assert [message["role"] for message in sent["messages"]] == ["system", "user"]
    assert (sent["format"], sent["truncate"], sent["shift"]) == ({"type": "object"}, False, False)


@pytest.mark.parametrize("can_refuse", [True, False], ids=["new", "old"])
def test_the_context_grows_to_hold_the_prompt_and_never_shrinks(server, can_refuse):
    server.reply = ollama(can_refuse=can_refuse)
    llm = model(server)

    assert [ask(llm, words) for words in (50, 500, 17_000, 50)] == [True] * 4
    assert contexts(server) == sorted(contexts(server))
    assert contexts(server)[:2] + contexts(server)[-1:] == [8192, 8192, 32768]


@pytest.mark.parametrize("can_refuse", [True, False], ids=["new", "old"])
@pytest.mark.parametrize(("settings", "words"), [({}, 9000), ({"num_ctx": 3000}, 3500)])
def test_a_prompt_past_the_models_limit_or_num_ctx_gets_no_answer(server, can_refuse, settings, words):
    server.reply = ollama(model_limit=8192, can_refuse=can_refuse)

    with pytest.raises(LlmFailure, match=r"exceeds the context.*num_ctx"):
        ask(model(server, **settings), words)
    assert len(server.requests) <= 4


@pytest.mark.parametrize("provider", ["self-hosted", "openai"])
@pytest.mark.parametrize("lengths", [[5000], [5000, 5, 5], [4085]], ids=["cut", "dropped", "no room to answer"])
def test_the_openai_style_api_is_believed_only_if_it_read_everything(server, provider, lengths):
    server.reply = ollama()
    llm = model(server, provider, "/v1", api_key="ollama")

    assert ask(llm, 4000)
    with pytest.raises(LlmFailure, match="provider: ollama"):
        ask(llm, *lengths)


def test_a_reply_that_ran_out_of_room_is_not_taken(server):
    message = {"role": "assistant", "content": '{"whole": true}'}
    server.reply = lambda *_: Http(200, {"message": message, "done": True, "done_reason": "length"})

    with pytest.raises(LlmFailure, match="cut off"):
        ask(model(server), 5)


def test_a_text_to_embed_is_not_cut_either(server):
    server.reply = lambda *_: Http(200, {"embeddings": [[0.5, 1]], "prompt_eval_count": 1})

    assert asyncio.run(model(server).embed(["a"], Meter())) == [[0.5, 1]]
    assert [(request.path, request.body["truncate"]) for request in server.requests] == [("/api/embed", False)]
