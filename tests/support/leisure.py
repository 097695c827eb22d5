"""The leisure centre, an untidy assistant whose faults can be switched on.

Run, it explores the centre with all faults and with none, in one process of its own, and saves what came of it.
"""

import json
import os
import re
import sys
from pathlib import Path

from rasa_convsim.api.explore import ExploreOptions, explore
from tests.support.suites import REPOSITORY, Suite

SOURCE = REPOSITORY / "tests" / "fixtures" / "leisure"
FAULTS = {
    "takes_money_out": "bad_value:sum",
    "question_moves_day": "digression:weekday",
    "first_sport_wins": "correction:sport",
    "no_way_out": "inescapable:",
    "files_the_plea": "swallowed:what_happened",
    "loses_pence": "mismatch:sum",
    "no_saturday_coach": "crash:action_book",
    "sulks": "silence:action_default_fallback",
    "deaf_to_not": "negation:visit_",
    "open_door": "bypass:paid_up",
    "loses_the_thread": "order:topup_form",
}
"""With the start of the finding's name."""


def build(folder, faults):
    """Write the centre with these faults into a folder, and switch on those of its actions."""

    def stays(line):
        mark = re.search(r"# (with|without): (\w+)$", line)
        return not mark or (mark[2] in faults) == (mark[1] == "with")

    for path in (*SOURCE.rglob("*.yml"), *SOURCE.rglob("*.py")):
        copy = folder / path.relative_to(SOURCE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = "".join(filter(stays, path.read_text(encoding="utf-8").splitlines(keepends=True)))
        if not copy.exists() or copy.read_text(encoding="utf-8") != text:
            copy.write_text(text, encoding="utf-8")
    os.environ["LEISURE_FAULTS"] = " ".join(faults)


def found_in(exploration):
    """The file of each finding of either grade, by its name."""
    return {f"{each.kind}:{each.subject}": each.scenario_file for each in (*exploration.findings, *exploration.review)}


def outcomes(suite, files):
    """What comes of each saved scenario."""
    scenarios = suite.run(scenarios=list(files.values()), runs=1).scenarios if files else ()
    by_slug = {scenario.slug: scenario.runs[0].outcome for scenario in scenarios}
    return {name: by_slug[Path(file).stem] for name, file in files.items()}


def main(folder):
    os.chdir(folder)
    build(folder / "centre", FAULTS)
    suite = Suite(folder, folder / "centre")
    faulty = explore(ExploreOptions(runs=230))
    results = {"faulty": faulty.model_dump(mode="json"), "with": outcomes(suite, found_in(faulty))}
    build(folder / "centre", ())
    healthy = explore(ExploreOptions(runs=230, out=Path("healthy")))
    results |= {"healthy": healthy.model_dump(mode="json"), "without": outcomes(suite, found_in(faulty))}
    (folder / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
