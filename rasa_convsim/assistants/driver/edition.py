"""Which Rasa is installed, and Rasa Pro's licence check."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from pathlib import Path

from .messages import Refusal
from .tracebacks import frames_of, one_line

KNOWN_VERSIONS: tuple[str, ...] = ("3.6.",)
"""Those whose private parts we have read. Any other takes no shortcut."""

PRO_VERSIONS = ("3.12.42", "3.17.12", "3.21.0")
"""Those against whose source the tests check what we use of Rasa Pro, the oldest first."""

_CHANGED_INTERFACE = (AttributeError, ImportError, KeyError, NotImplementedError, TypeError)


def is_known(version: str) -> bool:
    return version.startswith(KNOWN_VERSIONS)


def is_rasas_own(component: type) -> bool:
    return component.__module__.startswith("rasa.")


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
    except AttributeError as error:
        raise Refusal(unexpected(error)) from None


def is_changed_interface(error: BaseException) -> bool:
    """Whether a name or a parameter that we use is missing: the error arose in our own line, not inside Rasa."""
    files = [frame.f_code.co_filename for frame in frames_of(error)]
    return isinstance(error, _CHANGED_INTERFACE) and Path(files[-1]).parent == Path(__file__).parent


def unexpected(what: BaseException | str) -> str:
    """The message for a Rasa Pro that is not as the driver expects."""
    version = getattr(sys.modules.get("rasa"), "__version__", "of unknown version")
    return (
        f"Rasa Pro {version} is not as rasa-convsim expects: {what if isinstance(what, str) else one_line(what)}. "
        f"It was written for {PRO_VERSIONS[0]} to {PRO_VERSIONS[-1]}; please report this message. "
        "Meanwhile start the assistant with `rasa run --enable-api`, and test it with --url."
    )
