"""`rasa-convsim generate`."""

from typing import Any

import click

from rasa_convsim.cli.flags import COUNT, FOLDER, PATH, json_flag
from rasa_convsim.cli.flags.providers import max_cost_flag
from rasa_convsim.cli.flags.target import project_flag


@click.command("generate")
@click.option("--out", type=FOLDER, required=True, help="The folder for the new scenario files.")
@click.option("--brief", metavar="TEXT or FILE", help="A description of the product.")
@click.option("--catalog", type=PATH, help="Real data to draw on: CSV, JSON, JSONL, XML, YAML or TXT.")
@click.option("--docs", multiple=True, metavar="PATH or URL", help="Write questions from these; may be repeated.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", help="Only this kind, such as edge_case; may be repeated."
)
@click.option("--count", type=COUNT, metavar="N", help="[default: 12, or 2 for each document]")
@click.option("--seed", type=int, default=0, metavar="N", help="Passed to models that take one.")
@project_flag
@click.option("--user-model", metavar="NAME", help="The model that writes. [default: simulation.llm]")
@max_cost_flag
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Have an LLM write scenarios, from the project and a brief or from documents."""

    from rich.console import Console

    from rasa_convsim.api.generate import GenerateOptions, generate
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.words import one_line, plural
    from rasa_convsim.running.interrupts import run_interruptibly

    def show(console: Console) -> None:
        lines = [
            *result.files,
            *(f"Dropped {each}" for each in result.dropped),
            *(f"Error: {each}" for each in result.errors),
        ]
        lines.append(
            f"Wrote {plural(len(result.files), 'scenario')} of {result.asked_for}. A model wrote them: read them."
        )
        for line in lines:
            console.print(one_line(line), soft_wrap=True)

    with command_output(as_json=as_json) as output:
        result = run_interruptibly(generate(GenerateOptions(**flags)))
        output.result(result, show)
    raise SystemExit(result.exit_code)
