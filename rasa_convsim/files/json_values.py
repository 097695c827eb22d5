"""JSON as it is exported: one value, or one after another."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files.syntax import stray_character
from rasa_convsim.files.text import read_text

TOO_DEEP = "a value is nested too deeply (the limit is 100 levels); flatten it, or take it out of the file"

_CONTENT = re.compile(r"\S")


def read_json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value, with the line on which it begins."""
    text, decoder = read_text(path), json.JSONDecoder(strict=False)
    line, began, position = 1, 0, 0
    while found := _CONTENT.search(text, position):
        start = found.start()
        line, began = line + text.count("\n", began, start), start
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In a file of lines, one that is cut short is noticed only on the next.
            place = line if position and text[start:].partition("\n")[0].strip() not in "{[" else error.lineno
            fault = FileError(path, place, f"not valid JSON ({error.msg}); mend it there, or export it again")
            raise InvalidFiles([stray_character(path, text) or fault]) from None
        except RecursionError:
            raise InvalidFiles([FileError(path, line, TOO_DEEP)]) from None
        except ValueError:
            raise InvalidFiles([FileError(path, line, "a number is too long to read; put quotes around it")]) from None
        yield line, value
