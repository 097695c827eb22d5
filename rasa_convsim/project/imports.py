"""The projects that Rasa's `MultiProjectImporter` merges into one."""

import os
from contextlib import suppress

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files import read_yaml
from rasa_convsim.project.layout import Layout
from rasa_convsim.project.sections import as_map, names_in


def with_imports(layout: Layout) -> list[Layout]:
    """The project, and each that its `config.yml` imports, however indirectly."""
    found = [layout]
    for each in found:
        for name in _imports(each):
            if os.path.isdir(folder := each.root / name) and (imported := Layout.of(folder)) not in found:
                found.append(imported)
    return found


def _imports(layout: Layout) -> list[str]:
    # A faulty config is for training to report; a trained model can be tested without it.
    with suppress(InvalidFiles):
        return names_in(as_map(read_yaml(layout.config).data).get("imports")) if layout.config else []
    return []
