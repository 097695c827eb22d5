"""What shows only in a process's beginning and end."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rasa_convsim.assistants.driver

PROGRAM = """
import asyncio, json, pathlib, signal, sys
from rasa_convsim.assistants import Start, Target, connect
from rasa_convsim.project import Layout

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs inherit it ignored.

async def main(root, *deeds):
    layout = Layout.of(pathlib.Path(root))
    async with connect(layout, Target(turn_timeout=0.6), lambda line: print(line, flush=True)) as assistant:
        for number, deed in enumerate(deeds):
            await assistant.open(str(number), Start(0))
            reply = await assistant.send(str(number), "/do", {"action_do": deed})
            print(json.dumps([[crash.kind for crash in reply.crashes], reply.outage]))

try:
    asyncio.run(main(*sys.argv[1:]))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def start():
    processes = []

    def start(*arguments):
        command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_importing_the_layer_imports_no_rasa_and_starts_no_thread():
    program = (
        "import sys, threading, rasa_convsim.assistants;"
        "print([name for name in sys.modules if name.split('.')[0] in ('rasa', 'rasa_sdk')], threading.active_count())"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[] 1\n"


def test_the_driver_can_be_imported_without_our_package_or_any_other():
    folder = Path(rasa_convsim.assistants.driver.__file__).parents[1]
    program = (
        f"import sys; sys.path.append({str(folder)!r}); from driver import Driver;"
        "print(Driver().submit({'op': 'send', 'conversation': 'a'}).result()['outage'])"
    )

    output = subprocess.check_output([sys.executable, "-I", "-S", "-c", program], text=True)

    assert output == 'no conversation "a" is open\n'


def test_hung_threads_do_not_keep_the_process_alive_nor_get_the_assistant_blamed_twice(start, other):
    process = start(other, "query", "block_in_a_thread", "query", "block", "query")

    output, errors = process.communicate(timeout=240)

    *before, (crashes, outage) = map(json.loads, output.splitlines()[1:])
    assert before == [[[], None], [["hung"], None], [[], None], [["hung"], None]]
    assert crashes == []
    assert outage.startswith("action_do cannot run on the thread that replaced a blocked one: ProgrammingError")
    assert (process.returncode, errors) == (0, "")


def test_ctrl_c_ends_a_load_that_would_never_finish(start, other):
    (other / "actions" / "deeds.py").write_text("import time\nopen('importing', 'w')\ntime.sleep(3600)")
    process = start(other)
    wait_for(other / "importing")

    process.send_signal(signal.SIGINT)

    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 130)


def test_ctrl_c_ends_a_training_and_leaves_nothing_behind(start, untrained):
    # The project's folder comes first on the training's path, so this is the Rasa that it finds.
    (untrained / "rasa.py").write_text(
        "import fcntl, time\nlock = open('lock', 'w')\nfcntl.flock(lock, fcntl.LOCK_EX)\n"
        "open('training', 'w')\ntime.sleep(3600)"
    )
    process = start(untrained)
    wait_for(untrained / "training")

    process.send_signal(signal.SIGINT)

    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 130)
    assert list((untrained / "models").iterdir()) == []
    fcntl = pytest.importorskip("fcntl")
    with (untrained / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Raises while the training lives.
