"""What the judge is told of the project."""

from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files import read_yaml
from rasa_convsim.project import Layout
from rasa_convsim.project.sections import as_map


def language_of(layout: Layout) -> str | None:
    """The `language` of the project's `config.yml`. A faulty one is for Rasa to report."""
    try:
        language = as_map(read_yaml(layout.config).data).get("language") if layout.config else None
    except InvalidFiles:
        return None
    return language if isinstance(language, str) else None


def engine_of(layout: Layout) -> str:
    """Rasa's `engine_version`. Only a Mantle project has skills."""
    return "mantle" if (layout.root / "skills").is_dir() else "calm"
