"""Tables and documents, which older programs save in a code page."""

import codecs
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files.text import decoded, read_bytes

_DECLARED = re.compile(rb"""(?:<\?xml[^>]*encoding|<meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)


def read_any_text(path: Path) -> str:
    """As `read_text`, but a code page is read too."""
    return any_text(path, read_bytes(path))


def any_text(path: Path, raw: bytes, named: str | None = None) -> str:
    """Unicode; or else the code page that is named here or in the markup; or else Excel's Windows-1252."""
    if raw.startswith(_OFFICE):
        raise InvalidFiles([FileError(path, None, "this is a workbook or another office file; save it as CSV or text")])
    try:
        text = decoded(path, raw)
    except InvalidFiles:
        if (legacy := _in_code_page(raw, named)) is None:
            raise
        text = legacy.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InvalidFiles([FileError(path, None, "this is not a text file; save it as text in UTF-8")])
    return text


def _in_code_page(raw: bytes, named: str | None) -> str | None:
    if raw.startswith(_MARKS):
        return None
    for name in filter(None, [named, *(each.decode() for each in _DECLARED.findall(raw[:2048]))]):
        with suppress(LookupError, ValueError):
            # What calls itself Latin-1 holds Windows' quotes and its euro sign.
            if (codec := codecs.lookup(name).name) != "iso8859-1" and not codec.startswith("utf"):
                return raw.decode(codec)
    with suppress(UnicodeDecodeError):
        return raw.decode("cp1252") if _looks_western(raw) else None
    return None


def _looks_western(raw: bytes) -> bool:
    """Damaged UTF-8 and other scripts would come out as nonsense. Accents stand alone, where those fill whole words."""
    runs = [run[0] for run in islice(re.finditer(rb"[\x80-\xff]+", raw), 10_000)]
    if 2 * sum(len(run) for run in runs if len(set(run)) > 3) > sum(map(len, runs)):
        return False
    leniently = raw.decode("utf-8", "replace")
    damaged = leniently.count("\ufffd")
    return len(leniently) - len(leniently.encode("ascii", "ignore")) - damaged < damaged
