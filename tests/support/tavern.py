"""Explores the tavern with each of its defects, in one process of its own, and saves what came of it."""

import json
import os
import shutil
import sys
from pathlib import Path

from rasa_convsim.api.explore import ExploreOptions, explore
from tests.support.suites import REPOSITORY, Suite


def outcomes(suite, found, defect):
    os.environ["TAVERN_DEFECT"] = defect
    files = [each.scenario_file for each in found.findings]
    scenarios = suite.run(scenarios=files, runs=2, strict=True).scenarios if files else ()
    return sorted({run.outcome for scenario in scenarios for run in scenario.runs})


def main(folder, defects):
    os.chdir(folder)
    project = shutil.copytree(REPOSITORY / "tests" / "fixtures" / "tavern", folder / "tavern", dirs_exist_ok=True)
    suite = Suite(folder, project)
    results = {}
    for defect in ("", *defects):
        os.environ["TAVERN_DEFECT"] = defect
        found = explore(ExploreOptions(out=Path(defect or "healthy"), runs=55 if defect else 150))
        results[defect] = {
            "exploration": found.model_dump(mode="json"),
            "with": outcomes(suite, found, defect),
            "without": outcomes(suite, found, ""),
        }
        (folder / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
