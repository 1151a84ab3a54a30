"""One process at a time in a folder of results."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from doublecross.envs.errors import InputError
from doublecross.envs.files import PARTIAL_SUFFIX


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder. The system releases the lock if the process is killed."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a folder with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(
            f"Another process is using {folder}. Wait for it, or choose another folder with --out."
        ) from None
    try:
        for pattern in ("", "*/"):
            for leftover in folder.glob(f"{pattern}.*.[0-9]*{PARTIAL_SUFFIX}"):
                leftover.unlink()
        yield
    finally:
        lock.release()
