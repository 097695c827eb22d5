"""Where in the project's code an action crashed."""

import re

from rasa_convsim.conversation import Crash

_FRAME = re.compile(r'^  File "(.+)", line (\d+), in ', re.MULTILINE)


def crash_place(crash: Crash) -> str | None:
    """`file:line` of the innermost frame. A traceback holds only the project's own frames, and may hold none."""
    frames = _FRAME.findall(crash.traceback)
    return ":".join(frames[-1]) if frames else None
