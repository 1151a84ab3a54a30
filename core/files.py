"""Reading users' files within limits, and writing ours so that a crash leaves no half of one."""

import contextlib
import hashlib
import io
import json
import logging
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from doublecross.core.errors import InputError
from doublecross.core.interrupts import held_back
from doublecross.core.types import PathLike

MAX_TEXT_BYTES = 1 << 20
PARTIAL_SUFFIX = ".partial"
_PATIENCE = 50  # hundredths of a second
Content = bytes | str | Iterable[str]

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of an empty file


class NewerFormatError(InputError):
    """A file is whole, but comes from a later release."""


def read_text(path: PathLike) -> str:
    """Read a small file, as it was saved."""
    return decode(read_bytes(path, MAX_TEXT_BYTES), path)


def read_bytes(path: PathLike, limit: int) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise _cannot_read(path, error) from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MiB.")
    return data


def digest(path: PathLike) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _cannot_read(path, error) from error


def decode(data: bytes, path: PathLike, legacy: str = "cp1252") -> str:
    """Return text that has a byte order mark, or is in UTF-8 or else in the `legacy` encoding."""
    read = UnicodeDammit(data, user_encodings=["utf-8", legacy])
    if not (read.original_encoding or "utf").startswith(("utf", legacy)) or (
        read.unicode_markup and read.contains_replacement_characters
    ):  # the library has had to guess
        raise _not_unicode(path)
    return read.unicode_markup or ""


def json_lines(path: PathLike, limit: int) -> Iterator[str]:
    """Yield the lines that are not blank, from a file of any size. `limit` bounds each line."""
    try:
        with open(path, "rb") as file:
            text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), newline="\n")
            while line := text.readline(limit + 1):
                if len(line) > limit:
                    raise InputError(f"{path} has a line over the limit of {limit >> 20} MiB.")
                if line.strip():
                    yield line
    except OSError as error:
        raise _cannot_read(path, error) from error
    except UnicodeError as error:
        raise _not_unicode(path) from error


def _cannot_read(path: PathLike, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")


def _not_unicode(path: PathLike) -> InputError:
    return InputError(f"{path} is not text in UTF-8 or UTF-16. Save it as UTF-8.")


def parse_json(text: str | bytes, source: object) -> Any:
    """Parse JSON, naming `source` if it is not JSON."""
    try:
        return json.loads(text)
    except RecursionError as error:
        raise InputError(f"{source} is nested too deeply to be one of our files.") from error
    except ValueError as error:
        raise InputError(f"{source} is not valid JSON: {error}.") from error


def check_version(version: object, newest: int, source: object) -> None:
    """Refuse a file whose format this release does not know."""
    number = re.fullmatch(r"([1-9][0-9]{0,8})(\.0)?", str(version))
    if not number:
        raise InputError(f"{source} has no valid format version (found {version!r}).")
    if int(number[1]) > newest:
        raise NewerFormatError(
            f"{source} has format version {version}, and this release reads up to {newest}. "
            "Upgrade doublecross."
        )


def parse_stored(text: str | bytes, newest: int, source: object) -> Any:
    """Parse a JSON object whose `version` this release knows."""
    fields = parse_json(text, source)
    check_version(fields.get("version") if isinstance(fields, dict) else None, newest, source)
    return fields


def write_atomically(path: PathLike, content: bytes | str) -> None:
    """Write a file so that readers find either the old content or all of the new."""
    with _staged(Path(path), content) as partial:
        _replace(partial, path)


def write_together(contents: Mapping[Path, Content | None]) -> None:
    """Replace files that belong together, or none of them. A content of None removes its file."""
    with contextlib.ExitStack() as stack:
        partials = {
            path: stack.enter_context(_staged(path, content))
            for path, content in contents.items()
            if content is not None
        }
        with held_back():
            for path in contents:
                if path in partials:
                    _replace(partials[path], path)
                else:
                    path.unlink(missing_ok=True)


def _replace(partial: Path, path: PathLike) -> None:
    """Windows refuses this while anything reads the file, as a sweep does its runs' checkpoints."""
    for _ in range(_PATIENCE):
        with contextlib.suppress(PermissionError):
            return os.replace(partial, path)
        time.sleep(0.01)
    return os.replace(partial, path)


@contextlib.contextmanager
def _staged(path: Path, content: Content) -> Iterator[Path]:
    """Write a hidden file beside `path`. It is removed afterwards, unless it has been moved."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        with open(partial, "wb") as file:
            for piece in [content] if isinstance(content, bytes | str) else content:
                file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
            file.flush()
            os.fsync(file.fileno())
        yield partial
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
