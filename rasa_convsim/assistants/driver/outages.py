"""Recognises and words the failures of services on which the assistant depends."""

from __future__ import annotations

import asyncio
import re
import socket

from .tracebacks import causes, one_line

_NETWORK_ERRORS = (ConnectionError, TimeoutError, asyncio.TimeoutError, socket.timeout, socket.gaierror)
_HTTP_CLIENTS = {"aiohttp", "httpx", "requests", "urllib", "urllib3"}
_URL_SECRETS = re.compile(r"(?<=://)[^/@\s]*@|\?[^\s'\"]+")


def is_network_failure(error: BaseException) -> bool:
    """Whether a connection or an HTTP request failed somewhere beneath the exception."""
    return any(
        isinstance(link, _NETWORK_ERRORS) or type(link).__module__.partition(".")[0] in _HTTP_CLIENTS
        for link in causes(error)
    )


def reason(error: BaseException) -> str:
    """The failure at the bottom of it all, such as a refused connection."""
    return address(one_line(causes(error)[-1]))


def address(text: str | None) -> str:
    """The text without the passwords and tokens that URLs in it may carry."""
    return _URL_SECRETS.sub("", text or "")
