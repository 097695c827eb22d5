"""`chat`'s keyboard, in a real terminal."""

import os
import pty
import subprocess
import sys

PROGRAM = """
from rasa_convsim.cli.keyboard import Keyboard
from rasa_convsim.cli.output import command_output
with command_output(as_json=False) as output:
    print(list(iter(Keyboard(output.results, output.messages).ask, "")), file=__import__("sys").stderr)
"""
LEFT, UP, CTRL_D = b"\x1b[D", b"\x1b[A", b"\x04"


def test_arrow_keys_edit_the_line_and_bring_back_an_earlier_one():
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env={**os.environ, "TERM": "xterm"}, **streams) as process:
        os.close(theirs)
        for keys in (b"helo" + LEFT + b"l\r", UP + b" again\r", CTRL_D):
            shown = b""
            while b"you: " not in shown:
                shown += os.read(ours, 1024)
            os.write(ours, keys)

        assert process.communicate(timeout=60)[1] == b"['hello', 'hello again']\n"
    os.close(ours)
