"""What was really booked. Each conversation is a customer of its own, so that none can affect another."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from . import bank

_DEBITS: dict[str, list[float]] = defaultdict(list)


def debit(customer: str, amount: float) -> None:
    _DEBITS[customer].append(amount)


def checking_balance(run: Any) -> float:
    """What the scenarios' `backend` assertions read."""
    return bank.BALANCES["checking"] - sum(_DEBITS.get(run.conversation_id, ()))
