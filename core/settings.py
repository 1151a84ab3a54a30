"""Settings: YAML and overrides, checked by key against a pydantic model."""

import contextlib
import io
import re
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import SingleQuotedScalarString as Quoted

from doublecross.core.errors import InputError, suggest

MAX_DEPTH = 8
_GROUPED = r"[1-9][0-9]{0,2}\.[0-9]{3}"
_NOTHING = ("", "~", "null", "none")


def typed(text: str) -> Any:
    """Return the number, `true` or `false` that a text spells, or else the text."""
    with contextlib.suppress(InputError):
        if isinstance(value := parse_yaml(text, text), int | float):
            return value
    return text


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Return the head and the options of `head:key=value,key=value`."""
    match = re.fullmatch(r"(.+?):(\s*+\w++\s*+=.*)", text)
    head, listed = match.groups() if match else (text, "")
    pairs = (option.partition("=") for option in listed.split(",") if option.strip())
    return head.strip(), {key.strip(): value.strip() for key, _, value in pairs}


def refuse_if_grouped(text: str) -> None:
    """For a whole number. In much of the world, the dot in 400.000 sets off the thousands."""
    if re.fullmatch(_GROUPED, text):
        raise InputError(
            f"{text} is ambiguous. Write {text.replace('.', '')} or {float(text):.0f}."
        )


class _Decimal(float):
    """A number whose dot may have been meant to set off the thousands."""


class Section(BaseModel):
    """A group of settings that refuses unknown keys, and cannot change.

    The docstring under a key is its entry in the manual's reference.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _unambiguous(cls, value: Any, info: ValidationInfo) -> Any:
        kind = str(cls.model_fields[info.field_name or ""].annotation)
        if re.search(r"\bint\b", kind) and isinstance(value, _Decimal | str):
            refuse_if_grouped(value if isinstance(value, str) else f"{value:.3f}")
        return value


Model = TypeVar("Model", bound=Section)


def plain_key(text: str) -> str:
    """Return a key as the models spell it."""
    return text.strip().lower().replace("-", "_").replace("è", "e")


def plain_path(text: str) -> list[str]:
    """Return the parts of a dotted key. Those of a user's own arguments keep their capitals."""
    keys = [key.strip() for key in text.split(".")]
    ours = next((k for k, key in enumerate(keys, 1) if _takes_arguments(plain_key(key))), len(keys))
    return [*map(plain_key, keys[:ours]), *keys[ours:]]


def _takes_arguments(key: str) -> bool:
    return any(part.endswith("_arguments") for part in key.split("."))


class _WithoutAliases(Composer):
    """A few lines of aliases can stand for more than the memory holds."""

    def return_alias(self, _: Any) -> Any:
        raise InputError("Write the value out, in place of an alias")


class _Hexadecimal(int):
    """A number that may have been meant as a board, like 0x3."""

    text: str


class _Values(SafeConstructor):
    def flatten_mapping(self, node: Any) -> None:
        if any(key.tag.endswith(":merge") for key, _ in node.value):
            raise InputError("Write the keys out, in place of a merge with <<")
        super().flatten_mapping(node)

    def text(self, node: Any) -> str:
        return Quoted(node.value) if node.style else str(node.value)

    def whole(self, node: Any) -> int:
        if not node.value.startswith("0x"):
            return int(self.construct_yaml_int(node))
        number = _Hexadecimal(self.construct_yaml_int(node))
        number.text = node.value
        return number

    def number(self, node: Any) -> float:
        kind = _Decimal if re.fullmatch(_GROUPED, node.value) else float
        return kind(self.construct_yaml_float(node))


_Values.add_constructor("tag:yaml.org,2002:str", _Values.text)
_Values.add_constructor("tag:yaml.org,2002:int", _Values.whole)
_Values.add_constructor("tag:yaml.org,2002:float", _Values.number)
# No key takes a date, and a run's folder may be named like one.
_Values.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def parse_yaml(text: str, source: object, under: str = "") -> Any:
    """Parse YAML 1.2 of bounded nesting, and spell its keys as the models do."""
    reader = YAML(typ="safe", pure=True)
    reader.Composer, reader.Constructor = _WithoutAliases, _Values
    reader.max_depth = MAX_DEPTH + 1  # it counts the innermost value too
    try:
        return _plain(reader.load(text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)), under)
    except MaxDepthExceededError:
        raise InputError(f"{source} is nested deeper than the limit of {MAX_DEPTH}.") from None
    except (YAMLError, ValueError, TypeError, KeyError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        raise InputError(f"{where}: not valid YAML: {getattr(error, 'problem', error)}.") from None


def _plain(value: Any, under: str = "") -> Any:
    """`under` is the dotted key that holds the value."""
    own, last = _takes_arguments(under), under.rpartition(".")[2]
    if isinstance(value, list):
        return [_plain(item, under) for item in value]
    if isinstance(value, _Hexadecimal):
        return value.text if last in ("board", "boards") else int(value)
    if isinstance(value, str):
        return (
            None if value.lower() == "none" and not (own and type(value) is Quoted) else str(value)
        )
    if not isinstance(value, dict):
        return value
    mapping = {}
    for given, item in value.items():
        key = str(getattr(given, "text", given))
        # Under `players`, a key is a player's name, which may be a path.
        if (key := key if own or last == "players" else ".".join(plain_path(key))) in mapping:
            raise InputError(f"{key} is set twice")
        mapping[key] = _plain(item, f"{under}.{key}")
    return mapping


def as_yaml(fields: Mapping[str, Any]) -> str:
    """Return a text that `parse_yaml` reads back as these fields."""

    def quoted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: quoted(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(quoted, value)]
        return Quoted(value) if isinstance(value, str) and value.lower() == "none" else value

    own = {key: quoted(value) for key, value in fields.items() if _takes_arguments(key)}
    YAML().dump({**fields, **own}, text := io.StringIO())
    return text.getvalue()


def with_overrides(
    fields: Mapping[str, Any], overrides: Iterable[str], verbatim: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Apply overrides written like `ppo.clip=0.1`.

    Values are YAML, in which ` #` starts a comment and `: ` a mapping. Those of the `verbatim` keys
    are paths, so they stand as typed, unless they are in quotes or say `null`.
    """
    result = dict(fields)
    for override in [overrides] if isinstance(overrides, str) else overrides:
        path, equals, text = override.partition("=")
        *sections, key = keys = plain_path(path)
        if not (equals and key):
            raise InputError(f"Write an override as key=value, such as seed=1, not {override!r}.")
        place = result
        for section in sections:
            inner = place.get(section)
            place[section] = dict(inner) if isinstance(inner, Mapping) else {}
            place = place[section]
        text = text.strip()
        quoted = re.fullmatch(r"(['\"]).*\1", text)
        as_typed = key in verbatim and not quoted and text.lower() not in _NOTHING
        value = text if as_typed else parse_yaml(text, f"The override {path}", ".".join(keys))
        old = None if key == "players" else place.get(key)
        place[key] = old | value if isinstance(old, dict) and isinstance(value, dict) else value
    return result


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Lay each set of keys over the last, section by section."""
    fields: dict[str, Any] = {}
    for key, value in (item for layer in layers for item in layer.items()):
        old = fields.get(key)
        fields[key] = old | value if isinstance(old, dict) and isinstance(value, dict) else value
    return fields


def flattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the sections' keys in their dotted form. `boards` is one value, not a section."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        is_section = isinstance(value, Mapping) and key != "boards"
        flat |= {f"{key}.{inner}": x for inner, x in value.items()} if is_section else {key: value}
    return flat


def value_at(fields: Mapping[str, Any], key: str) -> Any:
    """Return the value of a dotted key in nested mappings, or None."""
    section, dot, rest = key.partition(".")
    value = fields.get(section)
    return (value_at(value, rest) if isinstance(value, Mapping) else None) if dot else value


def known_keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    """Return every dotted key of a model."""
    keys = []
    for name, field in model.model_fields.items():
        inner: Any = field.annotation
        nested = isinstance(inner, type) and issubclass(inner, BaseModel)
        keys += known_keys(inner, f"{prefix}{name}.") if nested else [prefix + name]
    return keys


def check_keys(model: type[Model], fields: Mapping[str, Any], source: object) -> Model:
    """Return the settings, or refuse them with a line for each key at fault."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problems = [_explain(model, problem) for problem in error.errors()]
        raise InputError("\n  ".join([f"Cannot use {source}:", *problems])) from None


def _explain(model: type[BaseModel], problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    keys = known_keys(model)
    if problem["type"] == "extra_forbidden":
        misplaced = [known for known in keys if known.endswith(f".{problem['loc'][-1]}")]
        top = key.split(".")[0]
        near = keys if "." in key else dict.fromkeys(known.split(".")[0] for known in keys)
        near = [known for known in near if known.startswith(f"{top}.")] or near
        advice = f"Did you mean {misplaced[0]!r}?" if misplaced else suggest(key, near)
        if "." in key and f"{top}_arguments" in keys:
            advice += f" Those of a class of your own go under {top}_arguments."
        return f"{key}: unknown key. {advice}"
    if problem["type"] == "missing" or problem["input"] is None:
        return f"{key}: this needs a value."
    if problem["type"] == "value_error":
        return ": ".join(filter(None, [key, str(problem["ctx"]["error"])]))
    if problem["type"] == "model_type":
        inside = ", ".join(known for known in keys if known.startswith(f"{key}."))
        return f"{key}: this is a section. Set its keys: {inside}."
    return f"{key}: {problem['msg'].lower()}, not {str(problem['input'])[:40]!r}."


def differences(old: Section, new: Section, free: tuple[str, ...] = ()) -> list[str]:
    """Describe each key that differs, other than the `free` keys and sections."""
    values = ((key, *map(attrgetter(key), (old, new))) for key in known_keys(type(old)))
    return [
        f"{key}={was}, not {now}"
        for key, was, now in values
        if was != now and key not in free and key.split(".")[0] not in free
    ]
