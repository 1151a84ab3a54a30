"""The tournament config."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from doublecross.agents.migrations import current_names
from doublecross.agents.names import runs_code
from doublecross.configs.base import Settings, read_settings, spell_out, validate
from doublecross.core.errors import InputError
from doublecross.core.settings import with_overrides
from doublecross.core.types import PathLike

MAX_PLAYERS = 200


class TournamentConfig(Settings):
    """Who plays, and how. Each key is also an option of the command and a keyword in Python."""

    players: tuple[str, ...] = Field(max_length=MAX_PLAYERS)
    """Up to 200 players' names. Paths are relative to the working folder."""
    games: int = Field(100, ge=1, le=1_000_000)
    """The games for each pair. In a sequential test this is a cap, and 100,000 on the
    command line.
    """
    gauntlet: bool = False
    """Whether the first player meets the rest, who do not meet each other."""
    checkpoints: bool = False
    """Whether a run folder enters all its checkpoints, each as `RUN@STEPS`. A damaged one is left
    out, with a warning.
    """
    opening: Annotated[int, Field(ge=0, le=500)] | None = None
    """How many random safe lines are drawn before the players take over. The default is a tenth of
    the lines, and 0 is the empty board.
    """
    mistakes: bool = False
    """Whether to count the moves that gave up a win or a draw, among those that the solver can
    judge in 5,000 nodes.
    """
    sequential: bool = False
    """Whether to ask only if the first of two players is stronger, and stop once the games say."""
    elo: float = Field(30, ge=1, le=1000)
    """The gap in rating that the sequential test looks for."""
    error: float = Field(0.05, gt=0, lt=0.5)
    """The sequential test's error rate, each way."""
    move_seconds: float = Field(10, gt=0, le=86_400)
    """The time that your own players have for a move."""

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
    """Return a tournament's config.

    Args:
        source: A YAML file, or the name of a shipped one.
        overrides: Changes to it, like `"games=10"`.
        **fields: Keys to replace. Unlike the file, they may name your own players.

    Raises:
        InputError: A key or a value is wrong, or the file names a player that would run code.
    """
    stored = read_settings(source, "tournament")
    if players := listed_players(source):
        stored["players"] = players
    return validate(TournamentConfig, with_overrides(stored | spell_out(fields), overrides), source)


def listed_players(source: PathLike) -> list[str]:
    """Return the players that a file names. Refuse it if any would run code."""
    listed = read_settings(source, "tournament").get("players")
    names = [current_names(str(name)) for name in listed] if isinstance(listed, list) else []
    for name in filter(runs_code, names):
        raise InputError(f"{source} would run {name!r}. Name that player on the command line.")
    return names
