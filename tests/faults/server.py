"""A stand-in for a Rasa server, which repeats what it is told and obeys a few words."""

import json
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlsplit


class Parrot:
    """At "hang" it never answers, at "vanish" it is gone, and at "tell" it repeats all of the request."""

    def __init__(self):
        self.url = None
        self.well = False
        """Whether it ignores those words."""
        self.gone = False
        self.stuck = False
        self.hanging = threading.Event()
        self.closing = threading.Event()
        self._trackers = defaultdict(list)
        self._clock = count(1)

    def answer(self, target, headers, body):
        path, text = urlsplit(target).path, None if self.well else body.get("message")
        self.gone |= text == "vanish"
        if self.stuck or text == "hang":
            self.hanging.set()
            self.closing.wait()
        if self.gone or self.closing.is_set():
            return None
        if path == "/status":
            return 200, {"model_file": "models/parrot.tar.gz", "model_id": "1", "engine_version": "calm"}
        if path.endswith("/tracker"):
            return 200, {"events": self._trackers[path.split("/")[2]]}
        if path != "/webhooks/rest/webhook":
            return 404, {}
        if not body:
            return 405, {}
        user = {"event": "user", "text": body["message"], "metadata": body["metadata"] or {}}
        said = {"event": "bot", "text": f"{target} {headers} {body}" if text == "tell" else body["message"]}
        events = [{"event": "session_started"}] if body["message"] == "/session_start" else [user, said]
        self._trackers[body["sender"]] += [{**event, "timestamp": next(self._clock)} for event in events]
        return 200, []


@contextmanager
def serving():
    parrot = Parrot()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            if answer := parrot.answer(self.path, dict(self.headers), body):
                with suppress(ConnectionError):
                    self.send_response(answer[0])
                    self.end_headers()
                    self.wfile.write(json.dumps(answer[1]).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        parrot.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield parrot
        finally:
            parrot.closing.set()
            server.shutdown()
