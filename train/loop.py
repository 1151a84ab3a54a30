"""The training loop: collect games, work out their targets, and update the network."""

import contextlib
import copy
import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.agents.mixture import Members
from doublecross.agents.network.custom import Custom
from doublecross.core.beside import CAN_FORK, Start, in_a_thread, in_forks, in_turn
from doublecross.core.errors import InputError, argument
from doublecross.core.parallel import sharing_among
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import PathLike
from doublecross.envs.board import Board
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.learner import Learner, blend
from doublecross.train.algorithms.table import CustomAlgorithm, make_algorithm
from doublecross.train.collector import Collected, Collector
from doublecross.train.config.boards import lazy_solvers
from doublecross.train.config.loading import ConfigSource
from doublecross.train.data.batch import Batch
from doublecross.train.run.process import is_faster_on_the_cpu, seed_torch, using_threads
from doublecross.train.run.run import Run
from doublecross.train.run.setup import Given, Setup, prepare
from doublecross.train.run.status import Callback, Status
from doublecross.train.selfplay.pool import Matchmaker
from doublecross.train.supervision.loss import supervised_loss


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

        def warm_up() -> None:
            Trainer(setup.in_miniature()).step(0, 1)

        run = Run(setup, trainer, out, callbacks, on_progress)
        with run.underway(resume, force, warm_up), trainer.overlapping():
            while run.going:
                with setup.blaming_the_algorithm():
                    done = trainer.step(run.status.updates, run.status.progress)
                run.report(*done)
        # A module of the caller's ends as its checkpoint does.
        setup.network.load_state_dict(trainer.learner.averaged.state_dict())
        return run.status


class Trainer:
    """One rank's part in a run."""

    def __init__(self, setup: Setup) -> None:
        config = self.config = setup.config
        self.setup = setup
        self.network = setup.network
        self.watch = Stopwatch()
        solvers = lazy_solvers(config, setup.threads)
        self.algorithm = make_algorithm(setup.algorithm, config, self.network, solvers)
        weight = config.supervision.weight
        supervision = functools.partial(supervised_loss, weight) if weight else None
        self.learner = Learner(config, self.algorithm, self.network, setup.ranks, supervision)
        self.overlap = config.rollout.overlap and not config.data
        self.forks = self.overlap and self._may_fork()
        self.actor = copy.deepcopy(self.network) if self.overlap else self.network
        if self.forks:
            self.actor.cpu().share_memory()
        self.collectors = [
            Collector(setup, number, self.algorithm, self.actor, solvers)
            for number in range(config.rollout.collectors)
        ]
        self.next_batches: dict[Board, Batch] = {}
        self.start: Start = in_turn(self.collectors)  # begins a call to one of their methods

    def _may_fork(self) -> bool:
        """A fork hears of nothing but the weights, and shares no GPU and no user's object."""
        kind, given = type(self.algorithm), self.setup.given
        hooks = ("after_update", "state_dict")
        stateless = all(getattr(kind, x) is getattr(Algorithm, x) for x in hooks)
        alone = not (given.opponents or given.matchmaker)
        ours = all(str(x.__module__).startswith("doublecross.") for x in (kind.act, kind.targets))
        on_the_cpu = next(self.network.parameters()).is_cpu
        on_the_cpu = on_the_cpu or (ours and is_faster_on_the_cpu(self.network))
        return CAN_FORK and self.algorithm.thread_safe and stateless and alone and on_the_cpu

    def step(self, updates: int, progress: float) -> tuple[dict[str, float], int, int]:
        """Make the update after so many. Return its metrics, its steps and its decisions."""
        self.algorithm.progress, self.algorithm.updates = progress, updates
        if self.overlap:
            blend(self.actor, self.network, 1)
        self.start("begin", updates, progress)()

        # 1 and 2. Collect the games, and work out their targets.
        collected = None if self.next_batches else Collected.join(self.start("collect", progress)())
        batches = collected.batches if collected else self.next_batches
        seed_torch(rng := np.random.default_rng(self.start("new_seed")()[0]))

        # 3. Update. With overlap, the old weights play the next batches meanwhile.
        ahead = self.overlap and updates >= self.config.rollout.overlap_after
        playing = self.start("collect", progress) if ahead else None
        with self.watch("update"):
            metrics = self.learner.update(batches, progress, rng)
        if playing:
            self.next_batches = (collected := Collected.join(playing())).batches
        self.algorithm.after_update(self.network)
        self.learner.average(updates)

        # 4. Report.
        assert collected
        self.watch.add(collected.seconds)
        rows = batches.values()
        counts = sum(batch.steps for batch in rows), sum(batch.decisions for batch in rows)
        return metrics | collected.metrics, *counts

    @contextlib.contextmanager
    def overlapping(self) -> Iterator[None]:
        """Within this, the collectors work beside the learner if they may. The run is the same."""
        threads = self.setup.threads
        with contextlib.ExitStack() as stack:
            if threads > 1 and self.forks:
                count = min(len(self.collectors), threads - 1)
                each = functools.partial(using_threads, max(1, threads // 2 // count))
                self.start = stack.enter_context(in_forks(self.collectors, count, each))
                stack.enter_context(sharing_among(threads // 2))
            elif threads > 1 and self.overlap and self.algorithm.thread_safe:
                self.start = stack.enter_context(in_a_thread(self.collectors))
            yield

    def state(self) -> dict[str, Any]:
        """What this rank needs to resume, besides the network and the optimisers."""
        plays = [play for each in self.start("state")() for play in each]
        ahead = [*map(vars, self.next_batches.values())]
        return {"plays": plays, "ahead": ahead, "algorithm": self.algorithm.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        count = len(self.config.shares)
        for number, collector in enumerate(self.collectors):
            collector.restore(state["plays"][number * count : (number + 1) * count])
        ahead = zip(self.collectors[0].boards, state["ahead"], strict=False)
        self.next_batches = {each.board: Batch(**columns) for each, columns in ahead}
        self.algorithm.load_state_dict(state["algorithm"])
