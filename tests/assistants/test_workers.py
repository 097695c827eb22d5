"""Several processes behind one assistant."""

import os
import signal
from collections import Counter

import pytest

from tests.assistants.child import note
from tests.assistants.processes import ends
from tests.support.suites import runs_of, spoken


def holders(assistant, names):
    return [note(assistant.ask("os.getpid()", name)) for name in names]


def test_a_suite_on_two_workers_equals_the_plain_run(suite, monkeypatch):
    def played(**options):
        runs = runs_of(suite.run(runs=2, seed=7, assertions_only=True, **options))
        return [(run.id, run.seed, run.outcome, run.failures, spoken(run)) for run in runs]

    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.samples()

    plain = played(name="plain")

    assert played(name="spread", workers=2) == plain
    assert {outcome for _, _, outcome, *_ in plain} >= {"passed", "failed"}


def test_conversations_are_spread_evenly_and_stay_where_they_began(hollow):
    assistant = hollow(workers=3)

    pids = holders(assistant, "abcdef")

    assert list(Counter(pids).values()) == [2, 2, 2]
    assert [note(assistant.send(name, "os.getpid()")) for name in "fedcba"] == pids[::-1]
    assistant.disconnect()
    assert all(map(ends, pids))


def test_a_dead_worker_costs_only_its_own_conversations(hollow):
    assistant = hollow(workers=2)
    _, survivor = holders(assistant, "ab")

    assert "ended with exit status 7" in assistant.send("a", "os._exit(7)").outage
    assistant.close("a")

    assert note(assistant.send("b", "os.getpid()")) == survivor
    assert len({survivor, *holders(assistant, "cde")}) == 2


@pytest.mark.parametrize("keep_warm", [None, 5])
def test_a_host_that_died_idle_is_replaced_and_if_none_can_start_there_is_an_outage(
    hollow, project, warm_folder, keep_warm
):
    assistant = hollow(keep_warm=keep_warm)
    [first] = holders(assistant, "a")

    os.kill(first, signal.SIGKILL)
    [second] = holders(assistant, "b")
    assert second != first
    assert "killed by signal 9" in assistant.send("a", "1").outage

    (project / "actions" / "__init__.py").write_text("raise ValueError('broken')")
    os.kill(second, signal.SIGKILL)
    assert "no other could start" in assistant.open("c").outage


def test_litellm_is_imported_while_hosts_load(suite, provider, monkeypatch):
    class Reached(Exception):
        pass

    def preload():
        raise Reached

    monkeypatch.setattr("rasa_convsim.running.providers.preload", preload)
    suite.settings(evaluation={"llm": provider.llm("judge")})
    suite.samples("transfer_corrected")

    with pytest.raises(Reached):
        suite.run(workers=2)
