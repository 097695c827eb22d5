"""`${NAME}` in users' files."""

import os
import re

_VARIABLE = re.compile(r"\$\{([^{}\s]+)\}")


def expand_variables(text: str) -> str:
    """Fill in variables from the environment; one that is not set is a `ValueError`."""
    for name in _VARIABLE.findall(text):
        if name not in os.environ:
            raise ValueError(f"the environment variable {name} is not set; export it or put it in .env")
    return _VARIABLE.sub(lambda match: os.environ[match[1]], text)
