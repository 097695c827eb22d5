"""`rasa-convsim init`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rasa_convsim.cli.flags import json_flag
from rasa_convsim.cli.flags.target import project_flag

if TYPE_CHECKING:
    from rasa_convsim.api.init import Initialised


@click.command("init")
@project_flag
@json_flag
def command(project: Path | None, as_json: bool) -> None:
    """Write eval/ with a first suite, from the project's own files. Needs no LLM or model, and overwrites nothing.

    Exits 0 if the suite is there, 2 on bad usage or files.
    """
    from rasa_convsim.api.init import init
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.words import harmless

    with command_output(as_json=as_json) as output:
        result = init(project)
        text = harmless("\n\n".join(filter(None, _paragraphs(result))))
        output.result(result, lambda console: console.print(text, soft_wrap=True))


def _paragraphs(result: "Initialised") -> Iterator[str]:
    yield _listed("Wrote:", [*filter(None, [result.conftest]), *result.scenarios])
    for needs in dict.fromkeys(draft.needs for draft in result.drafts):
        files = [draft.file for draft in result.drafts if draft.needs == needs]
        yield _listed(f"Wrote as drafts, which run only when named. They need {needs}:", files)
    yield _listed("Already there, and left alone:", result.kept)
    yield _listed("Not written:", [f"{each.subject}: {each.reason}" for each in result.not_written])
    if result.custom_actions:
        yield _listed("These custom actions can really run in a test, with all their effects:", result.custom_actions)
        yield (
            'To keep one from running, give it a stub under "stub_custom_actions" in conftest.yml. '
            'With "--actions stubs", none runs.'
        )
    yield from result.warnings
    yield f"Next: {result.next_command}"


def _listed(heading: str, lines: Sequence[str]) -> str:
    return "\n  ".join([heading, *lines]) if lines else ""
