"""The private folder in which warm assistants are found."""

import os
import socket
import stat
import sys
import tempfile
from pathlib import Path

from rasa_convsim.errors import UsageError

_VARIABLE = "CONVSIM_WARM_DIR"
# macOS allows a socket's path 103 bytes, and our names take up to 23.
_LONGEST = 80


class CannotKeepWarm(UsageError):
    """There is no safe place for the socket."""


def private_folder() -> Path:
    """Made if need be. Whoever can enter it can talk to the assistant, or stand in for it."""
    if sys.platform == "win32" or not hasattr(socket, "AF_UNIX"):
        raise CannotKeepWarm("Keeping an assistant warm needs Unix sockets, which this system lacks.")
    folder = Path(os.environ.get(_VARIABLE) or Path(tempfile.gettempdir(), f"rasa-convsim-{os.getuid()}")).absolute()
    if fault := _fault(folder):
        raise CannotKeepWarm(f"No assistant can be kept warm in {folder}: {fault}. Name another folder in {_VARIABLE}.")
    return folder


def _fault(folder: Path) -> str | None:
    if len(bytes(folder)) > _LONGEST:
        return "its path is too long for a socket"
    try:
        if not os.path.lexists(folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError as error:
        return f"it cannot be made ({error.strerror})"
    if not stat.S_ISDIR(status.st_mode):
        return "it is a link or a file"
    if status.st_uid != os.getuid():
        return "it belongs to another user"
    if status.st_mode & 0o077:
        return f"its mode is {stat.S_IMODE(status.st_mode):o}, not 700"
    return None
