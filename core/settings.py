"""Settings: YAML and overrides, checked by key against a pydantic model."""

import re
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from doublecross.core.errors import InputError, suggest

MAX_DEPTH = 8
_NOTHING = ("", "~", "null", "none")


def _whole(value: Any) -> Any:
    """Let a count be written like `2e6`."""
    if isinstance(value, str) and re.fullmatch(r"[+-]?[\d.]+[eE]\+?\d{1,2}", value.strip()):
        return float(value)
    return value


Count = Annotated[int, BeforeValidator(_whole)]


def typed(value: Any) -> Any:
    """Read text as the number, `true` or `false` that it spells, where no model says what it is."""
    if isinstance(value, list | tuple):
        return [typed(item) for item in value]
    if isinstance(value, Mapping):
        return {key: typed(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[+-]?([0-9]{1,18}|[0-9]{1,3}(_[0-9]{3}){1,5})", value):
        return int(value)
    if re.fullmatch(r"[+-]?([0-9]{1,99}+\.?[0-9]*+|\.[0-9]+)([eE][+-]?[0-9]{1,2})?", value):
        return float(value)
    return {"true": True, "false": False}.get(value.lower(), value)


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Return the head and the options of `head:key=value,key=value`."""
    match = re.fullmatch(r"(.+?):(\s*+\w++\s*+=.*)", text)
    head, listed = match.groups() if match else (text, "")
    pairs = (option.partition("=") for option in listed.split(",") if option.strip())
    return head.strip(), {key.strip(): value.strip() for key, _, value in pairs}


class Section(BaseModel):
    """A group of settings that refuses unknown keys, and cannot change.

    The docstring under a key is its entry in the manual's reference.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Model = TypeVar("Model", bound=Section)


def _plain(node: yaml.Node, source: object) -> Any:
    """Turn YAML into dicts, lists and text. The model decides what the text means, not YAML."""
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, source) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        unquoted = not node.style
        return None if unquoted and node.value.lower() in _NOTHING else node.value
    mapping = {}
    for key_node, value in node.value:
        key = plain_key(str(key_node.value))
        if key in mapping:
            line = key_node.start_mark.line + 1
            raise InputError(f"{source}, line {line}: {key} is set twice. Remove one.")
        mapping[key] = _plain(value, source)
    return mapping


def plain_key(text: str) -> str:
    """Return a key as the models spell it."""
    return text.strip().lower().replace("-", "_").replace("è", "e")


def parse_yaml(text: str, source: object) -> Any:
    """Parse YAML with no aliases, no tags and bounded nesting."""
    text = text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InputError(f"{source} is nested deeper than the limit of {MAX_DEPTH}.")
            if isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None):
                raise InputError(f"{source} uses a YAML alias or tag. Write the value out instead.")
        node = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        raise InputError(f"{where}: not valid YAML: {getattr(error, 'problem', error)}.") from None
    return _plain(node, source) if node else None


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
        *sections, key = map(plain_key, path.split("."))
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
        value = text if as_typed else parse_yaml(text, f"The override {path}")
        old = place.get(key)
        place[key] = old | value if isinstance(old, dict) and isinstance(value, dict) else value
    return result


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
