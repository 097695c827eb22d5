"""Text files, whatever saved them."""

import codecs
import os
from itertools import islice
from pathlib import Path
from uuid import uuid4

from rasa_convsim.errors import FileError, InvalidFiles

LARGEST_MB = 50
HANDWRITTEN_MB = 2
"""For scenarios, settings and prompts."""

_MB = 2**20

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, largest_mb: int = LARGEST_MB) -> str:
    """The file's text with plain line ends. A legacy code page is refused, since which one it is would be a guess."""
    return decoded(path, read_bytes(path, largest_mb))


def read_bytes(path: Path, largest_mb: int = LARGEST_MB) -> bytes:
    """The file's content, unless there is too much of it."""
    try:
        # A pipe has no size to ask for.
        with path.open("rb") as file:
            chunks = list(islice(iter(lambda: file.read(_MB), b""), largest_mb + 1))
    except OSError as error:
        raise InvalidFiles([FileError(path, None, f"cannot be read: {error.strerror}")]) from None
    except ValueError:
        raise InvalidFiles(
            [FileError(path, None, "this system's locale cannot spell this path; set PYTHONUTF8=1")]
        ) from None
    if len(chunks) > largest_mb:
        raise InvalidFiles([FileError(path, None, f"this file has more than {largest_mb} MB, the limit; split it")])
    return b"".join(chunks)


def decoded(path: Path, raw: bytes) -> str:
    """Unicode in any of its encodings, with plain line ends."""
    try:
        text = raw.decode(_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw[: error.start].decode(_encoding(raw), "replace").count("\n") + 1
        raise InvalidFiles([FileError(path, line, "this line is not UTF-8 text; save the file as UTF-8")]) from None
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
