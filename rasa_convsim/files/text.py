"""Text files, whatever saved them."""

import json
import os
from itertools import islice
from pathlib import Path
from uuid import uuid4

from rasa_convsim.errors import FileError, InvalidFiles

LARGEST_MB = 50
HANDWRITTEN_MB = 2
"""For scenarios, settings and prompts."""

_MB = 2**20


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


def decoded(path: Path, raw: bytes, encoding: str | None = None) -> str:
    """The text with plain line ends: in this encoding, or else in UTF-8, UTF-16 or UTF-32."""
    codec = encoding or json.detect_encoding(raw)
    try:
        text = raw.decode(codec)
    except UnicodeDecodeError as error:
        # The error counts from after a BOM that the codec has taken off.
        line = error.object[: error.start].decode(codec, "replace").count("\n") + 1
        mend = "save the file as UTF-8" + (", or name its encoding with --encoding" if encoding else "")
        raise InvalidFiles([FileError(path, line, f"this line is not {encoding or 'UTF-8'} text; {mend}")]) from None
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
