"""A stretch of self-play, as it was recorded."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from torch import nn

from doublecross.agents.network import Outputs
from doublecross.agents.network.inputs import inputs_for
from doublecross.agents.network.player import infer, lines_at_once, predict_all
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.features import pack
from doublecross.envs.rules import Positions
from doublecross.train.data.batch import NEXT, Batch
from doublecross.train.errors import DivergedError

Look = tuple[Positions, Array]  # N games on one board, and the lines on offer [N, L]


def estimate(network: nn.Module, looks: Sequence[Look]) -> list[Outputs[Array]]:
    """Return each look's masked logits [N, L], values [N] and margins to come [N], in boxes.

    Unless that would be too large, one pass of the network serves all the boards.
    """
    boards: list[Any] = [positions.board for positions, _ in looks]
    ends = list(itertools.accumulate(len(mask) for _, mask in looks))
    if ends[-1] * max(board.line_count for board in boards) > lines_at_once(network):
        each = [predict_all(network, b, *look) for b, look in zip(boards, looks, strict=True)]
    else:
        inputs = [inputs_for(network, b, *look) for b, look in zip(boards, looks, strict=True)]
        logits, values, margins = infer(network, pack(inputs))
        parts = zip(map(slice, [0, *ends], ends), boards, strict=True)
        each = [Outputs(logits[k, : b.line_count], values[k], margins[k]) for k, b in parts]
    DivergedError.unless_finite("The network's output", *itertools.chain(*each))
    return [
        outputs._replace(margins=outputs.margins * positions.boxes_left)
        for outputs, (positions, _) in zip(each, looks, strict=True)
    ]


class Labels(NamedTuple):
    """What the solver has proven of some positions, for their movers."""

    solved: Array  # [...] whether it was asked
    results: Array  # [...] -1, 0 or 1
    least: Array  # [...] bounds on the margin still to be made, in boxes
    most: Array
    best: Array  # [..., L] the lines with the best margin; none where all are as good
    sound: Array  # [..., L] the lines that keep the result; none there either

    @classmethod
    def unknown(cls, positions: Positions) -> Self:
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


class Step(NamedTuple):
    """One decision in each of N games."""

    positions: Positions
    columns: Mapping[str, Array]  # of a trajectory, from `mask` to `next_signs`
    recorded: Mapping[str, Array]
    drawn: int  # lines in all, the forced ones too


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
    boxes: Array  # [T, N] how much the margin grew until the next decision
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

    @classmethod
    def of(cls, steps: Sequence[Step], last: Look, own: Array, estimates: Outputs[Array]) -> Self:
        seen, columns, recorded, drawn = zip(*steps, strict=True)
        positions = Positions.join(seen)
        labels = (x.reshape(len(steps), -1, *x.shape[1:]) for x in Labels.unknown(positions))
        return cls(
            positions,
            **_stacked(columns),
            recorded=_stacked(recorded),
            labels=Labels._make(labels),
            last_positions=last[0],
            last_mask=last[1],
            last_own=own,
            last=estimates,
            steps=sum(drawn),
        )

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


_TAKEN = (
    "steps",
    "decisions",
    "columns",
    "positions",
    "select",
    "join",
    "features",
    "outputs",
    "share",
    "rows",
)


def _stacked(steps: Sequence[Mapping[str, Array]]) -> dict[str, Any]:
    return {name: np.stack([step[name] for step in steps]) for name in steps[0]}


def as_rows(array: Array) -> Array:
    """Reshape [T, N, ...] to [T × N, ...]."""
    return array.reshape(-1, *array.shape[2:])
