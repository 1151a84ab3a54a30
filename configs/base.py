"""What every config has, and where one is read from: a user's file, or a shipped name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import field_validator, model_validator

from doublecross.core.errors import InputError, one_of, suggest
from doublecross.core.files import check_version, read_text
from doublecross.core.settings import Section, check_keys, parse_yaml, plain_key
from doublecross.core.types import PathLike
from doublecross.envs.board import STARTS, Board, make_board


def spell_out(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Replace a `Board` among the fields by its name and its rules. Rules given beside it win."""
    board = fields.get("board")
    return (
        {**board.rules, **fields, "board": board.name} if isinstance(board, Board) else {**fields}
    )


class Settings(Section):
    """What every settings file has: a format version, a variant of the game and a seed."""

    version: int = 1
    """The version of the file's format."""
    board: str = "5x5"
    """The board, such as `5x5`, `tri4` or `shape-011-111`."""
    misere: bool = False
    """Whether the player with fewer boxes wins."""
    extra_turn: bool = True
    """Whether closing a box earns another move."""
    start: str = "empty"
    """The lines that are drawn before play: `empty`, `swedish` or `icelandic`."""
    seed: int = 0
    """The seed of all random choices."""

    @property
    def variant(self) -> Board:
        rules: Any = self.model_dump(include={"misere", "extra_turn", "start"})
        return make_board(self.board, **rules)

    @model_validator(mode="before")
    @classmethod
    def _any_board(cls, fields: Any) -> Any:
        return spell_out(fields) if isinstance(fields, Mapping) else fields

    @field_validator("board")
    @classmethod
    def _board(cls, name: str) -> str:
        return make_board(name).name

    @field_validator("start")
    @classmethod
    def _start(cls, start: str) -> str:
        return one_of("start", start, STARTS)

    @field_validator("seed")
    @classmethod
    def _seed(cls, seed: int) -> int:
        if not 0 <= seed < 1 << 63:
            raise InputError(f"A seed is a whole number from 0 to 2**63 - 1, not {seed}.")
        return seed

    @model_validator(mode="after")
    def _playable(self) -> Self:
        _ = self.variant
        return self


Config = TypeVar("Config", bound=Settings)


def validate(model: type[Config], fields: Mapping[str, Any], source: object) -> Config:
    """Return the config, or refuse it for its version or its keys."""
    newest = model.model_fields["version"].default
    check_version(fields.get("version", newest), newest, source)
    return check_keys(model, fields, source)


def shipped(*kinds: str) -> dict[str, Path]:
    """Return the shipped files of some kinds, `train`, `tiers` or `tournament`, by name."""
    folders = (Path(__file__).parent / kind for kind in kinds)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}


def read_settings(source: PathLike, *kinds: str) -> dict[str, Any]:
    """Read a file, or the shipped file of that name."""
    path = Path(source).expanduser()
    names = shipped(*kinds)
    if not path.is_file():
        name = plain_key(str(source)).replace("_", "-").replace("×", "x").removesuffix(".yaml")
        if name not in names:
            raise InputError(
                f"{source} is neither a file nor a shipped config. {suggest(name, names)}"
            )
        path = names[name]
    fields = parse_yaml(read_text(path), path) or {}
    if not isinstance(fields, dict):
        raise InputError(f"{path} must hold `key: value` lines.")
    return fields
