"""`rasa-convsim init`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from rasa_convsim.cli.flags import json_flag
from rasa_convsim.cli.flags.target import target_flags

if TYPE_CHECKING:
    from rasa_convsim.api.init import Initialised


@click.command("init")
@click.option(
    "--play/--no-play", default=None, help="Talk to the assistant first. Its actions really run. [default: ask]"
)
@target_flags
@json_flag
def command(play: bool | None, as_json: bool, **flags: Any) -> None:
    """Write eval/ with a first suite. Needs no LLM, and overwrites nothing.

    With --play it finds a way through each task, and tries each scenario. Without, it only reads the project's files.

    Exits 0 if the suite is there, 2 on bad usage or files, 3 if the assistant cannot be reached.
    """
    from rasa_convsim.api.init import init
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.errors import UsageError
    from rasa_convsim.reports.words import harmless
    from rasa_convsim.running.assistant_setup import TargetOptions

    def ask(actions: Sequence[str]) -> bool:
        effects = f" These custom actions will really run: {', '.join(actions)}." if actions else ""
        return click.confirm(harmless(f"Talk to the assistant first, to learn what it accepts?{effects}"), err=True)

    at_terminal = sys.stdin.isatty() and sys.stderr.isatty() and not as_json
    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        if not play and (given := [name for name, value in flags.items() if value and name != "project"]):
            raise UsageError(f"--{given[0].replace('_', '-')} is for talking to the assistant; add --play")
        with ExitStack() as stack:
            # Begun only once there is progress, so that it does not draw over the question.
            display = cache(lambda: stack.enter_context(ProgressDisplay(output.messages)))
            plays = ask if play is None and at_terminal else bool(play)
            result = init(
                flags["project"],
                play=plays,
                target=TargetOptions(**flags),
                on_progress=lambda event: display().show(event),
            )
        text = harmless("\n\n".join(filter(None, _paragraphs(result))))
        output.result(result, lambda console: console.print(text, soft_wrap=True))


def _paragraphs(result: "Initialised") -> Iterator[str]:
    from rasa_convsim.results.exploration import task_lines

    yield "\n".join(task_lines(result.tasks))
    yield _listed("Wrote:", [*filter(None, [result.conftest]), *result.scenarios])
    yield _listed(
        "These fail now, and the fault seems to be the assistant's:", [f"{e.file}: {e.message}" for e in result.failing]
    )
    for needs in dict.fromkeys(draft.needs for draft in result.drafts):
        files = [draft.file for draft in result.drafts if draft.needs == needs]
        yield _listed(f"Wrote as drafts, which run only when named. They need {needs}:", files)
    yield _listed("Already there, and left alone:", result.kept)
    yield _listed("Not written:", [f"{each.subject}: {each.reason}" for each in result.not_written])
    if not result.can_be_stubbed:
        yield _listed("These tools really run in a test, with all their effects:", result.custom_actions)
        yield "Mantle's tools cannot be stubbed, nor can those of its MCP servers. Point them at a test backend first."
    elif result.custom_actions:
        yield _listed("These custom actions can really run in a test, with all their effects:", result.custom_actions)
        yield (
            'To keep one from running, give it a stub under "stub_custom_actions" in conftest.yml. '
            'With "--actions stubs", none runs.'
        )
    yield from result.warnings
    if not result.played and result.scenarios and result.can_be_stubbed:
        yield "Nothing was tried. For a suite that is seen to work, remove these files and run init --play."
    yield f"Next: {result.next_command}"


def _listed(heading: str, lines: Sequence[str]) -> str:
    return "\n  ".join([heading, *lines]) if lines else ""
