"""A training run from start to finish: rollout, update, curves, checkpoint."""

import contextlib
import copy
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network import Network
from doublecross.agents.network.custom import Custom
from doublecross.core.errors import DoublecrossError, InputError
from doublecross.core.interrupts import Request, held_back, stop_for
from doublecross.core.lock import locked
from doublecross.core.ranks import Ranks, join_ranks
from doublecross.core.types import PathLike
from doublecross.train.actor import Actor
from doublecross.train.algorithms import ALGORITHMS, Learner
from doublecross.train.config import TrainConfig, load_config
from doublecross.train.errors import DivergedError
from doublecross.train.finetune import initialise
from doublecross.train.folder import RunFolder
from doublecross.train.monitor import Monitor
from doublecross.train.networks import in_shape_of_tier, make_network
from doublecross.train.process import pick_device, using_threads

_CURVE_POINTS = 2000  # at most, so that a run's event files stay small however long it is
_EXAMS = 200
_EARLY_SAVES = 1.3  # skill comes fastest at first, so also save each time the steps grow this much
_REHEARSAL = {
    "board": "2x2",
    "steps": 1,
    "rollout": {"games": 2},
    "starts": {"share": 1, "earliest": 0.1, "latest": 0.1},
    "solver": {"megabytes": 1, "cutoff_size": 2, "teacher_size": 6},
}


@dataclass
class Status:
    """How far a run has come."""

    steps: int = 0
    updates: int = 0
    seconds: float = 0
    progress: float = 0  # from 0 to 1
    score: float | None = None  # on the main board, at the latest exam
    examiner: str = "doublecross"  # whom that score is against


def train(
    config: PathLike | Mapping[str, Any] | TrainConfig,
    out: PathLike,
    overrides: Iterable[str] = (),
    *,
    resume: bool = False,
    network: Custom | None = None,
    on_progress: Callable[[Status], None] | None = None,
) -> Status:
    """Train into the folder `out`. `network` is a user's own: a module, a class or its name.

    On Ctrl-C or SIGTERM it finishes the update in hand and saves a checkpoint, before it raises.
    """
    with contextlib.ExitStack() as stack:
        ranks = stack.enter_context(join_ranks())
        config = load_config(config, overrides, ranks)
        config.check_memory()
        device = pick_device(config.device)
        threads = stack.enter_context(using_threads(config.threads))
        path = Path(out).expanduser()
        fresh = ranks.from_leader(lambda: not (resume and checkpoints(path)))
        if fresh and network is None:
            config = in_shape_of_tier(config)
        module, config = make_network(network, config)
        folder = RunFolder(path, config)

        def begin() -> dict[str, Any] | None:
            if config.init_from and fresh:
                initialise(module, config.init_from, config.variant)
            stack.enter_context(locked(folder.path))
            return folder.begin(resume)

        state = ranks.from_leader(begin)
        run = _Run(folder, module.eval().to(device), ranks, threads, state)
        if run.monitor:
            stack.enter_context(run.monitor.writing())
        try:
            run.finish(stack.enter_context(held_back()), on_progress or (lambda _: None))
        except (OSError, DivergedError) as error:
            raise DoublecrossError(
                f"Training stopped at step {run.status.steps:,}: {error}\n"
                f"The checkpoints in {folder.path} are intact."
            ) from error
        return run.status


class _Run:
    """One rank's share of a run. Only the leader has a monitor."""

    def __init__(
        self,
        folder: RunFolder,
        network: nn.Module,
        ranks: Ranks,
        threads: int,
        state: dict[str, Any] | None,
    ) -> None:
        self.folder = folder
        self.config = folder.config
        self.network = network
        self.ranks = ranks
        self.threads = threads
        self.behind = copy.deepcopy(network)
        algorithm = ALGORITHMS[self.config.algorithm](self.config)
        playing = max(1, threads - self.config.rollout.overlap)
        self.actor = Actor(self.config, algorithm, ranks.rank, playing)
        self.learner = Learner(self.config, algorithm, network, ranks)
        self.status = Status(**state["status"]) if state else Status()
        if state:
            if len(state["ranks"]) != ranks.count:
                raise InputError(
                    f"Resume this run with the {len(state['ranks'])} ranks that it had."
                )
            try:
                network.load_state_dict(state["network"])
            except RuntimeError as error:
                raise InputError("Resume this run with the network that it had.") from error
            self.learner.restore(state["learner"])
            self.actor.restore(state["ranks"][ranks.rank], network)
        else:
            network.load_state_dict(ranks.from_leader(network.state_dict))
        ranks.from_leader(folder.record_config)  # only now is it sure that the run will go on
        self.monitor = None
        if ranks.leads:
            self.monitor = Monitor(folder.path, self.config, network, self.status.steps)
            if state:
                self.monitor.restore(state["monitor"])
        self.status.progress = self._progress()
        self.logged, self.examined, self.saved = (replace(self.status) for _ in range(3))

    def finish(self, stop: Request, on_progress: Callable[[Status], None]) -> None:
        status = self.status
        if status.progress < 1:
            self._rehearse()
        clock = time.monotonic() - status.seconds
        while status.progress < 1:
            if status.updates % self.config.pool.every == 0:
                self.actor.add_to_pools(self.network)
            figures, drawn = self._play_and_learn()
            reports = self.ranks.gather((drawn, time.monotonic() - clock, stop.signal))
            steps, seconds, signals = zip(*reports, strict=True)
            status.steps += sum(steps)
            status.updates += 1
            status.seconds = seconds[0]  # the leader's clock counts
            status.progress = self._progress()
            self._report(figures)
            if any(signals) or self._time_to_save():
                with self.actor.watch("checkpoints"):
                    self._save()
            on_progress(status)
            if any(signals):
                stop_for(max(signals))

    def _rehearse(self) -> None:
        """Learn a little on the side, so that compiling the kernels does not use up `minutes`."""
        config = TrainConfig.model_validate(_REHEARSAL | {"algorithm": self.config.algorithm})
        algorithm = ALGORITHMS[config.algorithm](config)
        network = Network(**self.config.network.model_dump())
        batches = Actor(config, algorithm, 0, 1).collect(network, 1)
        Learner(config, algorithm, network, Ranks()).update(batches, 1, np.random.default_rng(0))
        if self.monitor and self.config.report.games:
            self.monitor.rehearse()

    def _play_and_learn(self) -> tuple[dict[str, float], int]:
        """Make one update. With overlap, the next batch is played meanwhile by the old weights."""
        actor = self.actor
        progress = self.status.progress
        batches = actor.ahead or actor.collect(self.network, progress)
        rng = np.random.default_rng(actor.rng.integers(1 << 63))
        torch.manual_seed(rng.integers(1 << 63))  # for networks with dropout
        with ThreadPoolExecutor(1) as beside:
            playing = None
            if self.config.rollout.overlap:
                self.behind.load_state_dict(self.network.state_dict())
                playing = beside.submit(actor.collect, self.behind, progress)
                if self.threads == 1:
                    wait([playing])
            with actor.watch("update"):
                figures = self.learner.update(batches, progress, rng)
        actor.ahead = playing.result() if playing else {}
        return figures, sum(batch.steps for batch in batches.values())

    def _progress(self) -> float:
        by_steps = self.status.steps / (self.config.steps or np.inf)
        return min(1, max(by_steps, self.status.seconds / 60 / (self.config.minutes or np.inf)))

    def _report(self, figures: dict[str, float]) -> None:
        status = self.status
        watch = self.actor.watch
        if not self.monitor:
            return
        last = status.progress == 1
        if self.config.report.games and (last or self._exam_is_due()):
            with watch("exams"):
                status.score = self.monitor.examine(self._exam_steps(last))
            status.examiner = self.monitor.examiner
            self.examined = replace(status)
        if last or status.progress - self.logged.progress >= 1 / _CURVE_POINTS:
            updates = status.updates - self.logged.updates
            seconds = status.seconds - self.logged.seconds
            figures |= {f"time/{phase}": spent / updates for phase, spent in watch.seconds.items()}
            if seconds:  # a coarse clock may not have ticked
                figures["charts/SPS"] = (status.steps - self.logged.steps) / seconds
            figures["charts/minutes"] = status.seconds / 60
            self.monitor.log(figures, status.steps)
            watch.seconds.clear()
            self.logged = replace(status)

    def _exam_is_due(self) -> bool:
        status = self.status
        report = self.config.report
        if report.steps:
            return status.steps // report.steps > self.examined.steps // report.steps
        due = status.seconds - self.examined.seconds >= min(report.seconds, 3 + status.seconds / 2)
        return due and status.progress - self.examined.progress >= 1 / _EXAMS

    def _exam_steps(self, last: bool) -> int:
        """Where an exam is logged. One by steps is at the mark just passed, so seeds line up."""
        steps = self.status.steps
        if not (every := self.config.report.steps):
            return steps
        return min(steps, self.config.steps or steps) if last else steps - steps % every

    def _time_to_save(self) -> bool:
        status = self.status
        saved = self.saved
        overdue = status.seconds - saved.seconds >= self.config.checkpoints.seconds
        return overdue or status.progress == 1 or status.steps >= _EARLY_SAVES * saved.steps

    def _save(self) -> None:
        ranks = self.ranks.gather(self.actor.state())

        def write() -> None:
            assert self.monitor
            state: dict[str, Any] = {"status": vars(self.status), "learner": self.learner.state()}
            state |= {"ranks": ranks, "monitor": self.monitor.state()}
            self.folder.save(self.network, self.status.steps, state)

        self.ranks.from_leader(write)
        self.saved = replace(self.status)
