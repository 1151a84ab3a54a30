"""What a renderer needs of a game. `Position` has it all, and can so draw itself."""

from collections.abc import Iterator
from typing import Protocol, Self

from doublecross.core.types import Array
from doublecross.envs.board import Board


class View(Protocol):
    board: Board
    moves: list[int]

    @property
    def drawn(self) -> Array: ...
    @property
    def owners(self) -> Array: ...
    @property
    def to_play(self) -> int: ...
    @property
    def score(self) -> tuple[int, int]: ...
    @property
    def over(self) -> bool: ...
    @property
    def winner(self) -> int | None: ...

    def stages(self) -> Iterator[Self]: ...
