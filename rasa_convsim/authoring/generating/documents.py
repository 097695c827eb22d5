"""A knowledge base as plain text: files, folders and URLs."""

import asyncio
import io
import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from rasa_convsim.errors import FileError, InvalidFiles, UsageError, shown
from rasa_convsim.files.code_pages import any_text
from rasa_convsim.files.text import LARGEST_MB, read_bytes
from rasa_convsim.project import files_under

_FETCHES_AT_ONCE = 8
_FETCH_TIMEOUT_S = 30
_WHOLE_FETCH_S = 120
_SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", ".json", ".pdf")
_OTHER_FORMAT = f"only {', '.join(_SUFFIXES)} are read"
_NO_TEXT = "it holds no text; a scan needs OCR first, and a page that a script fills must be saved from a browser"


@dataclass(frozen=True)
class DocumentText:
    """A document's text, under a name that holds no credentials."""

    name: str
    text: str


def _unreadable(why: str) -> InvalidFiles:
    return InvalidFiles([FileError(Path(), None, why)])


def find_documents(places: Sequence[str]) -> tuple[list[Path | str], list[str]]:
    """The files and URLs to read, and a line on each other file in the folders, such as an image."""
    found: list[Path | str] = []
    others = []
    for place in places:
        if re.match("https?://", place, re.IGNORECASE):
            found.append(place)
            continue
        if not os.path.exists(path := Path(place).resolve()):
            raise InvalidFiles([FileError(path, None, "there is no such file or folder; correct --docs")])
        for file in files_under(path):
            if file == path or file.suffix.lower() in _SUFFIXES:
                found.append(file)
            else:
                others.append(f"{shown(file)}: {_OTHER_FORMAT}")
    return list(dict.fromkeys(found)), others


async def read_sources(found: Sequence[Path | str]) -> tuple[list[DocumentText], list[str]]:
    """The documents that have text, and a line on each that was left out."""
    gate = asyncio.Semaphore(_FETCHES_AT_ONCE)

    async def read(place: Path | str) -> DocumentText | str:
        name = shown(place) if isinstance(place, Path) else re.sub(r"(?<=//)[^/]*@|[?#].*", "", place)
        try:
            if isinstance(place, Path):
                return DocumentText(name, _of_file(place))
            async with gate:
                return DocumentText(name, await asyncio.wait_for(_of_url(place), _WHOLE_FETCH_S))
        except asyncio.TimeoutError:
            return f"{name} was left out: it did not arrive within {_WHOLE_FETCH_S} s"
        except InvalidFiles as invalid:
            return f"{name} was left out: {invalid.faults[0].message}"

    read_all = await asyncio.gather(*map(read, found))
    left_out = [each for each in read_all if isinstance(each, str)]
    return [each for each in read_all if isinstance(each, DocumentText)], left_out


def _of_file(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise _unreadable(_OTHER_FORMAT)
    return _plain(path, read_bytes(path), suffix)


async def _of_url(url: str) -> str:
    import httpx

    body = bytearray()
    try:
        async with (
            httpx.AsyncClient(follow_redirects=True, timeout=_FETCH_TIMEOUT_S) as client,
            client.stream("GET", url) as response,
        ):
            if response.is_error:
                raise _unreadable(f"its server answered {response.status_code}")
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > LARGEST_MB * 2**20:
                    raise _unreadable(f"it has more than {LARGEST_MB} MB")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _unreadable(f"it could not be fetched ({type(error).__name__})") from None
    declared = re.search(r"/x?(html|json|pdf)\b", response.headers.get("content-type", "").lower())
    suffix = f".{declared[1]}" if declared else PurePosixPath(urlsplit(url).path).suffix.lower()
    # Not `response.text`, which garbles pages with a wrong charset header, a <meta> charset or a byte order mark.
    return _plain(Path(), bytes(body), suffix, response.charset_encoding)


def _plain(path: Path, content: bytes, suffix: str, charset: str | None = None) -> str:
    suffix = ".pdf" if content.startswith(b"%PDF-") else suffix
    try:
        text = _of_pdf(content) if suffix == ".pdf" else any_text(path, content, charset)
        if suffix in (".html", ".htm"):
            text = _Page(text).text
        elif suffix == ".json":
            text = "\n".join(_json_lines(json.loads(text, parse_float=str, strict=False)))
    except UsageError:
        raise
    except Exception as error:
        # A damaged or locked file can make its parser raise nearly anything.
        raise _unreadable(f"it cannot be read as {suffix[1:].upper()} ({error})") from None
    if not text.strip():
        raise _unreadable(_NO_TEXT)
    # JSON and PDF can hold half of an emoji, which no request can carry.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _json_lines(data: Any, label: str = "") -> Iterator[str]:
    if isinstance(data, dict):
        yield from (line for key, value in data.items() for line in _json_lines(value, f"{key}: "))
        yield ""
    elif isinstance(data, list):
        yield from (line for item in data for line in _json_lines(item, label))
    elif data is not None:
        yield f"{label}{data}"


def _of_pdf(content: bytes) -> str:
    try:
        from pypdf import PdfReader
    except ImportError:
        raise UsageError("reading a PDF needs pypdf; install rasa-convsim with its [pdf] extra") from None
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    return "\n\n".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)


class _Page(HTMLParser):
    """The text that a visitor reads."""

    _HIDDEN = ("script", "style", "template", "noscript", "nav", "svg")
    _INLINE = ("a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u")

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._hidden = 0
        self.feed(markup)
        self.close()
        self.text = "".join(self._parts)

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._hidden += tag in self._HIDDEN
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(self._hidden - (tag in self._HIDDEN), 0)
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._parts.append(re.sub(r"\s+", " ", data))

    def _separate(self, tag: str) -> None:
        if tag not in self._INLINE:
            self._parts.append(" " if tag in ("td", "th") else "\n")
