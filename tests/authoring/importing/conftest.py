"""Importing into a suite for the sample bank."""

from pathlib import Path

import pytest

from rasa_convsim.api.importing import ImportOptions, import_scenarios
from rasa_convsim.scenario import open_workspace


class Importer:
    def __init__(self, suite):
        self.suite = suite

    def __call__(self, name, content, **options):
        """Import one file, and give the scenarios as they read back from the disk."""
        self.result = import_scenarios(ImportOptions(files=[self.suite.write(name, content)], **options))
        with open_workspace([each.file for each in self.result.scenarios], None) as workspace:
            return [file.written for file in workspace.scenarios]

    @property
    def notes(self):
        return "\n".join([*(note for each in self.result.scenarios for note in each.notes), *self.result.left_out])

    @property
    def text(self):
        """The names and the contents of all that was written."""
        return "".join(f"{path.name}\n{path.read_text()}" for path in Path("eval/scenarios").iterdir())

    def outcomes(self):
        """Each scenario's outcome on the real bank, where a weak pass fails."""
        return {each.slug: each.runs[0].outcome for each in self.suite.run(strict=True).scenarios}


@pytest.fixture
def importing(suite):
    return Importer(suite)
