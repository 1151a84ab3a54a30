"""A stretch of self-play, as it was recorded."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from torch import nn

from doublecross.agents.network import Outputs, predict
from doublecross.core.errors import DivergedError, InputError
from doublecross.core.types import Array
from doublecross.envs.rules import Games, Positions
from doublecross.train.data.batch import NEXT, Batch
from doublecross.train.data.minibatch import Decisions


def estimate(network: nn.Module, positions: Positions, mask: Array) -> Outputs[Array]:
    """Return the masked logits [N, L], the values [N] and the margins to come [N], in boxes."""
    assert positions.board
    logits, values, shares = outputs = predict(network, positions.board, positions, mask).outputs
    if not all(np.isfinite(output).all() for output in outputs):
        raise DivergedError("The network's output is NaN or infinite")
    return Outputs(logits, values, shares * positions.boxes_left)


class Labels(NamedTuple):
    """What the solver has proven of some positions, for their movers."""

    solved: Array  # [...] whether it was asked
    results: Array  # [...] -1, 0 or 1
    least: Array  # [...] bounds on the margin still to be made, in boxes
    most: Array
    best: Array  # [..., L] the lines with the best margin; none where all are as good
    sound: Array  # [..., L] the lines that keep the result; none there either

    @classmethod
    def none(cls, positions: Positions) -> Self:
        left = positions.boxes_left
        no_lines = np.zeros(positions.drawn.shape, bool)
        return cls(np.zeros(len(left), bool), np.zeros_like(left), -left, left, no_lines, no_lines)

    def batch(self, positions: Positions, mask: Array) -> Batch:
        """Return N labelled positions as rows where nobody chose."""
        bounds = np.stack([self.least, self.most], 1) / positions.boxes_left[:, None]
        return Batch(
            **positions.arrays(),
            mask=mask,
            own=np.zeros(len(mask), bool),
            solved=self.solved,
            solver_results=self.results.astype(np.float32),
            solver_margins=bounds.astype(np.float32),
            best=self.best,
            sound=self.sound,
        )


@dataclass(frozen=True)
class Trajectory:
    """T decisions in each of N games. Every figure is from the view of the player who decided.

    A game that ends starts again at once, so one of the N columns may hold parts of several.
    """

    positions: Positions  # T × N of them, one decision after another
    mask: Array  # [T, N, L] the lines that were on offer
    lines: Array  # [T, N] that were drawn
    own: Array  # [T, N] whether the learner chose, and not an opponent from the pool
    rewards: Array  # [T, N] 1 where the game was then won, -1 where it was lost, and otherwise 0
    endings: Array  # [T, N] how the game then ended, as an `Ending`; 0 where it went on
    boxes: Array  # [T, N] how much the margin grew until the next decision, or the game's end
    # [T, N] what turns the next decision's value into this one's: 1 after an extra turn, -1 if the
    # turn passed, and 0 if the game ended.
    next_signs: Array
    recorded: Mapping[str, Array]  # [T, N, ...] whatever `Algorithm.act` returned beside its lines
    labels: Labels  # [T, N, ...] from the solver's supervision; nothing is solved without it
    last_positions: Positions  # the N at which the games then stood
    last_mask: Array  # [N, L]
    last_own: Array  # [N] whether the learner is to choose there
    last: Outputs[Array]  # the network's `estimate` there, which stands in for the rest of a game
    steps: int  # lines drawn, the forced ones too
    # With `whole_games`, N is 1, the games follow one another, and these two say how each came out.
    results: Array | None = None  # [T, N] 1, 0 or -1
    owners: Array | None = None  # [T, N, C] 1 for a box that the decider got, -1 for the other's

    def with_ends(self, ends: Games) -> Self:
        """Add the results and the owners, given the last position of each decision's game."""
        assert self.positions.to_play is not None
        signs, (lasts,) = 1 - 2 * self.positions.to_play, self.endings.ravel().nonzero()
        last = lasts[np.searchsorted(lasts, np.arange(len(signs)))]
        results = (self.rewards.ravel() * signs)[last] * signs
        owners = ((ends.boxes[:, 0] - ends.boxes[:, 1]) * signs[:, None]).astype(np.float32)
        return replace(self, results=self.by_decision(results), owners=self.by_decision(owners))

    @property
    def boxes_left(self) -> Array:
        """[T, N] the boxes that nobody had yet."""
        return self.by_decision(self.positions.boxes_left)

    def by_decision(self, rows: Array) -> Array:
        """Reshape [T × N, ...] to [T, N, ...]."""
        return rows.reshape(*self.lines.shape, *rows.shape[1:])

    def next_states(self) -> dict[str, Array]:
        """Each decision's following position, as the targets that `evaluate_next` needs.

        Where a game ended it is the start of a new one, so multiply its value by `next_signs`.
        """
        games = self.lines.shape[1]
        later = Positions.join([self.positions.select(slice(games, None)), self.last_positions])
        states = {NEXT + name: self.by_decision(x) for name, x in later.arrays().items()}
        return states | {f"{NEXT}mask": np.concatenate([self.mask[1:], self.last_mask[None]])}

    def batch(self, targets: Mapping[str, Any]) -> Batch:
        """Return a row for each decision, with an algorithm's targets [T, N, ...] as columns."""
        labels = Labels._make(map(as_rows, self.labels))
        columns = labels.batch(self.positions, as_rows(self.mask)).columns()
        for name, target in targets.items():
            array = np.asarray(target)
            if name in columns or name in _TAKEN:
                raise InputError(f"The target {name!r} needs another name: a batch has its own.")
            if array.shape[:2] != self.lines.shape:
                raise InputError(
                    f"The target {name!r} has shape {list(array.shape)}. It needs a row for each "
                    f"decision, like trajectory.lines: {list(self.lines.shape)}."
                )
            columns[name] = as_rows(array.astype(np.float32) if array.dtype.kind == "f" else array)
        return Batch(self.steps, int(self.own.sum()), **columns | {"own": self.own.ravel()})


_TAKEN = {*dir(Batch()), *dir(Decisions), "outputs"}


def as_rows(array: Array) -> Array:
    """Reshape [T, N, ...] to [T × N, ...]."""
    return array.reshape(-1, *array.shape[2:])
