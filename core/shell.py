"""Command lines, terminals and child processes, as this system has them."""

import os
import re
import shlex
import subprocess
from typing import Any

# For `Popen`, so that a child does not hear a Ctrl-C that is meant for us.
AS_A_CHILD: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}
UTF_8 = {"PYTHONIOENCODING": "utf-8"}  # on Windows, a child would write in the system's code page
_CONTROLS = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]|[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return a line of text without the codes that would steer a terminal."""
    return _CONTROLS.sub("", text)


def split_command(text: str) -> list[str]:
    """Return a command's words, without their quotes."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if os.name == "nt":  # backslashes and apostrophes belong to paths there
        words.escape = ""
        words.quotes = '"'
    return list(words)


def join_command(*words: object) -> str:
    """Return a command that can be pasted."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(word) for word in words])
