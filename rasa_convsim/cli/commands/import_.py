"""`rasa-convsim import`."""

from typing import TYPE_CHECKING, Any

import click

from rasa_convsim.cli.flags import FOLDER, PATH, encoding_flag, group, json_flag
from rasa_convsim.cli.flags.target import project_flag

if TYPE_CHECKING:
    from rasa_convsim.authoring.importing.saving import Imported
    from rasa_convsim.cli.output import Output

retelling_flags = group(
    click.option("--simulate", is_flag=True, help="Make a conversation a simulated customer, not a script."),
    click.option("--keep-personal-data", is_flag=True, help="Keep real e-mail addresses, phone and card numbers."),
)

_KINDS = {"emails": "e-mail addresses", "phones": "phone numbers", "cards": "card numbers"}


@click.command("import")
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE or FOLDER]...")
@click.option("--out", type=FOLDER, help="Where the scenarios go. [default: eval/scenarios]")
@project_flag
@retelling_flags
@encoding_flag
@click.option("--conversation", "conversations", multiple=True, metavar="ID", help="Fetch it; may be repeated.")
@click.option("--url", metavar="URL", help="The server that has the conversation.")
@click.option("--env", metavar="NAME", help="The same, as an environment of conftest.yml.")
@click.option("--token", help="The server's --auth-token.  [env var: CONVSIM_TOKEN]")
@click.option("--jwt", help="A JWT with the role admin.  [env var: CONVSIM_JWT]")
@click.option("--jwt-secret", help="The server's --jwt-secret, to sign one with.  [env var: CONVSIM_JWT_SECRET]")
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Write scenarios from behaviour tests in CSV, Rasa's e2e tests and test stories, or saved conversations.

    Needs neither Rasa nor an LLM, and overwrites nothing. Faulty tests are listed and left out; it then exits 2.
    """
    from rasa_convsim.api.importing import ImportOptions, import_scenarios
    from rasa_convsim.authoring.importing.saving import PartlyImported
    from rasa_convsim.cli.output import command_output

    with command_output(as_json=as_json) as output:
        try:
            present(output, import_scenarios(ImportOptions(**flags)))
        except PartlyImported as partly:
            if not as_json:
                present(output, partly.imported)
            raise


def present(output: "Output", imported: "Imported") -> None:
    """List each file with what it lacks of its source."""
    from rasa_convsim.reports.words import one_line, plural

    lines: list[tuple[str, str | None]] = []
    for each in imported.scenarios:
        lines.append((f"Wrote {one_line(each.file)} from {one_line(each.source)}", None))
        lines += [(f"  Note: {one_line(note)}", "yellow") for note in each.notes]
    lines += [(f"Note: {one_line(note)}", "yellow") for note in imported.left_out]
    if replaced := [f"{_KINDS[kind]}: {number}" for kind, number in imported.replaced.items() if number]:
        lines.append((f"Replaced {', '.join(replaced)}. Names and addresses are not recognised; look for them.", None))
    if not imported.names_checked:
        lines.append(("No project was found, so no names were checked; give --project.", "yellow"))
    lines.append((f"{plural(len(imported.scenarios), 'scenario')} written.", "bold"))

    def show(console: Any) -> None:
        for line, style in lines:
            console.print(line, style=style, soft_wrap=True)

    output.result(imported, show)
