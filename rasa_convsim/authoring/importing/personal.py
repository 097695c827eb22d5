"""Stand-ins for e-mail addresses, phone numbers and card numbers, of a shape that validators still accept."""

import re
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar

T = TypeVar("T")

# Scripts without spaces run their words up to an address, so only Latin, Greek and Cyrillic letters belong to one.
_LETTER = r"A-Za-z0-9\u00c0-\u052f"
_EMAIL = re.compile(
    rf"(?<![{_LETTER}_])[{_LETTER}_][{_LETTER}_.%+'-]{{0,63}}@(?:[{_LETTER}-]+\.)+[A-Za-z\u00c0-\u052f]{{2,}}"
)
_RUN = re.compile(
    r"(?<![A-Za-z\d])\+?\d+(?:(?:[ \u00a0\u202f]?[-./()\u2010-\u2013][ \u00a0\u202f]?|[ \u00a0\u202f]{1,2})\d+)*"
)
_DATE_OR_UUID = re.compile(
    r"(?<!\d)(?<!\d[-./])(?:(?:19|20)\d\d([-./])\d\d?\1\d\d?|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)?\d\d)(?![-./]?\d)"
    r"|[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
)
_EXPIRY = re.compile(r"; [01]\d/(?:20)?\d\d\b")
_NO_PHONE = re.compile(
    r"[1-9]\d*\.\d+|[1-9]\d?([. \u00a0\u202f]\d{3}){1,2}(\.\d\d)?|\d{1,3}(\.\d{1,3}){3}"  # Amounts and IP addresses
    r"|(19|20)\d\d ?[-/\u2013] ?(19|20)\d\d|[1-9]\d* [-\u2013] \d+|[1-9]\d{4}-\d{4}"  # Ranges and ZIP codes
)
_PHONE_NAME = re.compile(r"phone|mobil|msisdn|handy|fax|whatsapp|(^|[\W_])(tel|cell)($|[\W_]|ef)", re.IGNORECASE)
_LOCAL_DIGITS = 7
_FIRST_PHONE = 5550100
"""555-0100 to 555-0199 are kept for fiction in North America."""


def passes_luhn(digits: str) -> bool:
    """Whether the last digit is the right check digit for a card."""
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(each // 10 + each % 10 for each in doubled) % 10 == 0


class Pseudonymiser:
    """Gives each value the same stand-in however it is spelt. Stand-ins are counted off, so none betrays its value."""

    def __init__(self) -> None:
        self._emails: dict[str, str] = {}
        self._cards: dict[str, str] = {}
        self._phones: dict[str, str] = {}
        """By the last seven digits, which stay the same when a validator adds or drops a prefix."""

    @property
    def counts(self) -> dict[str, int]:
        """How many different values of each kind were found."""
        return {"emails": len(self._emails), "phones": len(self._phones), "cards": len(self._cards)}

    def learn(self, data: Any, key: str = "") -> None:
        """Find the personal data. Under a key that names a phone, any seven digits or more are one."""
        if isinstance(data, dict):
            for name, item in data.items():
                self.learn(str(name))
                self.learn(item, str(name))
        elif isinstance(data, list | tuple):
            for item in data:
                self.learn(item, key)
        elif isinstance(data, str):
            self._learn_text(data, bool(_PHONE_NAME.search(key)))
        elif (digits := _whole(data)) and (_PHONE_NAME.search(key) or (len(digits) > 13 and passes_luhn(digits))):
            self._learn_text(digits, True)

    def replaced(self, data: T) -> T:
        """The data with a stand-in for everything that was learnt."""
        result: Any = data
        if isinstance(data, dict):
            result = {self.replaced(key): self.replaced(item) for key, item in data.items()}
        elif isinstance(data, list | tuple):
            result = type(data)(map(self.replaced, data))
        elif isinstance(data, str):
            text = _EMAIL.sub(lambda found: self._emails.get(found[0].casefold(), found[0]), data)
            result = _RUN.sub(lambda found: self._replaced_run(found[0]), text)
        elif (digits := _whole(data)) and (new := self._replaced_run(digits)) != digits:
            result = float(new) if isinstance(data, float) else int(new)
        return result  # type: ignore[no-any-return]

    def _learn_text(self, text: str, is_phone: bool) -> None:
        for address in _EMAIL.findall(text):
            self._emails.setdefault(address.casefold(), f"user{len(self._emails) + 1}@example.com")
        text = _DATE_OR_UUID.sub(" ; ", _EMAIL.sub(" ; ", text))
        for found in _RUN.finditer(text):
            # Digits that run into letters are part of an id.
            if not re.match(r"[A-Za-z]+\d|[a-f]+\b", text[found.end() : found.end() + 40]):
                self._learn_run(found[0], is_phone)

    def _learn_run(self, run: str, is_phone: bool) -> None:
        rest = _each_span(run, lambda span: ";" if self._learn_card(span) else None)
        for part in (found[0] for found in _RUN.finditer(_EXPIRY.sub(";", rest))):
            if len(_digits(part)) > 15:
                _each_span(
                    part, lambda span: ";" if len(_digits(span)) < 12 and self._learn_phone(span, False) else None
                )
            else:
                self._learn_phone(part, is_phone)

    def _learn_card(self, span: str) -> bool:
        digits, groups = _digits(span), re.findall(r"\d+", span)
        if (
            span.startswith("+")
            or not 13 <= len(digits) <= 19
            or digits[0] == "0"
            or min(map(len, groups[:-1] or groups)) < 4
        ):
            return False
        # A mistyped card gives nearly all of the real one away, and its stand-in must be refused as it was.
        sound = passes_luhn(digits)
        if (not sound and len(digits) not in (15, 16)) or (
            len(digits) > 16 and len(groups) > 1 and passes_luhn(digits[:16])
        ):
            return False
        if digits not in self._cards:
            width = len(digits) - 6
            candidates = (f"{digits[:6]}{number:0{width}}" for number in count(10 * len(self._cards) + 7310))
            self._cards[digits] = next(each for each in candidates if passes_luhn(each) == sound and each != digits)
        return True

    def _learn_phone(self, span: str, is_phone: bool) -> bool:
        digits = _digits(span)
        if not _LOCAL_DIGITS <= len(digits) <= 15:
            return False
        bare = span.isdecimal()
        plausible = len(digits) >= (9 if digits[0] == "0" else 10) if bare else not _NO_PHONE.fullmatch(span)
        if not (is_phone or plausible):
            return False
        local = digits[-_LOCAL_DIGITS:]
        if local not in self._phones:
            taken = {local, *self._phones.values()}
            self._phones[local] = next(str(n) for n in count(_FIRST_PHONE + len(self._phones)) if str(n) not in taken)
        return True

    def _replaced_run(self, run: str) -> str:
        return _each_span(run, self._stand_in)

    def _stand_in(self, span: str) -> str | None:
        digits = _digits(span)
        new = self._cards.get(digits)
        if new is None and len(digits) <= 15 and (local := self._phones.get(digits[-_LOCAL_DIGITS:])):
            new = digits[:-_LOCAL_DIGITS] + local
        if new is None and len(span) == 4:
            # Assistants keep a card's last four digits.
            new = next((stand_in[-4:] for card, stand_in in self._cards.items() if card.endswith(span)), None)
        if new is None:
            return None
        fresh = iter(new)
        return re.sub(r"\d", lambda _: next(fresh), span)


def _each_span(run: str, change: Callable[[str], str | None]) -> str:
    """Offer each stretch of a run's groups of digits, the longest first: a card may have its expiry date after it."""
    groups = list(re.finditer(r"\+?\d+", run))
    result, done = "", 0
    for first, group in enumerate(groups):
        ends = (last.end() for last in reversed(groups[first:][:19]))
        for end in ends if group.start() >= done else ():
            if (new := change(run[group.start() : end])) is not None:
                result, done = result + run[done : group.start()] + new, end
                break
    return result + run[done:]


def _digits(text: str) -> str:
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))


def _whole(value: Any) -> str | None:
    """The digits of a whole number."""
    is_whole = type(value) is int or (isinstance(value, float) and value.is_integer())
    return str(int(value)) if is_whole and value >= 0 else None
