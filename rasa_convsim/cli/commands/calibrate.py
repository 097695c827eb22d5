"""`rasa-convsim calibrate`."""

from typing import Any

import click

from rasa_convsim.cli.flags import COUNT, PATH, json_flag
from rasa_convsim.cli.flags.providers import judge_model_flag, max_cost_flag


@click.command("calibrate")
@click.argument("file", required=False, type=PATH)
@judge_model_flag
@max_cost_flag
@click.option("--limit", type=COUNT, metavar="N", help="Only the first N conversations.")
@click.option("--repeats", type=COUNT, metavar="N", help="How often each is judged. [default: 2]")
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Measure the judge against labelled conversations: those in FILE, or a shipped set. Needs no Rasa.

    Exits 0 if the judge is fit, 1 if it is not shown to be, 2 on bad usage or files, 3 if it could not be measured.
    """
    from rasa_convsim.api.calibrate import CalibrateOptions, calibrate
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.calibration import show_calibration

    with command_output(as_json=as_json) as output:
        with output.messages.status("Judging") as status:
            options = CalibrateOptions(**flags)
            calibration = calibrate(options, lambda done, total: status.update(f"Judged {done} of {total}"))
        output.result(calibration, lambda console: show_calibration(console, calibration))
    raise SystemExit(calibration.exit_code)
