"""A user's own class, named like `module.Class`. Only an argument may ask for one, never a file."""

import contextlib
import inspect
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from doublecross.core.checks import shown
from doublecross.core.errors import InputError, argument, suggest
from doublecross.core.settings import plain_key

CLASS_NAME = r"^\w+([.:]\w+)+$"


def class_name(given: object) -> str:
    """Return `module.Class` for a class, for one of its objects, or for that name itself."""
    if isinstance(given, str):
        if not re.match(CLASS_NAME, name := given.strip()) or name.endswith(".py"):
            raise InputError(f"Name a class like module.Class, not {shown(given)}.")
        return name
    kind: Any = given if hasattr(given, "__name__") else type(given)
    return f"{kind.__module__}.{re.sub(r'[<>]', '', kind.__name__)}"


def without_module(name: str) -> str:
    return re.split("[.:]", name)[-1]


def needs_flag(what: str, source: object, name: object) -> InputError:
    """The error for a file that names a custom `network` or `algorithm`, when none was given."""
    name = name if re.match(CLASS_NAME, str(name)) else "module.Class"
    return InputError(
        f"{source} has a custom {what}, and no file is allowed to run code. If you trust that "
        f"class, add {argument(what, name)}"
    )


@contextlib.contextmanager
def blaming(what: str, *, unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Turn what a user's code raises into an error that says where it did."""
    try:
        yield
    except unless:
        raise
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
        found = pkgutil.resolve_name(_with_colon(name.strip()))
    if not callable(found):
        raise InputError(f"{name} is not a class. Write it like module.Class.")
    return found  # type: ignore[no-any-return]


def _with_colon(name: str) -> str:
    """Mark where the module ends. Without that, `resolve_name` hides why a module fails to load."""
    module, _, attribute = name.rpartition(".")
    if ":" in name or not module:
        return name
    while "." in module:  # a class may lie within another
        parent, _, last = module.rpartition(".")
        if not isinstance(getattr(pkgutil.resolve_name(parent), last, None), type):
            break
        module, attribute = parent, f"{last}.{attribute}"
    return f"{module}:{attribute}"


def construct(kind: Callable[..., Any], arguments: Mapping[str, Any], **offers: Any) -> Any:
    """Call a class with the user's `arguments`, and with those of our `offers` that it names."""
    name = getattr(kind, "__name__", "the class")
    parameters = inspect.signature(kind).parameters
    spelt = {plain_key(key): key for key in parameters}
    arguments = {
        key if key in parameters else spelt.get(plain_key(key), key): value
        for key, value in arguments.items()
    }
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in arguments.keys() - parameters.keys():
            advice = suggest(key, own) if (own := sorted(parameters.keys() - offers)) else ""
            raise InputError(f"{name} takes no argument {key!r}. {advice}".strip())
    wanted = {key: value for key, value in offers.items() if key in parameters}
    with blaming(f"Cannot make {name}"):
        return kind(**{**wanted, **arguments})
