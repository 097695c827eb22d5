"""`rasa-convsim test`."""

from typing import Any

import click

from rasa_convsim.cli.flags import (
    COUNT,
    RATE,
    RESULTS,
    change_flag,
    coverage_flag,
    json_flag,
    junit_flag,
    results_flags,
)
from rasa_convsim.cli.flags.providers import provider_flags
from rasa_convsim.cli.flags.target import target_flags


@click.command("test")
@click.argument("scenarios", nargs=-1, metavar="[PATH or SLUG]...")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only scenarios with this tag; may be repeated.")
@click.option("--last-failed", is_flag=True, help="Only scenarios whose latest result was not a pass.")
@click.option("--shard", metavar="I/N", help="Only the Ith of N parts; `report` merges them.")
@target_flags
@click.option("--user", type=click.Choice(["llm", "offline"]), help="Who plays. [default: the LLM, if one is set]")
@click.option("--assertions-only", is_flag=True, help="Judge no criteria.")
@provider_flags
@click.option("--runs", type=COUNT, metavar="N", help="Runs of each scenario. [default: 1]")
@click.option("--parallel", type=COUNT, metavar="N", help="Conversations at once. [default: 4]")
@click.option("--workers", type=COUNT, metavar="N", help="Processes that each hold the assistant. [default: 1]")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same conversations. [default: 0]")
@click.option("--strict/--no-strict", default=None, help="Fail weak passes; give no verdict on what was left out.")
@click.option("--min-pass-rate", type=RATE, metavar="RATE", help="[default: 1]")
@coverage_flag
@click.option("--stop-early/--no-stop-early", default=None, help="Make no more runs once a verdict is settled.")
@click.option("--baseline", type=RESULTS, help="Earlier results; unchanged scenarios then block only if they regress.")
@change_flag
@results_flags
@click.option("--resume", is_flag=True, help="Make only the runs that --name, or the latest suite, lacks.")
@junit_flag
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Run scenarios against the assistant: those named, or all in eval/scenarios.

    Exits 0 if the gate holds, 1 if the assistant failed, 2 on bad usage or files, 3 if there is no verdict.
    """
    from rasa_convsim.api.suites import run
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.cli.suite import present
    from rasa_convsim.running import Options

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        with ProgressDisplay(output.messages) as display:
            suite = run(Options(**flags), on_progress=display.show)
        present(output, suite)
    raise SystemExit(suite.exit_code)
