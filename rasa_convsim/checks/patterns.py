"""Texts and regular expressions that a scenario searches for."""

import re
from typing import Annotated

from pydantic import AfterValidator

from rasa_convsim.files.patterns import usable
from rasa_convsim.values import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_ESCAPES = {"\0": "0", "\a": "a", "\b": "b", "\v": "v", "\f": "f", "\x1b": "e", "\x85": "N"}


def _printable(text: str) -> str:
    # No message holds such a character, so a prohibition would pass for ever.
    if found := _CONTROL.search(text):
        escape = _ESCAPES.get(found[0], f"x{ord(found[0]):02x}")
        raise ValueError(f'between double quotes, "\\{escape}" is a control character; use single quotes')
    return text


SearchText = Annotated[Text, AfterValidator(_printable)]
Pattern = Annotated[SearchText, AfterValidator(usable)]
