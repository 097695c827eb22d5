"""What goes wrong before a command has begun its work still gets the right exit code, and its JSON."""

import json
import traceback
from typing import Any, NoReturn

import click

_AS_JSON = "rasa_convsim.as_json"


def error_document(message: str, exit_code: int, **details: Any) -> dict[str, Any]:
    """What `--json` prints in place of a result."""
    return {"format_version": 1, "passed": False, "exit_code": exit_code, "error": message, **details}


class Commands(click.Group):
    """Click and Python would exit with 1 after Ctrl-C or a failed import, which says that the assistant failed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_AS_JSON] = "--json" in args
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.exceptions.Exit:
            raise
        except click.ClickException as error:
            error.show()
            _leave(ctx, f"Error: {error.format_message()}", error.exit_code)
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted.", err=True)
            _leave(ctx, "Interrupted.", 130)
        except Exception as error:
            traceback.print_exc()
            _leave(ctx, f"This is a fault in rasa-convsim, not in the assistant: {error!r}", 3)


def _leave(ctx: click.Context, message: str, exit_code: int) -> NoReturn:
    if ctx.meta[_AS_JSON]:
        click.echo(json.dumps(error_document(message, exit_code), indent=2))
    raise SystemExit(exit_code)
