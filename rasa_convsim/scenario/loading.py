"""Reading scenario files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.checks import Assertion
from rasa_convsim.checks.custom import PythonCheck
from rasa_convsim.errors import FileError, FileErrors, InvalidFiles, UsageError, nearest, shown
from rasa_convsim.files import Document, read_text, read_yaml
from rasa_convsim.files.syntax import stray_character
from rasa_convsim.files.text import HANDWRITTEN_MB
from rasa_convsim.project import Vocabulary
from rasa_convsim.project.names import unlisted_names
from rasa_convsim.scenario.models import Scenario
from rasa_convsim.scenario.settings import Conftest
from rasa_convsim.values import UserInput

# A slug names a folder of results, on any system, beside these files.
_NOT_IN_NAMES = set('/\\<>:"|?*')
_TAKEN = ("manifest.json", "report.html", "summary.json", "summary.txt")


class _Contents(UserInput):
    scenario: Scenario


@dataclass(frozen=True)
class ScenarioFile:
    """A scenario and where it came from."""

    document: Document
    scenario: Scenario
    unlisted: tuple[str, ...] = ()
    """Its names that neither the project nor Rasa Pro is known to have."""

    @property
    def slug(self) -> str:
        """The file's stem, by which commands and results know it."""
        return self.document.path.stem

    @property
    def written(self) -> dict[str, Any]:
        """The data under `scenario:`, as it stands in the file."""
        return dict(self.document.data["scenario"])


def read_scenario(path: Path, vocabulary: Vocabulary | None) -> ScenarioFile:
    """One scenario, with its names checked against the project, or every fault in it."""
    document = read_yaml(path, expands=lambda _: True, largest_mb=HANDWRITTEN_MB)
    try:
        return parse_scenario(document, vocabulary)
    except InvalidFiles as invalid:
        # An indent of non-breaking spaces is valid YAML with absurd keys.
        stray = stray_character(path, read_text(path))
        raise InvalidFiles([*invalid.faults, *filter(None, [stray])]) from None


def load_checks(file: ScenarioFile, root: Path) -> list[FileError]:
    """Load the functions that the scenario names as checks; the faults of those that cannot be."""
    parts = [(("steps", index), step.assertions) for index, step in enumerate(file.scenario.steps)]
    return [
        file.document.fault(("scenario", *place, "assertions", index), message)
        for place, assertions in (*parts, (("goals",), file.scenario.goals.assertions))
        for index, assertion in enumerate(assertions)
        for message in _unloadable(assertion, root)
    ]


def threshold_faults(file: ScenarioFile, conftest: Conftest) -> list[FileError]:
    """The thresholds to which the settings could give no score."""
    unknown = conftest.threshold_errors(file.scenario.goals.thresholds)
    return [file.document.fault(("scenario", "goals", "thresholds", name), fault) for name, fault in unknown.items()]


def _unloadable(assertion: Assertion, root: Path) -> list[str]:
    if isinstance(assertion, PythonCheck):
        try:
            assertion.load(root)
        except UsageError as error:
            return [str(error)]
    return [message for part in assertion.parts for message in _unloadable(part, root)]


def parse_scenario(document: Document, vocabulary: Vocabulary | None) -> ScenarioFile:
    """As `read_scenario`, for a file that is read already or not written yet."""
    if not isinstance(document.data, dict) or not any(nearest(key, ["scenario"], 0.8) for key in document.data):
        raise InvalidFiles([document.fault((), _not_a_scenario(document.data))])
    if document.data.get("scenario", {}) is None:
        raise InvalidFiles([document.fault(("scenario",), 'nothing stands under "scenario:"; indent its keys')])
    with unlisted_names() as unlisted:
        scenario = document.parse(_Contents, vocabulary).scenario
    return ScenarioFile(document, scenario, tuple(dict.fromkeys(unlisted)))


def read_scenarios(paths: Sequence[Path], vocabulary: Vocabulary | None, faults: FileErrors) -> list[ScenarioFile]:
    """Those files that are sound; the faults of the others are noted."""
    files = []
    slugs: dict[str, Path] = {}
    for path in paths:
        if (twin := slugs.setdefault(path.stem.casefold(), path)) != path:
            faults.found.append(
                FileError(path, None, f"{shown(twin)} has the same name, and results go by it; rename one")
            )
        if not is_folder_name(path.stem) or path.stem.casefold() in _TAKEN:
            faults.found.append(
                FileError(path, None, f'"{path.stem}" cannot name a folder of results; rename the file')
            )
        with faults.gathering():
            files.append(read_scenario(path, vocabulary))
    return files


def is_folder_name(name: str) -> bool:
    """Whether this can be one part of a path on any system."""
    return bool(name.strip(" .")) and name.isprintable() and not _NOT_IN_NAMES & set(name)


def _not_a_scenario(data: Any) -> str:
    if data is None:
        return 'this file is empty; begin it with "scenario:", or remove it'
    if not isinstance(data, dict):
        return 'a scenario file holds one scenario, under the key "scenario:"'
    if "name" in data and data.keys() <= Scenario.model_fields.keys():
        return 'the key "scenario:" is missing; put it first, and indent the rest under it'
    return (
        f'this is not a scenario: it has {", ".join(list(data)[:6])} where "scenario:" should be. '
        "If it belongs to another tool, move it out of the scenarios' folder"
    )
