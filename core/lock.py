"""Claiming a folder of results: one process at a time, and nothing overwritten."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock
import psutil

from doublecross.core.errors import InputError, argument
from doublecross.core.files import PARTIAL_SUFFIX


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder. The system releases the lock if the process is killed."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a folder with {argument('out')}.")
    folder.mkdir(parents=True, exist_ok=True)
    with _holding(folder / ".lock", folder):
        for pattern in ("", "*/"):
            for leftover in folder.glob(f"{pattern}.*.[0-9]*{PARTIAL_SUFFIX}"):
                writer = leftover.suffixes[-2].removeprefix(".")
                if writer.isdigit() and not _is_other_process(int(writer)):
                    leftover.unlink()
        yield


@contextlib.contextmanager
def claiming(paths: Iterable[Path], force: bool) -> Iterator[None]:
    """Hold some files that are yet to be written. One that exists needs `force`."""
    with contextlib.ExitStack() as stack:
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_holding(lock := path.with_name(f".{path.name}.lock"), path))
            stack.callback(_remove, lock)
            refuse_to_replace([path], force)
        yield


def _remove(lock: Path) -> None:
    with contextlib.suppress(OSError):  # Windows removes it on its release instead
        lock.unlink()


def _holding(lock: Path, held: Path) -> contextlib.AbstractContextManager[object]:
    try:
        return filelock.FileLock(lock).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(
            f"Another process is using {held}. Wait for it, or choose another place with "
            f"{argument('out')}."
        ) from None


def _is_other_process(pid: int) -> bool:
    return pid != os.getpid() and pid < 1 << 31 and psutil.pid_exists(pid)


def refuse_unless_empty(folder: Path, work: str, resume: bool) -> None:
    """Refuse to begin new `work`, such as a run, where anything but hidden files lies."""
    if any(not entry.name.startswith(".") for entry in folder.iterdir()):
        elsewhere = f"another folder with {argument('out')}"
        raise InputError(
            f"{folder} is not empty, and holds no {work} to resume. Choose {elsewhere}."
            if resume
            else f"{folder} is not empty. Continue the {work} there with "
            f"{argument('resume', True)}, or choose {elsewhere}."
        )


def refuse_to_replace(paths: Iterable[Path], force: bool) -> None:
    """The rule for each command that writes files by name: one that exists needs `force`."""
    if not force and (taken := [path for path in paths if path.exists()]):
        more = f", with {len(taken) - 1} more of the files to write" * (len(taken) > 1)
        raise InputError(
            f"{taken[0]} exists{more}. Choose another {argument('out').rstrip('=')}, or add "
            f"{argument('force', True)} to replace {'them' if more else 'it'}."
        )
