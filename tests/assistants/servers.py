"""Real `rasa run` and action servers on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

TOKEN = "open-sesame"
JWT_SECRET = "a-secret-that-is-long-enough-for-hs256"
# `python -m`, with the import that halves Rasa's start: see `import_scipy_early`.
_AS_WITH_M = "import runpy, sys, scipy.special; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"


@contextmanager
def rasa_servers(root, scratch, **variables):
    """The URLs of a project's Rasa server and action server, which are still starting."""
    api, actions = _free_ports(2)
    (scratch / "endpoints.yml").write_text(f"action_endpoint:\n  url: http://127.0.0.1:{actions}/webhook\n")
    (scratch / "credentials.yml").write_text("rest:\n")
    files = ["--endpoints", scratch / "endpoints.yml", "--credentials", scratch / "credentials.yml"]
    secrets = ["--auth-token", TOKEN, "--jwt-secret", JWT_SECRET]
    commands = [
        ["rasa", "run", "--enable-api", "--interface", "127.0.0.1", "--port", api, *files, *secrets],
        ["rasa_sdk", "--actions", "actions", "--port", actions],
    ]
    quiet = {"HOME": str(scratch), "RASA_TELEMETRY_ENABLED": "false", "SANIC_HOST": "127.0.0.1"}
    with (scratch / "servers.log").open("w") as log:
        options = {"cwd": root, "env": {**os.environ, **quiet, **variables}, "stdout": log, "stderr": log}
        processes = [
            subprocess.Popen([sys.executable, "-c", _AS_WITH_M, *map(str, line)], **options) for line in commands
        ]
    try:
        yield f"http://127.0.0.1:{api}", f"http://127.0.0.1:{actions}"
    finally:
        for process in processes:
            process.kill()
            process.wait()


def wait_until_up(*urls):
    deadline = time.monotonic() + 600
    for url in urls:
        while True:
            try:
                httpx.get(url, trust_env=False, timeout=600)
                break
            except httpx.TransportError:
                assert time.monotonic() < deadline
                time.sleep(0.2)


def _free_ports(count):
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in held]
    for each in held:
        each.close()
    return ports
