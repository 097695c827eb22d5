"""Tables and documents, which older programs save in a code page."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from rasa_convsim.errors import FileError, InvalidFiles, shown
from rasa_convsim.files.text import decoded, read_bytes

_DECLARED = re.compile(rb"""(?:<\?xml[^>]*encoding|<meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)
_EXCEL = "Windows-1252"
_CONFIDENT = 0.15
"""Below this, chardet takes about one Western table in twenty for another language's."""

_NAMED: ContextVar[str | None] = ContextVar("encoding", default=None)
_WARN: ContextVar[Callable[[str], None]] = ContextVar("warn", default=lambda _: None)


@contextmanager
def code_page(encoding: str | None, warn: Callable[[str], None]) -> Iterator[None]:
    """In the block, files that are not Unicode are read in this encoding. With None, `warn` is told of each guess."""
    named, warning = _NAMED.set(encoding), _WARN.set(warn)
    try:
        yield
    finally:
        _NAMED.reset(named)
        _WARN.reset(warning)


def read_any_text(path: Path) -> str:
    """As `read_text`, but a code page is read too."""
    return any_text(path, read_bytes(path))


def any_text(path: Path, raw: bytes, named: str | None = None) -> str:
    """The text: Unicode, or else in the code page that the user, `named` or the markup gives, or else a guess."""
    if raw.startswith(_OFFICE):
        raise InvalidFiles([FileError(path, None, "this is a workbook or another office file; save it as CSV or text")])
    try:
        text = decoded(path, raw)
    except InvalidFiles:
        if raw.startswith(_MARKS):
            raise
        if encoding := _NAMED.get() or _declared(raw, named):
            text = decoded(path, raw, encoding)
        elif _is_mostly_utf_8(raw):
            raise
        else:
            text = _guessed(path, raw)
    if "\0" in text:
        raise InvalidFiles([FileError(path, None, "this is not a text file; save it as text in UTF-8")])
    return text


def _declared(raw: bytes, named: str | None) -> str | None:
    for name in filter(None, [named, *(each.decode() for each in _DECLARED.findall(raw[:2048]))]):
        with suppress(LookupError, ValueError):
            # What calls itself Latin-1 holds Windows' quotes and its euro sign.
            codec = _EXCEL if codecs.lookup(name).name == "iso8859-1" else name
            raw.decode(codec)
            return codec
    return None


def _is_mostly_utf_8(raw: bytes) -> bool:
    """Whether this is UTF-8 with a few damaged bytes, which any code page would turn into nonsense."""
    sound = raw.decode("utf-8", "ignore")
    return len(sound) - len(sound.encode("ascii", "ignore")) >= len(raw) - len(sound.encode())


def _guessed(path: Path, raw: bytes) -> str:
    import chardet

    guess = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    likeliest = guess["encoding"] or _EXCEL
    encoding = likeliest if guess["confidence"] >= _CONFIDENT and "utf" not in likeliest.lower() else _EXCEL
    text = decoded(path, raw, encoding)
    if word := re.search(r"[^\s,;|]{0,20}[^\0-\x7f][^\s,;|]{0,20}", text):
        other = next(each for each in (likeliest, _EXCEL, "Windows-1250") if each != encoding)
        mend = f"If that is wrong, save the file as UTF-8 or name its encoding, such as --encoding {other}"
        line = text.count("\n", 0, word.start()) + 1
        place = f"{shown(path)}:{line}" if path.name else f"line {line} of a document"
        _WARN.get()(f'{place}: not UTF-8, so read as {encoding}, which gives "{word[0]}". {mend}')
    return text
