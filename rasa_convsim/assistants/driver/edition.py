"""Which Rasa is installed, and Rasa Pro's licence check."""

from __future__ import annotations

import importlib
import importlib.util
from pathlib import Path

from .messages import Refusal

KNOWN_VERSIONS: tuple[str, ...] = ("3.6.",)
"""Those whose private parts we have read. Any other takes no shortcut."""


def is_known(version: str) -> bool:
    return version.startswith(KNOWN_VERSIONS)


def is_pro() -> bool:
    """Found without importing Rasa: both editions are the package `rasa`, and only Pro has licences."""
    spec = importlib.util.find_spec("rasa")
    folders = (spec and spec.submodule_search_locations) or ()
    return any(Path(folder, "utils", "licensing.py").is_file() for folder in folders)


def validate_licence() -> None:
    """Have Rasa Pro check its licence, and pass its refusal on word for word."""
    try:
        importlib.import_module("rasa.utils.licensing").validate_license_from_env()
    except SystemExit as refusal:
        raise Refusal(str(refusal.code)) from None
