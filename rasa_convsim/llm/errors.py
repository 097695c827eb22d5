"""What a failed call means, and how long to wait before the next."""

import math
import random
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

FIRST_PAUSE_S = 0.5
LONGEST_WAIT_S = 60.0

_DEEPEST_CAUSE = 8
_NO_KEY = "has no key that its provider accepts; check api_key and the account"
_NO_CREDIT = "has no credit or quota left; check api_key and the account"
_NO_MODEL = "is not known at its provider; check provider, model and api_base"
_FATAL_STATUSES = {401: _NO_KEY, 402: _NO_CREDIT, 403: _NO_KEY, 404: _NO_MODEL}
# These come with a status that says something else, or with none. A server may echo the prompt, so they are narrow.
_FATAL_WORDS = {
    _NO_CREDIT: (
        "insufficient_quota",  # OpenAI, 429
        "credit balance is too low to access|reached your specified (workspace )?API usage limits",  # Anthropic, 400
        r"quotaId\W+\w*PerDay|prepayment credits are depleted",  # Gemini, 429
        "too many tokens per day",  # Bedrock, 429
    ),
    _NO_KEY: (
        r"api_key client option must be set|missing (credentials|\w+ API key)",
        "API_KEY_(INVALID|EXPIRED)|API key (expired|not valid)",  # Gemini, 400
        "unable to locate credentials|default credentials were not found|unable to load vertex credentials",
        "ClientAuthenticationError|CredentialUnavailableError",  # Azure's `oauth`
    ),
    _NO_MODEL: (
        "model_not_found|LLM Provider NOT provided|invalid model name passed|is not a valid model ID",
        "provided model identifier is invalid|with on-demand throughput isn",  # Bedrock, 400
    ),
    "needs a package that is not installed": ("^(ModuleNotFound|Import)Error",),
}
_MODERATED = re.compile(r"moderat|flagged|content.?(policy|filter)", re.IGNORECASE)
# Google's RetryInfo, which is rounded down, and the same wait in its message.
_WAIT_IN_BODY = re.compile(r"(?:retryDelay\W+|retry in )(\d+(?:\.\d+)?)s\b")
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Exception|Timeout)\s*[:-]?\s+)+")
_URL_SECRETS = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[^&\s'\"]+")


class CallError(Exception):
    """A failed call, read from the provider's own answer.

    litellm picks its error by searching the text: to it, Gemini's 429 "retry in 37.440312s" is a 403.
    """

    def __init__(self, error: BaseException) -> None:
        super().__init__(_URL_SECRETS.sub("***", _LITELLM_PREFIX.sub("", str(error).strip())) or type(error).__name__)
        causes = list(_causes(error))
        said = "\n".join(f"{type(each).__name__} {each} {getattr(each, 'body', '')}" for each in causes)
        # A stall and a broken connection get litellm's 408 and 500.
        self.status = 408 if isinstance(error, TimeoutError) else _innermost_status(causes)
        self.stop_reason = _stop_reason(self.status, said)
        """Why no call to this model can succeed, if so."""
        self.may_pass = self.status in (408, 409, 429) or self.status >= 500
        """Whether the same call may succeed later."""
        self.wait_s = _wait_asked_for(causes, said) if self.may_pass else None


def backoff(failures: int) -> float:
    """The pause after so many failures, spread so that runs do not all come back at once."""
    return min(FIRST_PAUSE_S * 2.0 ** min(failures - 1, 10), LONGEST_WAIT_S) * random.SystemRandom().uniform(0.75, 1)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_DEEPEST_CAUSE):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _innermost_status(causes: Sequence[BaseException]) -> int:
    holders = [holder for error in causes for holder in (getattr(error, "response", None), error)]
    statuses = (getattr(holder, "status_code", None) for holder in reversed(holders))
    return next((status for status in statuses if isinstance(status, int)), 0)


def _stop_reason(status: int, said: str) -> str | None:
    for reason, patterns in _FATAL_WORDS.items():
        if re.search("|".join(patterns), said, re.IGNORECASE | re.MULTILINE):
            return reason
    return None if status == 403 and _MODERATED.search(said) else _FATAL_STATUSES.get(status)


def _wait_asked_for(causes: Sequence[BaseException], said: str) -> float | None:
    sources = [
        getattr(holder, "headers", None) for each in causes for holder in (each, getattr(each, "response", None))
    ]
    headers = {name.lower(): str(value) for source in sources if source for name, value in source.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0.0)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0.0)
    return max(map(float, _WAIT_IN_BODY.findall(said)), default=None)
