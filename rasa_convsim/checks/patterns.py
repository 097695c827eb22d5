"""Regular expressions in scenarios."""

import re
from typing import Annotated

from pydantic import AfterValidator

from rasa_convsim.values import Text

_ATOM = r"(?:\\.|\[(?:\\.|[^\]\\])*\]|[^\\()\[|*+?{])"
# Python cannot time a search out, and a repeated group that needs nothing but a repeat is the usual way to hang it.
_EXPONENTIAL = re.compile(rf"(?<!\\)\((?:\?:)?(?:{_ATOM}[*?])*{_ATOM}[+*](?:{_ATOM}[*?])*\)[+*](?!\+)")


def _usable(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a regular expression ({error}); put a backslash before special characters") from None
    if nested := _EXPONENTIAL.search(pattern):
        raise ValueError(f'"{nested[0]}" repeats a repeat, which can take hours to fail; use one, as in "[\\w\\s]+"')
    return pattern


Pattern = Annotated[Text, AfterValidator(_usable)]
