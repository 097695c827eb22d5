"""Keys and tokens appear in no result, recording, report, link or error, however they came in."""

from pathlib import Path

import pytest

from rasa_convsim.results import Secrets
from tests.faults.aftermath import invoke, kept, saying
from tests.support.provider import refusal, ruling

MARK = "hunter2"
"""Part of every secret here, and of nothing else."""


def leaks(done):
    files = [path for folder in ("eval/results", "out") for path in Path(folder).rglob("*") if path.is_file()]
    texts = {"output": done.output, **{str(path): path.read_text(encoding="utf-8") for path in files}}
    return [name for name, text in texts.items() if MARK in text]


def test_not_when_a_server_a_hook_and_a_provider_repeat_them(served, parrot, provider, monkeypatch):
    served.write(".env", f"WAY_IN={MARK}/a+b=c\nBADGE={MARK}-badge\nFOR_THE_JUDGE={MARK}-judge\n")
    served.write("eval/hooks.py", f"def log_in(run):\n    run.metadata['accessToken'] = '{MARK}-customer'\n")
    headers = {"X-Auth": "Bearer ${BADGE}", "Cookie": f"session={MARK}"}
    staging = {"url": parrot.url, "token": "${WAY_IN}", "headers": headers, "before_run": "eval/hooks.py:log_in"}
    judge = provider.llm("judge", api_key="${FOR_THE_JUDGE}")
    served.settings({"environments": {"staging": staging}}, evaluation={"llm": judge})
    served.scenario("a", **saying("tell", "something else"))
    for slug in "bc":
        served.scenario(slug, **saying("hello"), goals={"criteria": ["It greets"]})
    provider.answer("judge", ruling(True), refusal(f"{MARK}-judge may not do that"))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "out/step.md")

    done = invoke("test", "--env=staging", "--name=all", "--parallel=1", "--record=out/tape", "--junit=out/junit.xml")

    assert kept("eval/results/all") == {"a": ["failed"], "b": ["passed"], "c": ["error"]}
    repeated = Path("eval/results/all/a/run_1.txt").read_text()
    assert all(f"${{{name}}}" in repeated for name in ("WAY_IN", "BADGE", "Cookie", "accessToken"))
    assert (leaks(done), Path("out/tape/b/run_1.replay.json").exists()) == ([], True)


def test_not_in_the_commands_that_are_suggested(served, parrot):
    served.scenario(**saying("tell", "something else"))

    done = invoke("test", "--url", parrot.url, "--token", f"{MARK}-flag")

    assert (done.exit_code, leaks(done), done.stdout.count("--token TOKEN")) == (1, [], 3)


@pytest.mark.parametrize("value", [f"DB_PASSWORD={MARK}-db", f"DATABASE=postgres://me:{MARK}@db/bank"])
def test_not_in_an_error_that_is_shown_once_dotenv_is_out_of_force(served, parrot, value):
    served.write(".env", value)
    served.write("eval/hooks.py", f"import os\nraise ValueError(os.environ['{value.partition('=')[0]}'])\n")
    served.settings({"before_run": "eval/hooks.py:log_in"})
    served.scenario(**saying("hello"))

    done = invoke("test", "--url", parrot.url, "--json")

    assert (done.exit_code, leaks(done), "ValueError" in done.stderr) == (2, [], True)


def test_not_from_a_url_or_a_list():
    secrets = Secrets({"actions": f"http://host/webhook?a=1&token={MARK}-url", "all": [{"api_key": f"{MARK}-list"}]})

    assert secrets.hidden(f"{MARK}-url {MARK}-list host") == "${token} ${api_key} host"


def test_a_password_that_is_a_word_of_a_slug_loses_no_run(served, parrot, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "password")
    served.scenario("reset_password", **saying("hello", "goodbye"))

    done = invoke("test", "--url", parrot.url, "--name", "all")

    assert (done.exit_code, kept("eval/results/all")) == (1, {"reset_password": ["failed"]})


def test_not_the_short_ones_of_the_settings_the_endpoints_and_the_environment(served, parrot, provider):
    short = ["sk-1234", "gw-77", "quokka", "tk9z", "pw5", "k2-ab", "base7"]
    served.write("endpoints.yml", "tracker_store: {password: quokka}\nnlg: {url: 'https://tk9z@127.0.0.1/nlg'}\n")
    served.write(".env", "DB_PWD=pw5\nOPENAI_API_KEY_2=k2-ab\nSECRET_KEY_BASE=base7\n")
    served.write("eval/hooks.py", f"def end(run):\n    if run.slug == 'b': raise OSError({' '.join(short)!r})\n")
    judge = provider.llm("judge", api_key="sk-1234", extra_headers={"X-Gateway": "gw-77"})
    served.settings({"after_run": "eval/hooks.py:end"}, evaluation={"llm": judge})
    served.scenario("a", **saying("hello"), goals={"criteria": ["It greets"]})
    served.scenario("b", **saying("hello"))
    provider.answer("judge", refusal(f"{' '.join(short)} may not do that"))

    done = invoke("test", "--url", parrot.url, "--name=all", "--record=out/tape", "--junit=out/junit.xml")

    files = [path for folder in ("eval/results", "out") for path in Path(folder).rglob("*") if path.is_file()]
    everything = done.output + "".join(path.read_text(encoding="utf-8") for path in files)
    assert kept("eval/results/all") == {"a": ["error"], "b": ["error"]}
    assert [secret for secret in short if secret in everything] == []
    assert "${password} ${url_login} ${DB_PWD}" in Path("out/junit.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [("init", "--play"), ("explore", "--allow-server")])
def test_not_a_login_from_the_projects_files_in_an_error_of_a_search(served, parrot, command):
    served.settings({"project": str(served.root), "before_run": "eval/hooks.py:log_in"})
    served.write("domain.yml", {"intents": ["hello"], "actions": ["action_hello"]})
    served.write(
        "data/rules.yml", {"rules": [{"rule": "a", "steps": [{"intent": "hello"}, {"action": "action_hello"}]}]}
    )
    served.write("endpoints.yml", {"tracker_store": {"password": f"{MARK}-store"}})
    served.write("eval/hooks.py", f"raise ValueError('{MARK}' + '-store')\n")

    done = invoke(*command, "--url", parrot.url)

    assert (leaks(done), "ValueError" in done.stderr) == ([], True)
