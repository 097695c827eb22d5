"""PyYAML's syntax errors, with the mend that each usually needs."""

import re
from pathlib import Path

import yaml

from rasa_convsim.errors import FileError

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


def syntax_fault(path: Path, text: str, error: yaml.YAMLError) -> FileError:
    """Where the text stops being YAML, and what to do about it."""
    if isinstance(error, yaml.reader.ReaderError):
        # libyaml gives its place in bytes, and the Python parser in characters.
        line = text.count("\n", 0, max(text.find(chr(max(error.character, 0))), 0)) + 1
        return FileError(path, line, f"the control character U+{error.character:04X} is not allowed; remove it")
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return FileError(path, None, f"not valid YAML: {error}")
    if stray := stray_character(path, text):
        return stray
    said = f"{error.context or ''} {error.problem}".strip()
    # Something left open is noticed far below the line that needs the mend.
    unclosed = any(opening in said for opening in ("quoted scalar", "flow ", "simple key")) and "escape" not in said
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    mend = next((mend for symptom, mend in _MENDS if symptom in said), "check the indent and the quotes")
    return FileError(path, mark.line + 1, f"not valid YAML ({error.problem}); {mend}")


def stray_character(path: Path, text: str) -> FileError | None:
    """What pasting from a chat or a web page leaves behind, and YAML's own errors do not name."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("```"):
            return FileError(path, number, "this is a markdown fence; remove the ``` lines")
        if odd := re.match(r" *(?:- +)?(?:-|[\w.]+:)?([\u00a0\u2007\u202f\u3000])", line):
            return FileError(path, number, f"a non-breaking space (U+{ord(odd[1]):04X}) stands here; type a plain one")
    return None
