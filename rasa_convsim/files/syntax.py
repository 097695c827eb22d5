"""PyYAML's syntax errors, with the mend that each usually needs."""

from pathlib import Path

import yaml

from rasa_convsim.errors import Fault

_MENDS = (
    ("'\\t'", "indent with spaces, not tabs"),
    ("mapping values are not allowed", 'check the indent, and put quotes around text that holds ": "'),
    ("unknown escape character", "use single quotes around text that holds a backslash"),
    ("quoted scalar", "close the quote"),
    ("flow ", "close the bracket, or put quotes around text that holds brackets"),
    ("simple key", 'put ": " after the key, or indent the line under the text that it continues'),
    ("cannot start any token", "put quotes around the text"),
    ("block ", "line this up with the keys or items above it"),
)


def syntax_fault(path: Path, text: str, error: yaml.YAMLError) -> Fault:
    """Where the text stops being YAML, and what to do about it."""
    if isinstance(error, yaml.reader.ReaderError):
        line = text.count("\n", 0, error.position) + 1
        return Fault(path, line, f"the control character U+{error.character:04X} is not allowed; remove it")
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return Fault(path, None, f"not valid YAML: {error}")
    said = f"{error.context or ''} {error.problem}".strip()
    # Something left open is noticed far below the line that needs the mend.
    unclosed = any(opening in said for opening in ("quoted scalar", "flow ", "simple key")) and "escape" not in said
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    mend = next((mend for symptom, mend in _MENDS if symptom in said), "check the indent and the quotes")
    return Fault(path, mark.line + 1, f"not valid YAML ({error.problem}); {mend}")
