"""Watching a process that is not our child."""

import subprocess
import time
from pathlib import Path


def ends(pid):
    """Whether the process is gone, or goes soon."""
    deadline = time.monotonic() + 60
    while _lives(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not _lives(pid)


def _lives(pid):
    if not Path("/proc").is_dir():
        return subprocess.run(["ps", "-p", str(pid)], capture_output=True, check=False).returncode == 0
    try:
        # A container may have no init to reap orphans.
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
