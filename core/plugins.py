"""A user's own class, named like `module.Class`. Only an argument may ask for one, never a file."""

import contextlib
import inspect
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from doublecross.core.errors import InputError, suggest


@contextlib.contextmanager
def blaming(what: str) -> Iterator[None]:
    """Turn what a user's code raises into an error that says where it did."""
    try:
        yield
    except Exception as error:
        places = traceback.walk_tb(error.__traceback__)
        own = [
            f" ({frame.f_code.co_filename}, line {line})"
            for frame, line in places
            if not _is_ours_or_a_library(frame.f_globals.get("__name__", ""))
        ]
        cause = str(error).rstrip(".")
        raise InputError(f"{what}: {type(error).__name__}: {cause}{''.join(own[-1:])}.") from error


def _is_ours_or_a_library(module: str) -> bool:
    return module.partition(".")[0] in {"doublecross", "torch", "numpy", *sys.stdlib_module_names}


def find_class(name: str) -> Callable[..., Any]:
    """Import a class, or a function that stands for one, from the working folder or the path."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    with blaming(f"Cannot import {name}, as module.Class in the working folder or on the path"):
        found = pkgutil.resolve_name(name.strip())
    if not callable(found):
        raise InputError(f"{name} is not a class. Write it like module.Class.")
    return found  # type: ignore[no-any-return]


def construct(kind: Callable[..., Any], arguments: Mapping[str, Any], **offers: Any) -> Any:
    """Call a class with the user's `arguments`, and with those of our `offers` that it names."""
    name = getattr(kind, "__name__", "the class")
    parameters = inspect.signature(kind).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in arguments.keys() - parameters.keys():
            advice = suggest(key, own) if (own := sorted(parameters.keys() - offers)) else ""
            raise InputError(f"{name} takes no argument {key!r}. {advice}".strip())
    wanted = {key: value for key, value in offers.items() if key in parameters}
    with blaming(f"Cannot make {name}"):
        return kind(**{**wanted, **arguments})
