"""What all of a suite's calls share: the spending cap, limits on concurrency, and the reason to stop."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rasa_convsim.llm.capabilities import Capabilities
from rasa_convsim.llm.usage import Price


class ConcurrencyLimit:
    """A limit on calls at once, which outlives an event loop."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._loop: asyncio.AbstractEventLoop | None = None
        self._semaphore = asyncio.Semaphore(count)

    def semaphore(self) -> asyncio.Semaphore:
        """The running loop's semaphore, to be held for the length of a call."""
        if self._loop is not (loop := asyncio.get_running_loop()):
            self._loop, self._semaphore = loop, asyncio.Semaphore(self._count)
        return self._semaphore


@dataclass
class Endpoint:
    """What has been learnt of one model at one address."""

    capabilities: Capabilities = field(default_factory=Capabilities)
    busy_until: float = 0.0
    """On the monotonic clock. A `Retry-After` holds for every run, not only the one that was told."""
    waited_in_vain: bool = False
    """A rate limit outlasted a call's retries, and nothing was answered since. Later calls do not wait as long."""


@dataclass
class Account:
    """What one suite has spent, what it has learnt of each model, and why it must stop."""

    max_cost: float | None = None
    prices: Mapping[str, Price] = field(default_factory=dict)
    hidden: Callable[[str], str] = str
    """Takes the secrets out of a text."""
    spent: float = 0.0
    stop_reason: str | None = None
    endpoints: dict[tuple[str, str], Endpoint] = field(default_factory=dict)

    def stop(self, reason: str) -> None:
        """Make no further call. The first reason stands."""
        self.stop_reason = self.stop_reason or reason

    def charge(self, model: str, cost: float | None) -> None:
        """Count one call against the cap."""
        self.spent += cost or 0.0
        if self.max_cost is None:
            return
        if cost is None:
            self.stop(f"the cost of a call to {model} is unknown, so the spending cap cannot be kept")
        elif self.spent >= self.max_cost:
            self.stop(f"the spending cap of ${self.max_cost:g} was reached, with ${self.spent:.4f} spent")
