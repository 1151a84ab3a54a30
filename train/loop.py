"""The training loop: collect games, work out their targets, and update the network."""

import copy
import functools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.mixture import Members
from doublecross.agents.network.custom import Custom
from doublecross.core.errors import InputError, argument
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import PathLike
from doublecross.envs.board import Board
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.learner import Learner
from doublecross.train.algorithms.table import CustomAlgorithm, make_algorithm
from doublecross.train.config.boards import Solvers, for_board, lazy_solvers
from doublecross.train.config.loading import ConfigSource
from doublecross.train.data.batch import Batch
from doublecross.train.data.recorded import Recorded
from doublecross.train.run.process import seed_torch
from doublecross.train.run.run import Run
from doublecross.train.run.setup import Given, Setup, load_opponents, prepare
from doublecross.train.run.status import Callback, Status
from doublecross.train.selfplay.games import SelfPlay
from doublecross.train.selfplay.pool import Matchmaker, Pool
from doublecross.train.supervision.loss import supervised_loss
from doublecross.train.supervision.teacher import Teacher


def train(
    config: ConfigSource,
    out: PathLike,
    overrides: Iterable[str] = (),
    *,
    resume: bool = False,
    force: bool = False,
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
        config: Any source that `load_config` takes, such as a YAML file or a dict.
        out: The run's folder. It must be empty, unless `resume` is true.
        overrides: Changes to the config, like `"ppo.clip=0.1"`.
        resume: Whether to go on from the latest checkpoint in `out`.
        force: Whether to do so although the code, the data or the settings have changed.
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
    if force and not resume:
        raise InputError(f"{argument('force', True)} goes with {argument('resume', True)}.")
    out, given = Path(out).expanduser(), Given(network, algorithm, opponents, matchmaker)
    with prepare(config, out, overrides, resume, given) as setup:
        with setup.blaming_the_algorithm():
            trainer = Trainer(setup)
        run = Run(setup, trainer, out, callbacks, on_progress)
        with run.underway(resume, force, warm_up=lambda: Trainer(setup.in_miniature()).step(0, 1)):
            while run.going:
                with setup.blaming_the_algorithm():
                    done = trainer.step(run.status.updates, run.status.progress)
                run.report(*done)
        # A module of the caller's ends as its checkpoint does.
        setup.network.load_state_dict(trainer.learner.averaged.state_dict())
        return run.status


class Trainer:
    """One rank's part in a run. The main board comes first, here and in the batches."""

    def __init__(self, setup: Setup) -> None:
        config = self.config = setup.config
        self.network = setup.network
        self.threads = setup.threads
        self.watch = Stopwatch()
        solvers = lazy_solvers(config, setup.threads)
        self.algorithm = make_algorithm(setup.algorithm, config, self.network, solvers)
        weight = config.supervision.weight
        supervision = functools.partial(supervised_loss, weight) if weight else None
        self.learner = Learner(config, self.algorithm, self.network, setup.ranks, supervision)
        self.rngs = [
            np.random.default_rng([config.seed, setup.ranks.rank, number])
            for number in range(len(config.shares))
        ]
        self.recorded = Recorded(config, self.rngs[0]) if config.data else None
        self.boards = [
            Experience(setup, name, self.algorithm, rng, solvers, self.watch)
            for name, rng in zip(config.shares, self.rngs, strict=True)
            if not self.recorded
        ]
        self.actor = copy.deepcopy(self.network)  # with overlap, it plays during the update
        self.next_batches: dict[Board, Batch] = {}

    def step(self, updates: int, progress: float) -> tuple[dict[str, float], int, int]:
        """Make the update after so many. Return its metrics, its steps and its decisions."""
        self.algorithm.progress = progress
        # No checkpoint holds torch's random numbers, so they are seeded from ours.
        seed_torch(copy.deepcopy(self.rngs[0]))
        for each in self.boards:
            each.pool.begin_update(updates, self.network)

        # 1 and 2. Collect the games, and work out their targets.
        batches = self.next_batches or self.collect(self.network, progress)
        rng = np.random.default_rng(self.rngs[0].integers(1 << 63))
        seed_torch(rng)

        # 3. Update. With overlap, the old weights play the next batches meanwhile.
        with ThreadPoolExecutor(1) as beside:
            playing = None
            if self.config.rollout.overlap:
                self.actor.load_state_dict(self.network.state_dict())
                playing = beside.submit(self.collect, self.actor, progress)
                if self.threads == 1 or not self.algorithm.thread_safe:
                    wait([playing])
            with self.watch("update"):
                metrics = self.learner.update(batches, progress, rng)
        self.next_batches = playing.result() if playing else {}
        self.algorithm.after_update(self.network)
        self.learner.average(updates)

        # 4. Report. The pool's curves are those of the first board that has one.
        for each in reversed(self.boards):
            metrics |= each.metrics()
        rows = batches.values()
        return metrics, sum(batch.steps for batch in rows), sum(batch.decisions for batch in rows)

    def collect(self, network: nn.Module, progress: float) -> dict[Board, Batch]:
        if self.recorded:
            return {self.config.variant: self.recorded.batch()}
        return {each.board: each.batch(network, progress) for each in self.boards}

    def state(self) -> dict[str, Any]:
        """What this rank needs to resume, besides the network and the optimisers."""
        plays = [each.state() for each in self.boards] or [{}]
        for play, rng in zip(plays, self.rngs, strict=True):
            play["rng"] = rng.bit_generator.state
        ahead = [vars(batch) for batch in self.next_batches.values()]
        return {"plays": plays, "ahead": ahead, "algorithm": self.algorithm.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        for rng, play in zip(self.rngs, state["plays"], strict=True):
            rng.bit_generator.state = play["rng"]
        for each, play in zip(self.boards, state["plays"], strict=False):
            each.restore(play, self.network)
        ahead = zip(self.boards, state["ahead"], strict=False)
        self.next_batches = {each.board: Batch(**columns) for each, columns in ahead}
        self.algorithm.load_state_dict(state["algorithm"])


class Experience:
    """What an algorithm has to learn from on one board: its games, its replay and any teacher."""

    def __init__(
        self,
        setup: Setup,
        board: str,
        algorithm: Algorithm,
        rng: np.random.Generator,
        solvers: Solvers,
        watch: Stopwatch,
    ) -> None:
        config = for_board(setup.config, board)
        self.board = config.variant
        self.algorithm = algorithm
        self.pool = Pool(config, rng, load_opponents(setup.config, setup.given, board))
        self.self_play = SelfPlay(config, self.pool, solvers, watch)
        self.replay = algorithm.new_replay(setup.config.shares[board])
        self.teacher = Teacher(config, rng, solvers, watch)

    def batch(self, network: nn.Module, progress: float) -> Batch:
        trajectory = self.self_play.play(self.algorithm.act, network, progress)
        trajectory = self.teacher.label(trajectory)
        own = self.replay.mix(trajectory.batch(self.algorithm.targets(trajectory)), self.pool.rng)
        return Batch.join([own, *self.teacher.rows(network, progress)])

    def metrics(self) -> dict[str, float]:
        return self.pool.metrics() | self.teacher.metrics()

    def state(self) -> dict[str, Any]:
        return self.self_play.state() | self.teacher.state() | {"replay": self.replay.state()}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.self_play.restore(state, network)
        self.teacher.restore(state)
        self.replay.restore(state["replay"])
