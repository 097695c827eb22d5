"""The customer's data. It never changes, so no conversation can affect another."""

PAYEES = ("Alice", "Bob", "Carlos", "Dana", "Priya")
BALANCES = {"checking": 1840.25, "savings": 12300.00, "business": 5675.80}
CARD_DIGITS = {"debit": "4417", "credit": "9023"}
TRANSFER_LIMIT = 2000.00


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"
