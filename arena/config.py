"""The tournament config. `docs/tournaments.md` explains each key."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from doublecross.agents.names import runs_code
from doublecross.configs.base import Settings, read_settings, spell_out, validate
from doublecross.core.errors import InputError
from doublecross.core.settings import Count, with_overrides
from doublecross.core.types import PathLike

MAX_PLAYERS = 200


class TournamentConfig(Settings):
    players: tuple[str, ...] = Field(max_length=MAX_PLAYERS)
    games: Count = Field(100, ge=1, le=1_000_000)
    gauntlet: bool = False
    checkpoints: bool = False
    opening: Annotated[int, Field(ge=0, le=500)] | None = None
    mistakes: bool = False
    sequential: bool = False
    elo: float = Field(30, ge=1, le=1000)
    error: float = Field(0.05, gt=0, lt=0.5)
    move_seconds: float = Field(10, gt=0, le=86_400)

    @field_validator("players", mode="before")
    @classmethod
    def _listed(cls, players: Any) -> Any:
        if isinstance(players, str):
            raise InputError("Write a list, such as [greedy, doublecross].")
        return players

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if len(self.players) < (1 if self.checkpoints else 2):
            raise InputError("A tournament needs two players or more, such as: greedy doublecross")
        if self.sequential and (len(self.players) != 2 or self.checkpoints):
            raise InputError("A sequential test is between exactly two players.")
        return self


def load_tournament(
    source: PathLike, overrides: Iterable[str] = (), **fields: Any
) -> TournamentConfig:
    """Read a file or a shipped name. `fields` replace its keys, and may name users' own players."""
    listed_players(source)
    stored = read_settings(source, "tournament")
    return validate(TournamentConfig, with_overrides(stored | spell_out(fields), overrides), source)


def listed_players(source: PathLike) -> list[str]:
    """Return the players that a file names. Refuse it if any would run code."""
    listed = read_settings(source, "tournament").get("players")
    names = [str(name) for name in listed] if isinstance(listed, list) else []
    for name in filter(runs_code, names):
        raise InputError(f"{source} would run {name!r}. Name that player on the command line.")
    return names
