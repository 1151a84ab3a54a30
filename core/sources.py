"""Knowing again what some work was made from: its files, its players and a user's own code."""

import contextlib
import functools
import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_CLASS_NOTES = ("__module__", "__doc__", "__firstlineno__", "__annotations__", "__slotnames__")
# Lists and dicts as they were at first sight. What a program adds to one later is no edit.
_first_seen: dict[int, tuple[object, list[object]]] = {}


def changed(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Return the sources whose digests are no longer there. One that has only moved still is."""
    moved = [digest for name, digest in now.items() if name not in before]
    return [name for name, was in before.items() if was != now.get(name) and was not in moved]


def describe_code(thing: Any) -> dict[str, str]:
    """Return the `source` of a class or a function with all that it uses, and a `sha256` of it.

    The digest is of the compiled code, so comments and the rest of the file do not count.
    """
    reader = _Reader(str(getattr(thing, "__module__", "")).partition(".")[0])
    digest = hashlib.sha256(repr(list(reader.parts(thing))).encode()).hexdigest()
    return {"source": "\n".join(reader.sources), "sha256": digest}


class _Reader:
    """Follows names through a user's own modules, and stops at those of installed libraries."""

    def __init__(self, package: str) -> None:
        self.package = package
        self.seen: dict[int, object] = {}
        self.sources: list[str] = []

    def is_users(self, module: object) -> bool:
        top = str(module).partition(".")[0]
        if top in {"doublecross", "torch", *sys.stdlib_module_names} - {"__main__"}:
            return False
        file = getattr(sys.modules.get(top), "__file__", None)
        return top == self.package or "-packages" not in str(file)

    def parts(self, thing: Any) -> Iterator[object]:
        match thing:
            case None | int() | float() | str() | bytes():
                yield thing
            case tuple():
                yield [list(self.parts(each)) for each in thing]
            case set() | frozenset():
                yield sorted(repr(list(self.parts(each))) for each in thing)
            case staticmethod() | classmethod() | MethodType():
                yield from self.parts(thing.__func__)
            case property():
                yield from self.parts(thing.fget)
            case functools.partial():
                yield from self.parts((thing.func, thing.args, *thing.keywords.items()))
            case CodeType():
                yield thing.co_code, thing.co_names
                yield from self.parts(thing.co_consts)
            case _ if id(thing) not in self.seen:
                self.seen[id(thing)] = thing
                yield from self.parts(self.contents(thing))

    def contents(self, thing: Any) -> object:
        if isinstance(thing, list | dict):
            items = [*(thing.items() if isinstance(thing, dict) else thing)]
            return tuple(_first_seen.setdefault(id(thing), (thing, items))[1])
        if isinstance(thing, ModuleType):
            return thing.__name__
        if not isinstance(thing, type | FunctionType):
            # Of an object's attributes, only its constructor's arguments are sure to be settings.
            own = getattr(thing, "__dict__", {})
            names = _arguments_of(type(thing)) if self.is_users(type(thing).__module__) else ()
            return type(thing), own.get("__wrapped__"), *(own.get(name) for name in names)
        if not self.is_users(thing.__module__):
            return thing.__qualname__
        with contextlib.suppress(OSError, TypeError):  # such as one typed at the prompt
            source = inspect.getsource(thing)
            if not any(source in known for known in self.sources):
                self.sources.append(source)
        if isinstance(thing, type):
            members = (item for item in vars(thing).items() if item[0] not in _CLASS_NOTES)
            return thing.__bases__, *members
        names = tuple(sorted(_names_in(thing.__code__)))
        used = [thing.__globals__[name] for name in names if name in thing.__globals__]
        for each in used:  # this grows, since a module may lead to another
            if isinstance(each, ModuleType) and self.is_users(each.__name__):
                inner = (vars(each)[name] for name in names if name in vars(each))
                used += [x for x in inner if all(x is not known for known in used)]
        cells = inspect.getclosurevars(thing).nonlocals.values()
        keywords = (thing.__kwdefaults__ or {}).items()
        return thing.__code__, thing.__defaults__, *keywords, *cells, *used


def _arguments_of(kind: Any) -> tuple[str, ...]:
    code = getattr(kind.__init__, "__code__", None)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if code else ()


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
