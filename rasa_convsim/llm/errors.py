"""What a failed call means, and how long to wait before the next."""

import math
import random
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

FIRST_PAUSE_S = 0.5
LONGEST_WAIT_S = 60.0

_DEEPEST_CAUSE = 6
_LOCKED_OUT = re.compile(r"insufficient_quota|api_key client option must be set|missing credentials", re.IGNORECASE)
_MODERATED = re.compile(r"moderat|flagged|content.?(policy|filter)", re.IGNORECASE)
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Exception|Timeout)\s*[:-]\s*)+")
_URL_SECRETS = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[^&\s'\"]+")


@dataclass(frozen=True)
class CallError:
    """A failed call."""

    kind: Literal["key", "passing", "refusal"]
    """No call will succeed; the same call may; this call never will."""
    message: str
    retry_after_s: float | None = None

    @classmethod
    def of(cls, error: Exception) -> "CallError":
        status = getattr(error, "status_code", None)
        text = _URL_SECRETS.sub("***", _LITELLM_PREFIX.sub("", str(error).strip())) or type(error).__name__
        locked_out = any(map(_LOCKED_OUT.search, _accounts(error)))
        if locked_out or status in (401, 402) or (status == 403 and not _MODERATED.search(text)):
            return cls("key", text)
        # A stall and a broken connection arrive as 408 and 500.
        if isinstance(error, TimeoutError) or status in (408, 409, 429) or (isinstance(status, int) and status >= 500):
            return cls("passing", text, _retry_after(error))
        return cls("refusal", text)


def backoff(failures: int) -> float:
    """The pause after so many failures, spread so that runs do not all come back at once."""
    return min(FIRST_PAUSE_S * 2.0 ** min(failures - 1, 10), LONGEST_WAIT_S) * random.SystemRandom().uniform(0.75, 1)


def _accounts(error: BaseException | None) -> Iterator[str]:
    """litellm keeps the provider's message, but only an error some way behind it has the provider's code."""
    for _ in range(_DEEPEST_CAUSE):
        if error is not None:
            yield f"{error} {getattr(error, 'body', '')}"
            error = error.__cause__ or error.__context__


def _retry_after(error: Exception) -> float | None:
    sources = (
        getattr(error, "litellm_response_headers", None),
        getattr(error, "headers", None),
        getattr(getattr(error, "response", None), "headers", None),
    )
    headers = {name.lower(): str(value) for source in sources if source for name, value in source.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0.0)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0.0)
    return None
