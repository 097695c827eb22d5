"""Text files, whatever saved them."""

import codecs
import os
from pathlib import Path
from uuid import uuid4

from rasa_convsim.errors import Fault, InvalidFiles

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """The file's text with plain line ends. A legacy code page is refused, since which one it is would be a guess."""
    try:
        raw = path.read_bytes()
        text = raw.decode(_encoding(raw))
    except OSError as error:
        raise InvalidFiles([Fault(path, None, f"cannot be read: {error.strerror}")]) from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InvalidFiles([Fault(path, line, "this line is not UTF-8 text; save the file as UTF-8")]) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, text: str) -> None:
    """Write aside and rename, so that no reader ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid4().hex}.tmp")
    try:
        aside.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
        os.replace(aside, path)
    finally:
        aside.unlink(missing_ok=True)


def _encoding(raw: bytes) -> str:
    if marked := next((encoding for mark, encoding in _MARKS if raw.startswith(mark)), None):
        return marked
    if b"\0" in raw[:2]:
        return "utf-16-be" if raw[0] == 0 else "utf-16-le"
    return "utf-8"
