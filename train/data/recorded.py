"""What imitation learns from: the moves of recorded games, and datasets."""

import array
import sys
from pathlib import Path

import numpy as np
from scipy.special import log_softmax
from torch import nn

from doublecross.agents.network import predict
from doublecross.arena.migrations import stored_opening
from doublecross.core.errors import InputError, suggest
from doublecross.core.progress import throttled
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.records import Record
from doublecross.envs.rules import WAIT, Games
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.solved import read_dataset

_PROGRESS_SECONDS = 10
_VALIDATED = 512  # rows of each file, at most


def _check_board(found: Board, wanted: Board, what: str) -> None:
    if found is not wanted:
        raise InputError(f"data: {what} is on {found}, and the run on {wanted}. They must agree.")


def _rows(games: Games, policy: Array, margins: Array, results: Array, finished: Array) -> Batch:
    """`margins` and `results` [N] are the movers'. A forfeited game has only a result."""
    positions = games.positions()
    to_come = (margins - games.board.sign * positions.lead) / positions.boxes_left
    return Batch(
        **positions.arrays(),
        mask=games.drawn == 0,
        own=np.ones(len(games), bool),
        solved=np.zeros(len(games), bool),
        policy=policy.astype(np.float32),
        returns=results.astype(np.float32),
        margin_returns=to_come.astype(np.float32),
        finished=finished,
        decided=finished | (results != 0),
    )


class _Moves:
    """The moves to copy from one file. Only the games' lines are kept, and a row is replayed."""

    def __init__(self, path: Path, config: TrainConfig) -> None:
        board = self.board = config.variant
        wanted = {name.casefold() for name in config.imitation.players}
        show = throttled(lambda text: print(text, file=sys.stderr), _PROGRESS_SECONDS)
        lines, openings, seats, forfeits = array.array("h"), [], [], []
        self.names: set[str] = set()
        for number, record in enumerate(Record.load_all(path, board.name), 1):
            _check_board(record.board, board, f"game {number} of {path}")
            lines.extend([*record.moves, *[WAIT] * (board.line_count - len(record.moves))])
            openings.append(record.opening)
            forfeits.append(1 - 2 * (record.winner or 0) if record.forfeit else 0)
            seats.append([not wanted or name.casefold() in wanted for name in record.players])
            self.names.update(record.players)
            if number % 1000 == 0:
                show(f"Read {number:,} games of {path}")
        self.moves = np.array(lines).reshape(-1, board.line_count)
        games, movers = Games.new(board, len(self.moves)), np.zeros(self.moves.shape, np.int8)
        for move, column in enumerate(self.moves.T):
            movers[:, move] = games.to_play
            games.draw(column.astype(np.int64), may_wait=True)
        self.margins, self.finished = games.margin, games.over
        self.results = np.where(games.over, np.sign(games.margin), forfeits)
        copied = np.array(seats)
        if config.imitation.winners_only:
            copied &= self.results[:, None] * [1, -1] > 0
        chosen = np.arange(board.line_count) >= np.maximum(openings, stored_opening(path))[:, None]
        chosen &= np.where(movers, copied[:, 1:], copied[:, :1]) & (self.moves != WAIT)
        self.places = np.flatnonzero(chosen)
        self.games = self.places // board.line_count

    def __len__(self) -> int:
        return len(self.places)

    def rows(self, which: Array) -> Batch:
        game, move = np.divmod(self.places[which], self.board.line_count)
        numbers = np.arange(self.board.line_count)
        games = Games.after(self.board, np.where(numbers < move[:, None], self.moves[game], WAIT))
        policy = self.moves[game, move, None] == numbers
        margins, results = (x[game] * (1 - 2 * games.to_play) for x in (self.margins, self.results))
        return _rows(games, policy, margins, results, self.finished[game])


class _Solved:
    """A dataset's positions, whose best lines are the ones to copy."""

    names: frozenset[str] = frozenset()

    def __init__(self, path: Path, config: TrainConfig) -> None:
        self.board, self.positions, self.margins = read_dataset(path)
        _check_board(self.board, config.variant, str(path))
        self.games = np.arange(len(self.margins))

    def __len__(self) -> int:
        return len(self.margins)

    def rows(self, which: Array) -> Batch:
        (drawn, lead), margins = self.positions.select(which), self.margins[which]
        # A dataset has only the lead, so the mover takes the first of the closed boxes.
        closed = drawn[:, self.board.cell_lines].all(2)
        movers = closed & (2 * closed.cumsum(1) <= (closed.sum(1) + lead)[:, None])
        boxes = np.stack([movers, closed & ~movers], 1)
        games = Games(self.board, drawn, boxes, boxes.sum(2), np.zeros(len(which), np.int8))
        best = margins == margins.max(1, keepdims=True)
        policy = best / best.sum(1, keepdims=True)
        return _rows(
            games, policy, margins.max(1), np.sign(margins.max(1)), np.ones(len(which), bool)
        )


def read_data(config: TrainConfig) -> list[_Moves | _Solved]:
    """Read and check all the files of `data`."""
    paths = (Path(name).expanduser() for name in config.data)
    files = [(_Solved if x.suffix.lower() == ".npz" else _Moves)(x, config) for x in paths]
    names = sorted({name for file in files for name in file.names})
    for name in config.imitation.players:
        if name.casefold() not in map(str.casefold, names):
            raise InputError(
                f"imitation.players: no game has {name!r}. {suggest(name, names[:50])}"
            )
    if not any(map(len, files)):
        raise InputError("data: these files have no move to copy.")
    return files


class Recorded:
    """For each update, it draws some rows evenly from all the files, less the games held out."""

    def __init__(self, config: TrainConfig, rng: np.random.Generator) -> None:
        self.config = config
        self.rng = rng
        self.files = read_data(config)
        self.training, held_out = [], []
        splitter = np.random.default_rng(0)  # so that all seeds and ranks hold out the same games
        for file in self.files:
            games = splitter.permutation(np.unique(file.games))
            held = np.isin(file.games, games[: int(config.imitation.validation * len(games))])
            self.training.append(np.flatnonzero(~held))
            if held.any():
                some = splitter.permutation(np.flatnonzero(held))[:_VALIDATED]
                held_out.append(file.rows(some))
        self.validation = Batch.join(held_out) if held_out else None

    def batch(self) -> Batch:
        count, sizes = self.config.imitation.rows, np.array([*map(len, self.training)])
        shares = self.rng.multinomial(count, sizes / sizes.sum())
        parts = [
            file.rows(rows[self.rng.integers(len(rows), size=share)])
            for file, rows, share in zip(self.files, self.training, shares, strict=True)
            if share
        ]
        return Batch(count, count, **Batch.join(parts).columns())

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Return the losses on the games that are held out, if there are any."""
        rows, board = self.validation, self.config.variant
        if rows is None:
            return {}
        logits, values = predict(network, board, rows.positions(board), rows.mask)
        losses = {
            "policy_loss": -(rows.policy * log_softmax(logits, 1)).sum(1),
            "value_loss": rows.decided * (values - rows.returns) ** 2,
            "accuracy": rows.policy[np.arange(len(rows)), logits.argmax(1)] > 0,
        }
        return {f"validation/{name}": float(x.mean()) for name, x in losses.items()}
