"""Ends a player's processes when its owner ends, even if the owner is killed outright.

The owner runs this file with the player's id, and never writes to its input. The system closes
that pipe when the owner ends, however it ends. It imports nothing of ours, so that it starts fast.
"""

import contextlib
import os
import signal
import sys

import psutil


def kill_family(pid: int) -> None:
    """Kill a process that leads its own session, and all that it has started."""
    family = []
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        family = [leader, *leader.children(recursive=True)]
    for member in family:
        with contextlib.suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":  # orphans are nobody's children, but stay in the group
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.read()
    kill_family(int(sys.argv[1]))
