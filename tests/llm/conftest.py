import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


@pytest.fixture
def server(monkeypatch):
    """A loopback server for any provider's format. Set `reply` to a function from a path and a body to an `Http`."""
    served = SimpleNamespace(requests=[], reply=None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.requests.append(SimpleNamespace(path=self.path, body=body, headers=self.headers))
            reply = served.reply(self.path, body)
            content = json.dumps(reply.body).encode()
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    monkeypatch.setattr("rasa_convsim.llm.errors.FIRST_PAUSE_S", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        served.url = f"http://127.0.0.1:{http.server_port}"
        # No SDK may look for a server or for credentials anywhere else.
        monkeypatch.setenv("OLLAMA_API_BASE", served.url)
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        threading.Thread(target=http.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield served
        http.shutdown()
