"""Command lines, as this system's shell writes them."""

import os
import shlex
import subprocess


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
