"""An OpenAI-style server on loopback. It shows that the wiring is right, and nothing about any model's quality."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch


@dataclass
class Http:
    """An answer other than a plain completion."""

    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "the provider is unwell"}})
    headers: dict = field(default_factory=dict)


class Provider:
    """Answers each model with a function from the request to a text, a map (sent as JSON text) or an `Http`."""

    def __init__(self):
        self.url = None
        self.models = {}
        self.requests = []

    def answer(self, model, *replies):
        """Give these replies in turn, and the last for ever after. A reply may be a function of the request."""
        waiting = list(replies)

        def next_reply(request):
            reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            return reply(request) if callable(reply) else reply

        self.models[model] = next_reply

    def asked(self, model):
        return [request for request in self.requests if request["model"] == model]

    def llm(self, model, **more):
        """An `llm:` section that points here."""
        return {"provider": "openai", "model": model, "api_base": self.url, "api_key": "loopback-key", **more}


def completion(request, content, finish_reason="stop"):
    return {
        "id": "loopback",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10},
    }


def cut_off(content, finish_reason="length"):
    """A reply that the provider says it did not finish."""
    return lambda request: Http(200, completion(request, content, finish_reason))


def refusal(message, status=400, **headers):
    return Http(status, {"error": {"message": message}}, {k.replace("_", "-"): v for k, v in headers.items()})


def embeddings(vector_of):
    """An embedding model, from a function of the text."""

    def reply(request):
        data = [{"object": "embedding", "index": i, "embedding": vector_of(t)} for i, t in enumerate(request["input"])]
        usage = {"prompt_tokens": 4, "total_tokens": 4}
        return Http(200, {"object": "list", "model": request["model"], "data": data, "usage": usage})

    return reply


def speaking(*messages):
    """A simulated user that says these in order in every conversation, and is done with the last."""

    def reply(request):
        said = min(sum(message["role"] == "assistant" for message in request["messages"]), len(messages) - 1)
        return {"message": messages[said], "done": said == len(messages) - 1}

    return reply


def ruling(*passes):
    """A judge's reply, in Rasa's shape."""
    entries = [{"criterion_index": i, "reasoning": f"reason {i}", "passed": p} for i, p in enumerate(passes, 1)]
    return {"criteria": entries}


@contextmanager
def serving():
    provider = Provider()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            provider.requests.append({**request, "authorization": self.headers["Authorization"]})
            reply = provider.models[request["model"]](request)
            if not isinstance(reply, Http):
                reply = Http(200, completion(request, json.dumps(reply) if isinstance(reply, dict) else reply))
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            # A client that has timed out is gone by now.
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    short_pauses = patch("rasa_convsim.llm.errors.FIRST_PAUSE_S", 0.001)
    with short_pauses, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        provider.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield provider
        server.shutdown()
