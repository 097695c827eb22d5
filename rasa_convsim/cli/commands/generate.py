"""`rasa-convsim generate`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from rasa_convsim.cli.flags import COUNT, FOLDER, PATH, encoding_flag, json_flag
from rasa_convsim.cli.flags.providers import judge_model_flag, max_cost_flag
from rasa_convsim.cli.flags.target import target_flags

if TYPE_CHECKING:
    from rasa_convsim.api.generate import Generated

_DID_NOT_HOLD = {"failed", "invalid"}
_REVIEW = (
    'A draft that did not pass may have found a real fault. It has the tag needs-review and a "known_failure", so it '
    "blocks nothing until you remove that key. One that crashed or was invalid is kept out of eval/scenarios."
)


@click.command("generate")
@click.option("--out", type=FOLDER, required=True, help="The folder for the new scenario files.")
@click.option("--brief", metavar="TEXT or FILE", help="A description of the product.")
@click.option("--catalog", type=PATH, help="Real data to draw on: CSV, JSON, JSONL, XML, YAML or TXT.")
@click.option("--docs", multiple=True, metavar="PATH or URL", help="Write questions from these; may be repeated.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", help="Only this kind, such as adversarial; may be repeated."
)
@encoding_flag
@click.option("--count", type=COUNT, metavar="N", help="[default: 12, or 2 for each document]")
@click.option("--seed", type=int, default=0, metavar="N", help="Passed to models that take one.")
@click.option("--user-model", metavar="NAME", help="The model that writes, and plays. [default: simulation.llm]")
@max_cost_flag
@click.option("--play/--no-play", default=True, help="Play each draft once; custom actions really run. [default: play]")
@click.option(
    "--user", type=click.Choice(["llm", "offline"]), help="Who plays. [default: offline where there is `user:` data]"
)
@judge_model_flag
@click.option("--assertions-only", is_flag=True, help="Judge no criteria.")
@target_flags
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Have an LLM write scenarios, from the project and a brief or from documents, and play each once.

    Exits 0 if they were written, whether or not they pass; 2 on bad usage or files; 3 if a call or a document failed.
    """
    from rasa_convsim.api.generate import GenerateOptions, generate
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.reports.words import one_line
    from rasa_convsim.running.interrupts import run_interruptibly

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        with ProgressDisplay(output.messages) as display:
            result = run_interruptibly(generate(GenerateOptions(**flags), on_progress=display.show))
        text = "\n".join(indent + one_line(line) for indent, line in _lines(result))
        output.result(result, lambda console: console.print(text, soft_wrap=True))
    raise SystemExit(result.exit_code)


def _lines(result: "Generated") -> Iterator[tuple[str, str]]:
    """Each line of the terminal's summary, with its indent."""
    from rasa_convsim.reports.words import plural

    for trial in result.trials:
        yield "", f"{trial.file}: {trial.outcome.replace('_', ' ')}"
        details = (trial.reason, trial.inspector_url) if trial.outcome in _DID_NOT_HOLD else trial.warnings
        yield from (("  ", line) for line in details if line)
    reasons = dict.fromkeys(trial.reason for trial in result.trials if trial.outcome == "not_played")
    yield from (("", f"Not played: {reason}") for reason in reasons)
    if unjudged := sum(trial.outcome == "passed" and trial.unjudged_criteria > 0 for trial in result.trials):
        yield "", f"Not judged: the criteria of {plural(unjudged, 'draft')} that passed on assertions alone."
    yield from (("", f"Dropped {each}") for each in result.dropped)
    yield from (("", f"Error: {each}") for each in result.errors)
    outcomes = Counter(trial.outcome for trial in result.trials)
    counts = "".join(f", {count} {outcome.replace('_', ' ')}" for outcome, count in outcomes.items())
    written = plural(len(result.files), "scenario")
    yield "", f"Wrote {written} of {result.asked_for}{counts}. A model wrote them: read them."
    if outcomes.keys() & _DID_NOT_HOLD:
        yield "", _REVIEW
