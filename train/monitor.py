"""The curves: training diagnostics, and regular exams that leave the training itself untouched."""

import contextlib
import copy
import math
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from doublecross.agents.names import load
from doublecross.agents.network import NetworkPlayer, Sampling
from doublecross.agents.solver import Solver
from doublecross.arena.habits import PHASE_LINES, habits, mistakes
from doublecross.arena.match import Match, default_opening, make_openings, play_match
from doublecross.arena.ratings import elo_gap
from doublecross.envs.board import Board, make_board
from doublecross.envs.position import Position
from doublecross.envs.render import picture
from doublecross.envs.rules import WAIT
from doublecross.train.config import TrainConfig

BOTS = ("random", "greedy", "doublecross", "chainrule")
_SOLVER_GAMES = 0.2  # of the usual number, since it thinks
_JUDGING_NODES = 1000


class Monitor:
    """Writes a run's TensorBoard events."""

    def __init__(self, folder: Path, config: TrainConfig, network: nn.Module, steps: int) -> None:
        self.config = config
        self.board = config.variant
        # Where chains do not count, `doublecross` and `chainrule` are just `greedy`.
        self.examiner = "doublecross" if self.board.classic else "solver"
        self.network = network
        self.sampling = Sampling(narrow=config.rollout.narrow)
        self.solver = Solver(self.board, megabytes=16)
        self.past = copy.deepcopy(network)
        self.rating = 0.0
        # Event files are read in order of name, which starts with the second of their making.
        while any(folder.glob(f"events.out.tfevents.{int(time.time())}.*")):
            time.sleep(0.1)
        # Purging drops what a killed run logged after the checkpoint that it resumes from.
        self.writer = SummaryWriter(str(folder), purge_step=steps + 1 if steps else 0)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Close the event file afterwards, and let a failure to write it be reported only once.

        TensorBoard writes in a thread. That prints a traceback if the disk fills, though the next
        call to the writer raises the same error.
        """
        report = threading.excepthook

        def report_others(failure: threading.ExceptHookArgs) -> None:
            theirs = type(failure.thread).__module__.startswith("tensorboard.")
            if not (theirs and isinstance(failure.exc_value, OSError)):
                report(failure)

        threading.excepthook = report_others
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                self.writer.close()
            threading.excepthook = report

    def log(self, figures: dict[str, float], steps: int) -> None:
        for tag, value in figures.items():
            self.writer.add_scalar(tag, value, steps)

    def rehearse(self) -> None:
        """Compile what the exams need, and log nothing."""
        match = play_match(load("greedy", self.board, 0), load("doublecross", self.board, 0), 2)
        habits(match, 0, Solver(self.board, megabytes=1))

    def examine(self, steps: int) -> float:
        """Log how the network plays now, and return its headline score."""
        board = self.board
        games = max(2, self.config.report.games)
        rng = np.random.default_rng([self.config.seed, steps, 1])

        figures = {}
        matches = {}
        for name in dict.fromkeys([*BOTS, self.examiner]):
            match = matches[name] = self._against(name, board, games, rng)
            figures[f"score/{name}"] = match.points.mean()
            for seat, word in enumerate(("first", "second")):
                figures[f"score_by_seat/{name}_{word}"] = match.points[seat::2].mean()
        for name in self.config.boards:
            other = make_board(name, **board.rules)
            fewer = games * min(1, board.line_count / other.line_count)
            points = self._against(self.examiner, other, fewer, rng).points
            figures[f"score_by_board/{name}"] = points.mean()

        exam = matches[self.examiner]
        thrown, chances = mistakes(exam, 0, self.solver, _JUDGING_NODES)
        for phase, count in chances.items():
            figures[f"mistakes/{phase:03}-{phase + PHASE_LINES - 1:03}_open"] = (
                thrown[phase] / count
            )
        rates = habits(exam, 0, self.solver)
        figures |= {f"habits/{name}": rate for name, rate in rates.items() if rate is not None}

        player, past = (
            NetworkPlayer(board, network, self.sampling, rng.integers(1 << 63).item())
            for network in (self.network, self.past)
        )
        openings = make_openings(board, (games + 1) // 2, default_opening(board), rng)
        self.rating += elo_gap(play_match(player, past, games, openings).points.sum(), games)
        self.past = copy.deepcopy(self.network)

        self.log(figures | {"rating/against_past_selves": self.rating}, steps)
        self.writer.add_image("sample_game", self._sample(exam), steps, dataformats="HWC")
        return float(figures[f"score/{self.examiner}"])

    def _against(self, bot: str, board: Board, games: float, rng: np.random.Generator) -> Match:
        ours, theirs = rng.integers(1 << 63, size=2).tolist()
        player = NetworkPlayer(board, self.network, self.sampling, ours)
        pairs = math.ceil(games * (_SOLVER_GAMES if bot == "solver" else 1) / 2)
        return play_match(player, load(bot, board, theirs), 2 * pairs)

    def _sample(self, match: Match) -> Any:
        """One game, at the middle and at the end."""
        moves = match.moves[0][match.moves[0] != WAIT]
        stages = (Position(self.board, moves[:n]) for n in (len(moves) * 11 // 20, len(moves)))
        return np.hstack([np.array(picture(p, ("network", self.examiner))) for p in stages])

    def state(self) -> dict[str, Any]:
        self.writer.flush()
        return {"rating": self.rating, "past": self.past.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self.rating = state["rating"]
        self.past.load_state_dict(state["past"])
