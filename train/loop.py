"""The training loop: collect games, work out their targets, and update the network."""

import copy
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.mixture import Members
from doublecross.agents.network.custom import Custom
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import PathLike
from doublecross.envs.board import Board
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.learner import Learner
from doublecross.train.algorithms.table import CustomAlgorithm, make_algorithm
from doublecross.train.config.boards import Solvers, for_board, lazy_solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import ConfigSource
from doublecross.train.data.batch import Batch
from doublecross.train.data.played import Played
from doublecross.train.data.recorded import Recorded
from doublecross.train.data.source import Source
from doublecross.train.run.process import seed_torch
from doublecross.train.run.run import Run
from doublecross.train.run.setup import Given, Setup, prepare
from doublecross.train.run.status import Callback, Status
from doublecross.train.selfplay.games import SelfPlay, collect
from doublecross.train.selfplay.pool import Matchmaker, Opponents
from doublecross.train.selfplay.trajectory import Trajectory
from doublecross.train.teacher.sources import teachers_sources


def train(
    config: ConfigSource,
    out: PathLike,
    overrides: Iterable[str] = (),
    *,
    resume: bool = False,
    network: Custom | None = None,
    algorithm: CustomAlgorithm | None = None,
    opponents: Members = (),
    matchmaker: Matchmaker | None = None,
    callbacks: Iterable[Callback] = (),
    on_progress: Callable[[Status], None] | None = None,
) -> Status:
    """Train into the folder `out`, and return how far the run came.

    On Ctrl-C or SIGTERM it finishes the update in hand and saves a checkpoint, before it raises.

    Args:
        config: A YAML file, a shipped config's name, a run's folder, a dict or a `TrainConfig`.
        out: The run's folder. It must be empty, unless `resume` is true.
        overrides: Changes to the config, like `"ppo.clip=0.1"`.
        resume: Whether to go on from the latest checkpoint in `out`.
        network: Your own network: a module, its class, or the name `module.Class`.
        algorithm: Your own `Algorithm`: an object, its class, or that name.
        opponents: Players for the pool, as a list or as a mapping to their fixed weights.
        matchmaker: Before each update, it gets the learner's recent score against each of the pool,
            and returns their weights. The named players come first, and then the past selves.
        callbacks: Functions that each get a new `Update` after every update.
        on_progress: Gets the run's one `Status` after every update, to show it.

    Raises:
        InputError: The config is wrong, or `out` holds other work. Nothing has been trained.
        DoublecrossError: The disk filled or the loss became NaN. The checkpoints are intact.
    """
    given = Given(network, algorithm, opponents, matchmaker)
    with prepare(config, out, overrides, resume, given) as setup:
        with setup.blaming_the_algorithm():
            trainer = Trainer(setup)
        run = Run(setup, trainer, callbacks, on_progress)
        with run.underway(warm_up=lambda: Trainer(setup.in_miniature()).step(0, 1)):
            while run.going:
                run.update(trainer.step)
        return run.status


class Experience:
    """What an algorithm has to learn from on one board, which has this `share` of the games."""

    def __init__(
        self,
        config: TrainConfig,
        algorithm: Algorithm,
        share: float,
        rng: np.random.Generator,
        solvers: Solvers,
        watch: Stopwatch,
        opponents: Opponents,
    ) -> None:
        self.board = config.variant
        self.rng = rng
        self.self_play = SelfPlay(config, rng, solvers, watch, opponents)
        context = config, rng, solvers, watch
        own = Recorded(*context) if config.data else Played(algorithm, share, *context)
        self.sources: dict[str, Source] = {"replay": own}
        self.sources |= {name: kind(*context) for name, kind in teachers_sources(config).items()}

    def batch(self, trajectory: Trajectory, network: nn.Module, progress: float) -> Batch:
        """The sources label what they can of the games, and then give their rows."""
        sources = self.sources.values()
        for source in sources:
            trajectory = source.label(trajectory)
        batches = [source.rows(trajectory, network, progress) for source in sources]
        return Batch.join([batch for batch in batches if batch is not None])

    def state(self) -> dict[str, Any]:
        return self.self_play.state() | {name: x.state() for name, x in self.sources.items()}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.self_play.restore(state, network)
        for name, source in self.sources.items():
            source.restore(state.get(name))


class Trainer:
    """One rank's part in a run. The main board comes first, here and in the batches."""

    def __init__(self, setup: Setup) -> None:
        config = self.config = setup.config
        self.network = setup.network
        self.threads = setup.threads
        self.watch = Stopwatch()
        solvers = lazy_solvers(config, setup.threads)
        self.algorithm = make_algorithm(setup.algorithm, config, self.network, solvers)
        self.learner = Learner(config, self.algorithm, self.network, setup.ranks)
        self.boards = [
            Experience(
                for_board(config, name),
                self.algorithm,
                share,
                np.random.default_rng([config.seed, setup.ranks.rank, number]),
                solvers,
                self.watch,
                setup.opponents_on(name),
            )
            for number, (name, share) in enumerate(config.shares.items())
        ]
        self.rng = self.boards[0].rng
        self.behind = copy.deepcopy(self.network)  # which plays while the network is learning
        self.ahead: dict[Board, Batch] = {}  # played, and not yet learnt from

    def collect(self, network: nn.Module, progress: float) -> dict[Board, Batch]:
        # 1. Collect: the algorithm plays on every board.
        plays = [each.self_play for each in self.boards]
        trajectories: list[Any] = [None]  # unless it learns from recorded games alone
        if not self.config.data:
            trajectories = collect(plays, self.algorithm.act_on_boards, network, progress)
        # 2. Targets: each board's games become rows to learn from.
        return {
            each.board: each.batch(trajectory, network, progress)
            for each, trajectory in zip(self.boards, trajectories, strict=True)
        }

    def step(self, updates: int, progress: float) -> tuple[dict[str, float], int, int]:
        """Make the update after so many. Return its metrics, its steps and its decisions."""
        self.algorithm.progress = progress
        # No checkpoint holds torch's random numbers, so they are seeded from ours.
        seed_torch(copy.deepcopy(self.rng))
        for each in self.boards:
            each.self_play.pool.begin_update(updates, self.network)
        batches = self.ahead or self.collect(self.network, progress)
        rng = np.random.default_rng(self.rng.integers(1 << 63))
        seed_torch(rng)

        # 3. Update. With overlap, the old weights play the next batch meanwhile.
        with ThreadPoolExecutor(1) as beside:
            playing = None
            if self.config.rollout.overlap:
                self.behind.load_state_dict(self.network.state_dict())
                playing = beside.submit(self.collect, self.behind, progress)
                if self.threads == 1 or not self.algorithm.thread_safe:
                    wait([playing])
            with self.watch("update"):
                metrics = self.learner.update(batches, progress, rng)
        self.ahead = playing.result() if playing else {}
        self.algorithm.after_update(self.network)
        pools = (each.self_play.pool for each in self.boards)
        metrics |= next((pool.metrics() for pool in pools if pool.config.pool.share), {})
        for each in self.boards:
            for source in each.sources.values():
                metrics |= source.metrics()
        rows = batches.values()
        return metrics, sum(batch.steps for batch in rows), sum(batch.decisions for batch in rows)

    def state(self) -> dict[str, Any]:
        """What this rank needs to resume, besides the network and the optimisers."""
        return {
            "plays": [each.state() for each in self.boards],
            "ahead": [vars(batch) for batch in self.ahead.values()],
            "algorithm": self.algorithm.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for each, theirs in zip(self.boards, state["plays"], strict=True):
            each.restore(theirs, self.network)
        ahead = zip(self.boards, state["ahead"], strict=False)
        self.ahead = {each.board: Batch(**columns) for each, columns in ahead}
        self.algorithm.load_state_dict(state["algorithm"])
