"""`VectorEnv` on torch tensors, for a trainer that stays on its device. Importing this loads torch.

No step reads a number back or branches on one, so `torch.compile` takes it as a single graph.
"""

from typing import Any, NamedTuple, Unpack

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from doublecross.core.checks import as_whole, shown
from doublecross.core.errors import IllegalLineError, InputError, one_of
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.observations import Observer, plane_sources
from doublecross.envs.referee import PATIENCE, Referee, opening
from doublecross.envs.rules import Games

Tensors = dict[str, Tensor]


class _State(NamedTuple):
    """N games, as `Games` and a referee's ledger hold them."""

    drawn: Tensor  # [N, L] int8
    boxes: Tensor  # [N, 2, C] int8
    score: Tensor  # [N, 2] int32
    to_play: Tensor  # [N] int8
    paid: Tensor  # [N] int32
    strikes: Tensor  # [N] int32


class TensorEnv:
    """`VectorEnv` on tensors. A game that ends starts again within the same step.

    Args:
        num_envs: How many games there are.
        board: The board, or its name.
        device: Where the games are kept and stepped.
        reward: `win` pays 1, 0 or -1 at the end, and `margin` pays each box as it is closed.
        observation: The layout: `flat` or `planes`.
        illegal: What an illegal line does. The default is `retry`, since `raise` has to wait for
            the device on every step.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
    """

    def __init__(
        self,
        num_envs: int,
        board: str | Board = "5x5",
        *,
        device: torch.device | str = "cpu",
        reward: str = "win",
        observation: str = "flat",
        illegal: str = "retry",
        **rules: Unpack[Rules],
    ) -> None:
        self.board = board = make_board(board, **rules)
        self.num_envs = as_whole("The number of games", num_envs, 1)
        self.device = _usable(device)
        self._one = Referee(board, 1, reward, illegal)  # of the game that each begins as
        self._by_margin = self._one.ledger.by_margin
        self._illegal = self._one.illegal
        observer = Observer(board, one_of("observation", observation, ("flat", "planes")))
        self.single_observation_space = observer.space()
        self.single_action_space = spaces.Discrete(board.line_count)

        self._planes = self._tensor(plane_sources(board)) if observer.layout == "planes" else None
        self._lines = self._tensor(np.arange(board.line_count))
        self._cells = self._tensor(np.arange(board.cell_count))
        self._seats = self._tensor(np.arange(2))
        surroundings = self._tensor(board.surroundings.astype(np.int64))
        self._line_cells = surroundings[..., 0]  # [L, 2]
        self._around = surroundings[..., 1:].flatten(1)  # [L, 6] those cells' other sides
        self._start = self._begun()
        try:
            self._state = _State(*(x.repeat_interleave(self.num_envs, 0) for x in self._start))
        except RuntimeError as error:  # all that torch's allocators raise
            raise InputError(
                f"{self.num_envs:,} games of {board.name} do not fit on {self.device}. Use fewer."
            ) from error
        if self.device.type == "cuda":  # or no CUDA graph is made of a step that changes them
            for tensor in (*self._state, *self._start):
                torch._dynamo.mark_static_address(tensor)

    def _tensor(self, array: Any) -> Tensor:
        return torch.tensor(array, device=self.device)

    def _begun(self) -> _State:
        ledger = self._one.ledger
        arrays = *self._one.games.arrays().values(), ledger.paid, ledger.strikes
        return _State(*map(self._tensor, arrays))

    @property
    def games(self) -> Games:
        """A copy of the games on the CPU, such as a player takes."""
        s = self._state
        arrays = (np.array(x.cpu().numpy()) for x in (s.drawn, s.boxes, s.score, s.to_play))
        return Games(self.board, *arrays)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Tensors, Tensors]:
        """Start every game, after `options["moves"]` if given. Restarts begin there too."""
        self._one.restart(slice(None), opening(self.board, options).games)
        # In place, here and in `step`: a captured CUDA graph holds on to these tensors.
        for start, games, begun in zip(self._start, self._state, self._begun(), strict=True):
            games.copy_(start.copy_(begun))
        s = self._state
        info = {"to_play": s.to_play.clone(), "score": s.score.clone()}
        return self._observe(s), info | {"illegal": torch.zeros_like(s.to_play, dtype=torch.bool)}

    def step(self, actions: Any) -> tuple[Tensors, Tensor, Tensor, Tensor, Tensors]:
        """Draw one line in each game. Rewards are [N, 2], by seat."""
        lines = self._as_lines(actions)
        if self._illegal == "raise":
            self.games.legal_lines(lines.cpu().numpy())
        played, illegal = self._draw(self._state, lines)
        paid, terminated, truncated = self._settle(played)
        rewards = torch.stack([paid - played.paid, played.paid - paid], 1).float()

        ended = terminated | truncated
        after = _State(
            *(
                torch.where(ended.view(-1, *[1] * (now.ndim - 1)), start, now)
                for start, now in zip(self._start, played._replace(paid=paid), strict=True)
            )
        )
        for kept, new in zip(self._state, after, strict=True):
            kept.copy_(new)
        info = {"to_play": after.to_play, "score": played.score, "illegal": illegal}
        return self._observe(after), rewards, terminated, truncated, info

    def _as_lines(self, actions: Any) -> Tensor:
        try:
            lines = torch.as_tensor(actions, device=self.device)
        except (ValueError, TypeError, RuntimeError):
            raise IllegalLineError(f"Expected a tensor of lines, not {shown(actions)}.") from None
        if lines.shape not in ((self.num_envs,), (self.num_envs, 1)):
            raise IllegalLineError(
                f"Expected one line for each of {self.num_envs} games, not {list(lines.shape)}."
            )
        if lines.is_floating_point() or lines.dtype == torch.bool:
            raise IllegalLineError(f"Lines are integers, not {lines.dtype}. Use actions.long().")
        return lines.long().flatten()

    def _draw(self, s: _State, lines: Tensor) -> tuple[_State, Tensor]:
        """Return the games after each line that is open, and which lines are not."""
        within = lines.clamp(0, self.board.line_count - 1)
        legal = (within == lines) & (s.drawn.gather(1, within[:, None])[:, 0] == 0)
        drawn = s.drawn | (self._lines == lines[:, None])
        whole = drawn.gather(1, self._around[within]).unflatten(1, (2, -1)).amin(2) == 1
        cells = torch.where(whole & legal[:, None], self._line_cells[within], -1)
        closed = (self._cells == cells[:, :1]) | (self._cells == cells[:, 1:])  # [N, C]
        count = closed.sum(1, dtype=torch.int32)
        mover = self._seats == s.to_play[:, None]  # [N, 2]
        passes = legal & (count == 0) if self.board.extra_turn else legal
        return s._replace(
            drawn=drawn,
            boxes=s.boxes | (mover[:, :, None] & closed[:, None]),
            score=s.score + mover * count[:, None],
            to_play=s.to_play ^ passes,
            strikes=(s.strikes + 1) * ~legal,
        ), ~legal

    def _settle(self, s: _State) -> tuple[Tensor, Tensor, Tensor]:
        """Return what seat 0 has earned so far, and which games terminate or are truncated."""
        cell_count = self.board.cell_count
        first, second = s.score.unbind(1)
        over = first + second == cell_count
        margin = self.board.sign * (first - second)
        earned = margin if self._by_margin else margin.sign() * over
        retry = self._illegal == "retry"
        lost = s.strikes >= (PATIENCE if retry else 1)
        forfeit = (cell_count if self._by_margin else 1) * (2 * s.to_play.int() - 1)
        return torch.where(lost, forfeit, earned), over | (lost & (not retry)), lost & retry

    def _observe(self, s: _State) -> Tensors:
        seat = s.to_play[:, None]
        first, second = s.boxes.unbind(1)
        mine, theirs = torch.where(seat == 0, first, second), torch.where(seat == 0, second, first)
        view = torch.cat([s.drawn, mine, theirs, 1 - seat, seat], 1)
        if self._planes is not None:
            view = torch.cat([view, 0 * seat, 0 * seat + 1], 1)[:, self._planes]
        return {"observation": view, "action_mask": s.drawn ^ 1}

    def close(self) -> None:
        """There is nothing to release; this is here for code that closes every environment."""


def _usable(device: torch.device | str) -> torch.device:
    try:
        return torch.zeros(1, device=device).device
    except (RuntimeError, AssertionError, TypeError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(f"torch cannot use the device {device!r}: {cause}. Try 'cpu'.") from None
