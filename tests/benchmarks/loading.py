"""One scenario from cold, and warm after an edit of an action, beside importing Rasa and `Agent.load`.

Run from the repository: python -m tests.benchmarks.loading [default|fast [ROUNDS]]
"""

import os
import subprocess
import sys
from statistics import median

from tests.benchmarks.workloads import allow_bytecode, clocks, load, scratch_suite, script, since

PLAIN = "import sys; from rasa.core.agent import Agent; Agent.load(sys.argv[1])"


def plain(suite):
    line, began = [sys.executable, "-c", PLAIN, *suite.project.glob("models/*.tar.gz")], clocks()
    subprocess.run(line, env={**os.environ, "RASA_TELEMETRY_ENABLED": "false"}, capture_output=True, check=True)
    return since(began)


def tested(suite, *flags, warm=False):
    for source in suite.project.glob("actions/*.py"):
        source.write_text(f"{source.read_text()}\nEDITED = True\n")
    began = clocks()
    done = suite.command("test", *flags)
    if done.returncode or ("which is warm" in done.stderr) != warm:
        raise SystemExit(done.stdout + done.stderr)
    return since(began)


def main(pipeline="default", rounds="3"):
    allow_bytecode()
    with scratch_suite(pipeline) as suite:
        # A folder of its own, so that an assistant which the user keeps warm is neither used nor stopped.
        os.environ["CONVSIM_WARM_DIR"] = str(suite.root / "warm")
        suite.scenario(steps=script(5, pipeline))
        try:
            tested(suite, "--keep-warm")
            times = [(plain(suite), tested(suite), tested(suite, "--keep-warm", warm=True)) for _ in range(int(rounds))]
        finally:
            suite.command("cool")
    for index, clock in enumerate(("By the clock", "By CPU time")):
        rasa, cold, warm = (median(each[index] for each in side) for side in zip(*times, strict=True))
        print(
            f"{clock}: plain {rasa:.1f} s; cold {cold:.1f} s, {cold / rasa:.2f}; warm {warm:.2f} s, {warm / rasa:.3f}"
        )
    print(f"{load()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
