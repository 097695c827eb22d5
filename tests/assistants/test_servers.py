"""Servers that misbehave, played by a loopback stand-in. Those that behave are in the contract."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rasa_convsim.assistants import Server
from rasa_convsim.assistants.driver.cursor import Cursor
from rasa_convsim.errors import AssistantUnavailable
from tests.assistants.child import Child
from tests.assistants.services import refusing

WEBHOOK = "POST /webhooks/rest/webhook"
TRACKER = "GET /conversations/a/tracker"


def pro(**more):
    """The answers of a Rasa Pro server, in the shapes of its source."""
    return {
        "GET /status": (200, {"model_file": "models/m.tar.gz", "model_id": "1", "engine_version": "calm"}),
        "GET /webhooks/rest/webhook": (405, {}),
        "GET /domain": (200, {"slots": {}}),
        "GET /flows": (200, [{"id": "pay"}]),
        WEBHOOK: (200, []),
        TRACKER: (200, {"events": [{"event": "session_started", "timestamp": 1}]}),
        **more,
    }


@contextmanager
def standing_in(answers):
    """Its URL and the messages that it got. A status of "drop" or "hang" gives no answer.

    An answer may be a function of the conversation's id and the request's body.
    """
    messages, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            route = re.sub(r"sim-[^/]+", "a", f"{self.command} {self.path.partition('?')[0]}")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if route == WEBHOOK:
                messages.append(json.loads(body))
            status, answer = answers.get(route, (404, {}))
            if callable(answer):
                answer = answer(next(iter(re.findall(r"sim-[^/]+", self.path)), None), json.loads(body or "null"))
            if status == "hang":
                closing.wait()
            if isinstance(status, int):
                self.send_response(status)
                self.send_header("Location", self.path)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", messages
        finally:
            closing.set()
            server.shutdown()


@pytest.fixture
def client():
    child = Child()
    yield child
    child.disconnect()


def test_a_refused_connection_says_how_to_start_a_server(client, tmp_path):
    with refusing() as url, pytest.raises(AssistantUnavailable, match=r"no connection could be made.*rasa run"):
        client.connect(tmp_path, server=Server(url))


@pytest.mark.parametrize(
    ("route", "answer", "advice"),
    [
        ("GET /status", (404, {}), "no HTTP API.*--enable-api"),
        ("GET /status", (409, {}), "no model loaded"),
        ("GET /status", (200, ["a shop's front page"]), "did not answer as Rasa does"),
        ("GET /status", (302, {}), "redirects to /status. Use"),
        ("GET /status", (500, {"saw": "sesame"}), r"answered 500.*\*\*\*"),
        ("GET /webhooks/rest/webhook", (404, {}), "no REST channel.*credentials.yml"),
    ],
)
def test_a_server_that_cannot_be_tested_gets_its_own_advice(client, tmp_path, route, answer, advice):
    with standing_in(pro(**{route: answer})) as (url, _), pytest.raises(AssistantUnavailable, match=advice) as caught:
        client.connect(tmp_path, server=Server(url, token="sesame"))
    assert "sesame" not in str(caught.value)


@pytest.mark.parametrize("status", ["drop", "hang", 307, 502, 200])
def test_a_message_that_may_be_lost_is_an_outage_and_is_never_sent_again(client, tmp_path, status):
    answers = pro()
    with standing_in(answers) as (url, messages):
        client.connect(tmp_path, server=Server(url), turn_timeout=3)
        assert client.open("a").outage is None
        answers[WEBHOOK] = (status, [])
        replies = [client.send("a", "pay Bob") for _ in range(2)]

    assert all(reply.outage for reply in replies)
    assert [message["message"] for message in messages] == ["/session_start", "pay Bob"]


def test_pro_gives_its_flows_and_gets_seeds_with_the_first_message(client, tmp_path):
    with standing_in(pro()) as (url, messages):
        identity = client.connect(tmp_path, server=Server(url))
        client.open("a", seeds={"tier": "gold"}, metadata={"is_simulation": True})

    assert (identity.engine, identity.domain["flows"], identity.uses_llm) == ("calm", [{"id": "pay"}], None)
    assert messages[0]["metadata"] == {"is_simulation": True, "tier": "gold"}


@pytest.mark.parametrize("kept_from", [0, 2, 3])
def test_new_events_are_found_however_much_history_the_store_has_dropped(kept_from):
    events, cursor = [{"event": "action", "timestamp": second} for second in range(1, 6)], Cursor()

    assert cursor.advance(events[:3]) == events[:3]
    assert cursor.advance(events[kept_from:]) == events[3:]
    assert cursor.advance(events[kept_from:]) == []
