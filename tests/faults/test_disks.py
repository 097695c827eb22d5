"""Results that cannot be written. The disks are tiny ones, mounted where only the command sees them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.faults.aftermath import COMMAND, invoke, kept, left_behind, saying, started


def on_a_disk(options, *arguments):
    """Run the command with such a disk at `disk`, whose content is then left in `copy`."""
    Path("disk").mkdir()
    shell, mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"], f"mount -t tmpfs -o {options} none disk"
    if not shutil.which("unshare") or subprocess.run([*shell, mount], capture_output=True, check=False).returncode:
        pytest.skip("no disk can be mounted in a private namespace here")
    script = f'{mount} && "$@"; code=$?; cp -r disk copy; exit $code'
    return subprocess.run([*shell, script, "sh", *COMMAND, *arguments], capture_output=True, text=True, check=False)


def test_a_full_disk_keeps_whole_runs_from_which_the_suite_is_resumed(served, parrot):
    served.scenario(**saying("hello"))
    line = ["test", "--json", "--url", parrot.url, "--runs", "12", "--name", "all", "--results"]

    done = on_a_disk("size=48k", *line, "disk")

    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert "No space left on device" in json.loads(done.stdout)["error"]
    assert 0 < len(kept("copy/all")["case"]) < 12
    assert (list(Path("copy").rglob("*.tmp")), left_behind(served.root)) == ([], [])
    assert (invoke(*line, "copy", "--resume").exit_code, kept("copy/all")) == (0, {"case": ["passed"] * 12})


@pytest.mark.parametrize("flag", ["--results", "--junit"])
def test_a_read_only_disk_is_refused_before_anything_runs(served, parrot, flag):
    served.scenario(**saying("vanish"))

    done = on_a_disk("ro", "test", "--url", parrot.url, flag, "disk/out")

    assert (done.returncode, parrot.gone, "Traceback" in done.stderr) == (2, False, False)
    assert "disk/out" in done.stderr
    assert "Read-only file system" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_changes_neither_the_runs_nor_the_exit_code(served, parrot, flags):
    served.scenario(**saying("hello"))

    with started("test", "--url", parrot.url, "--name", "all", *flags) as process:
        process.stdout.close()
        process.stderr.close()
        assert (process.wait(120), kept("eval/results/all")) == (0, {"case": ["passed"]})
