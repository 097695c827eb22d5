"""A script that kills the process whose `heartbeat.py` has stopped, and says on stderr what that process was doing."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Iterable
from urllib.parse import unquote

BEAT = "beat\n"
CALL = "convsim-call"
"""How the name of a frame begins that works for an action."""
REPORT = "convsim-stuck:"
"""How the line begins that tells a host's parent why the host was killed."""

_FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')
_MEND = (
    "The assistant ran in this process, so the command cannot go on. The runs that ended are saved.\n"
    "To have only that run fail, give the assistant a process of its own: add --rasa-python {python}"
)


def main(pid: int, limit: str, root: str, place: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    dump = _last_dump(line.decode(errors="replace") for line in sys.stdin.buffer)
    if dump is None:
        return
    report = _report(dump, pid, limit, root)
    if place == "host":
        message = REPORT + json.dumps(report)
    else:
        message = f"Error: {report['why']}.\n{_MEND.format(python=sys.executable)}"
    with suppress(OSError):
        print(f"\n{message}", file=sys.stderr, flush=True)
    os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def _last_dump(lines: Iterable[str]) -> str | None:
    """A dump that another follows with no beat between them; None if the process ends first."""
    dump: list[str] = []
    for line in lines:
        if line.endswith(BEAT):
            dump = []
        elif dump and line.startswith("Timeout ("):
            return "".join(dump)
        else:
            dump.append(line)
    return None


def _report(dump: str, pid: int, limit: str, root: str) -> dict[str, Any]:
    """`why`; and the `conversation` and its `crash`, if just one action can be at fault."""
    stacks = [_FRAME.findall(thread) for thread in dump.split("\n\n")]
    marks = (next((name for _, _, name in stack if name.startswith(f"{CALL} ")), "") for stack in stacks)
    calls = [(stacks[index], *map(unquote, mark.split(" ")[1:])) for index, mark in enumerate(marks) if mark]
    busy = _busy_threads(pid)
    suspects = [call for call in calls if not busy or call[1] in busy]
    if len(suspects) != 1:
        return {"why": f"code that is not known to be an action's kept Python's interpreter lock for {limit} s"}
    stack, _, conversation, action = suspects[0]
    # That is how a dump writes a path that is not ASCII.
    within = os.path.join(root, "").encode("ascii", "backslashreplace").decode()
    own = [(file[len(within) :], line, name) for file, line, name in stack if _is_own(file, within)]
    where = ", at {}:{} in {}".format(*own[0]) if own else ""
    error = f"still running after {limit} s without letting other threads run{where}"
    traceback = "\n".join('  File "{}", line {}, in {}'.format(*frame) for frame in reversed(own))
    crash = {"action": action, "kind": "hung", "error": error, "traceback": traceback}
    return {"why": f"{action} was {error}", "conversation": conversation, "crash": crash}


def _is_own(file: str, within: str) -> bool:
    return file.startswith(within) and not re.search(r"(site|dist)-packages|lib.python\d", file[len(within) :])


def _busy_threads(pid: int) -> set[str]:
    """Those that compute at this moment, where the system tells. An action that sleeps is not holding the GIL."""
    before = _ticks(pid)
    time.sleep(0.5)
    return {thread for thread, ticks in _ticks(pid).items() if ticks > before.get(thread, ticks) + 2}


def _ticks(pid: int) -> dict[str, int]:
    ticks = {}
    for path in Path(f"/proc/{pid}/task").glob("*/stat"):
        with suppress(OSError):
            ticks[path.parent.name] = int(path.read_bytes().rpartition(b")")[2].split()[11])
    return ticks


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])
