"""The projects that Rasa's `MultiProjectImporter` merges into one."""

import os

from rasa_convsim.project.layout import Layout
from rasa_convsim.project.sections import names_in


def with_imports(layout: Layout) -> list[Layout]:
    """The project, and each that its `config.yml` imports, however indirectly."""
    found = [layout]
    for each in found:
        for name in names_in(each.read_config().get("imports")):
            if os.path.isdir(folder := each.root / name) and (imported := Layout.of(folder)) not in found:
                found.append(imported)
    return found
