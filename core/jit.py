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
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

# A whole number as int64. A recursive call must be given exactly the types that its caller was.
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


@functools.cache
def _announce() -> None:
    """Say, once, why nothing seems to happen."""
    if sys.stderr:
        print(
            "doublecross is compiling. This happens once for each part that you use.",
            file=sys.stderr,
        )


class _Cache(FunctionCache):
    """A cache whose troubles cost only time. A crash can leave its files empty or cut short."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = None
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # unpickling can raise anything
            with contextlib.suppress(OSError):
                self.flush()
        if found is None:
            _announce()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)


class _Compiled(CPUDispatcher):
    """It stays compiled under NUMBA_DISABLE_JIT, which is left to apply to the user's own code.

    Some of our kernels are written in LLVM's terms, and others would overflow in NumPy's integers.
    """

    def compile(self, sig: Any) -> Any:
        config: Any = numba.config
        with global_compiler_lock:
            disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
            try:
                return super().compile(sig)
            finally:
                config.DISABLE_JIT = disabled


class _Callee(_Compiled):
    """A function as other compiled functions call it.

    It has no wrapper for Python, which would take longer to compile than the function itself. Nor
    is it compiled again for each constant, or each width of signed integer, that it is passed.
    """

    def get_call_template(self, args: Any, kws: Any) -> Any:
        kws = {name: _widened(kind) for name, kind in dict(kws).items()}
        return super().get_call_template(list(map(_widened, args)), kws)


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if kind in numba.types.signed_domain else kind


class _Kernel(_Compiled):
    """A function as Python calls it."""

    callee: _Callee

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self.callee)


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = _Kernel(function, targetoptions=options)
    compiled.callee = _Callee(function, targetoptions=options | {"no_cpython_wrapper": True})
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    root = users_folder or platformdirs.user_cache_dir("doublecross")
    try:
        # With no source or nowhere to write, each process compiles for itself.
        with contextlib.suppress(OSError, RuntimeError, AttributeError):
            folder = os.path.join(root, _fingerprint(function.__module__)[:16])
            os.makedirs(folder, exist_ok=True)
            if os.access(folder, os.W_OK):
                for dispatcher, kind in ((compiled, "kernels"), (compiled.callee, "callees")):
                    config.CACHE_DIR = os.path.join(folder, kind)
                    dispatcher._cache = _Cache(function)  # as `enable_caching` does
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


def part(function: Function) -> Function:
    """Compile a function as a part of its caller's source, and never on its own.

    Every function that is compiled on its own optimises again all that it calls. So this suits a
    thin one that calls much.
    """
    return _compile(function, _nrt=False, inline="always")
