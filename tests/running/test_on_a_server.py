"""The sample bank under real `rasa run`, and a stand-in for the one thing that it lacks: the Inspector's page."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from click.testing import CliRunner

from rasa_convsim import InvalidFiles
from rasa_convsim.cli import main
from tests.assistants.servers import TOKEN, rasa_servers, wait_until_up
from tests.benchmarks.workloads import script
from tests.support.made_up import made_up_run, report_of
from tests.support.suites import runs_of
from tests.support.trackers import comparable


@pytest.fixture(scope="module")
def server(bank, tmp_path_factory):
    with rasa_servers(bank, tmp_path_factory.mktemp("servers")) as urls:
        wait_until_up(*urls)
        yield urls[0]


@contextmanager
def with_an_inspector(server):
    """The real server behind a proxy that adds the token, and the page."""
    uploads = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, answer = 200, b"<html>"
            if self.command == "PUT":
                uploads.append(json.loads(body))
                answer = json.dumps({"events": uploads[-1]}).encode()
            elif self.path != "/webhooks/rest/inspect.html":
                url = httpx.URL(server + self.path).copy_add_param("token", TOKEN)
                real = httpx.request(self.command, url, content=body, trust_env=False, timeout=60)
                status, answer = real.status_code, real.content
            self.send_response(status)
            self.end_headers()
            self.wfile.write(answer)

        do_POST = do_PUT = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}", uploads
        proxy.shutdown()


def test_the_sample_suite_gets_the_same_verdicts_as_in_process(suite, server):
    suite.samples()
    (suite.root / "eval/scenarios/transfer_booked.yml").unlink()
    suite.scenario(steps=[{"user": "hello", "assertions": [{"flow_started": "transfer_form"}]}])

    here, there = suite.run(), suite.run(url=server, token=TOKEN)

    assert [each.verdict for each in there.scenarios] == [each.verdict for each in here.scenarios]
    assert [each.slug for each in there.scenarios if not each.passed] == ["case"]
    assert {run.rasa_inspector_url for run in runs_of(there)} == {None}


def test_a_backend_is_read_from_outside_only_where_the_scenario_says_that_it_can_be(suite, server):
    suite.samples("transfer_booked")
    suite.write("eval/backend.py", "import time\n\ndef clock():\n    return time.time_ns()\n")
    reading = {"function": "eval/backend.py:clock", "changed": True, "external": True}
    suite.scenario(steps=[{"user": "hello"}], goals={"assertions": [{"backend": reading}]})

    external, in_memory = runs_of(suite.run(url=server, token=TOKEN))

    assert (external.outcome, in_memory.outcome) == ("passed", "error")
    assert 'add "external: true"' in in_memory.reason


def test_the_drivers_shortcuts_give_the_events_that_plain_rasa_gives(suite, server):
    suite.scenario(steps=script(10))

    here, there = (comparable(run.events) for run in (suite.run_one(), suite.run_one(url=server, token=TOKEN)))

    # On a server the session is started through the API, which gives that one action another confidence.
    assert here[1:] == there[1:]
    assert len(here) > 50


def test_with_no_project_names_are_checked_against_the_server(suite, server):
    suite.settings({"project": "."})
    suite.scenario(steps=[{"user": "hello", "assertions": [{"slot_was_not_set": "ammount"}]}])

    with pytest.raises(InvalidFiles, match='did you mean "amount"'):
        suite.run(url=server, token=TOKEN)


def test_an_upload_reads_back_with_the_same_events(suite, server):
    suite.samples("transfer_corrected")
    run = suite.run_one(name="local")

    done = CliRunner().invoke(main, ["report", "eval/results/local", "--upload", "--url", server, "--token", TOKEN])

    query = {"token": TOKEN, "include_events": "ALL"}
    tracker = httpx.get(f"{server}/conversations/{run.conversation_id}/tracker", params=query, trust_env=False).json()
    assert tracker["events"] == list(run.events)
    assert (done.exit_code, TOKEN in done.output) == (0, False)
    assert "no links to Rasa's Inspector" in done.stdout


def test_a_server_with_an_inspector_gives_each_run_a_link(suite, server):
    suite.samples("small_talk")

    with with_an_inspector(server) as (url, _):
        run = suite.run_one(url=url)

    assert run.rasa_inspector_url == f"{url}/webhooks/rest/inspect.html?channel=rest&sender={run.conversation_id}"


def test_an_upload_drops_the_nulls_that_pro_refuses_and_adds_the_link(suite, server):
    events = [
        {"event": "user", "parse_data": {"intent": {"name": None, "confidence": 0.0}}},
        {"event": "agent_completed", "agent_id": "courier", "status": None},
    ]
    report_of(suite.root / "saved", [made_up_run(events=events)])

    with with_an_inspector(server) as (url, uploads):
        done = CliRunner().invoke(main, ["report", "saved", "--upload", "--url", url, "--json"])

    assert uploads == [
        [
            {"event": "user", "parse_data": {"intent": {"confidence": 0.0}}},
            {"event": "agent_completed", "agent_id": "courier"},
        ]
    ]
    assert json.loads(done.stdout)["scenarios"][0]["runs"][0]["rasa_inspector_url"].endswith("sender=c1")
