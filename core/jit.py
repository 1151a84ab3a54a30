"""Numba compilation, with a disk cache that can be trusted.

Numba's own cache misses a change in a function called from another file, and fails where no
folder is writable. Ours is keyed by every source file that a kernel's module draws on.
"""

import ast
import contextlib
import functools
import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a function anew for each constant or integer width passed to it, unless it is this.
wide = cast(Callable[[Any], int], np.int64)
# An index that is this is not tested for counting from the end.
unsigned = cast(Callable[[Any], int], np.uint32)


@functools.cache
def _imports(module: str) -> set[str]:
    """The modules of its own project that a module imports as it loads."""
    named = set()
    for statement in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(statement, ast.Import):
            named |= {alias.name for alias in statement.names}
        elif isinstance(statement, ast.ImportFrom):
            # In `from a import b`, b may be a module too.
            named |= {f"{statement.module}.{alias.name}" for alias in statement.names}
            named.add(str(statement.module))
    project = module.partition(".")[0] + "."
    ours = (name for name in named if name.startswith(project))
    return {name for name in ours if getattr(sys.modules.get(name), "__file__", None)}


@functools.cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source, and of all that it imports at any remove."""
    reached = set[str]()
    waiting = {module, __name__}
    while waiting:
        reached |= waiting
        waiting = set().union(*map(_imports, waiting)) - reached
    sources = (inspect.getsource(sys.modules[name]) for name in sorted(reached))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


class _Cache(FunctionCache):
    """A cache whose troubles cost only time. A crash can leave its files empty or cut short."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)


def _compile(function: Function, **options: Any) -> Function:
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    root = users_folder or platformdirs.user_cache_dir("doublecross")
    try:
        # With no source or nowhere to write, each process compiles for itself.
        with contextlib.suppress(OSError, RuntimeError, AttributeError):
            config.CACHE_DIR = folder = os.path.join(root, _fingerprint(function.__module__)[:16])
            os.makedirs(folder, exist_ok=True)
            if os.access(folder, os.W_OK):
                compiled._cache = _Cache(function)  # as `enable_caching` does
    finally:
        config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that may create arrays."""
    return _compile(function)


def lean(function: Function) -> Function:
    """Compile a function that creates no array, and so need not count references to any."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a lean function into each of its callers."""
    return _compile(function, _nrt=False, forceinline=True)
