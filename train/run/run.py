"""A run's bookkeeping between updates: its status, evaluations, curves, callbacks and saving."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from doublecross.core.errors import DivergedError, DoublecrossError, InputError
from doublecross.core.interrupts import Request, held_back, stop_for
from doublecross.core.lock import locked
from doublecross.core.stopwatch import Stopwatch
from doublecross.train.algorithms.learner import Learner
from doublecross.train.run.curves import CurveWriter
from doublecross.train.run.evaluation import PeriodicEvaluation
from doublecross.train.run.folder import RunFolder
from doublecross.train.run.setup import Setup, record_of
from doublecross.train.run.state import split
from doublecross.train.run.status import Callback, Status, Update, default_progress

_CURVE_POINTS = 2000  # at most, so that a run's event files stay small however long it is
_EVALUATIONS = 200  # at most, unless they are asked for by steps
_EARLY_SAVES = 1.3  # skill comes fastest at first, so also save each time the steps grow this much
_PLAYS = {
    "best": "by its policy's best move",
    "sampling": "by sampling its policy",
    "q_values": "by its best Q-value",
}


class Resumable(Protocol):
    """What a run needs of the trainer."""

    learner: Learner
    watch: Stopwatch

    def state(self) -> dict[str, Any]: ...
    def restore(self, state: dict[str, Any]) -> None: ...


class Run:
    """Every rank has one. Only the leader's evaluates, calls back and touches files."""

    def __init__(
        self,
        setup: Setup,
        trainer: Resumable,
        out: Path,
        callbacks: Iterable[Callback],
        on_progress: Callable[[Status], None] | None,
    ) -> None:
        self.setup = setup
        self.config = setup.config
        self.ranks = setup.ranks
        self.trainer = trainer
        self.callbacks = _listed(callbacks)
        self.on_progress = on_progress or default_progress()
        self.folder = RunFolder(out, setup)
        self.status = Status()
        self.evaluation = PeriodicEvaluation(
            self.config, trainer.learner.averaged, setup.given.network
        )
        self.curves: CurveWriter | None = None
        self._request = Request()
        self._stopped = False  # by a callback
        self._failure: Exception | None = None  # of a callback
        self.ranks.from_leader(self.evaluation.check_opponents)
        with setup.blaming_the_algorithm():
            split(trainer.state(), {})  # refuse now what could not be saved later

    @property
    def going(self) -> bool:
        return self.status.progress < 1 and not self._stopped

    @contextlib.contextmanager
    def underway(self, resume: bool, force: bool, warm_up: Callable[[], object]) -> Iterator[None]:
        """Claim the folder and resume from it. `warm_up` compiles before the clock starts."""
        with contextlib.ExitStack() as stack:

            def claim() -> dict[str, Any] | None:
                now = record_of(self.config, self.setup.given)
                stack.enter_context(locked(self.folder.path))
                return self.folder.begin(resume, force, now)

            if state := self.ranks.from_leader(claim):
                self._restore(state)
            self.ranks.from_leader(self.folder.describe)  # only now is it sure to go on
            status = self.status
            self._announce()
            status.progress = self._progress()
            self._logged, self._evaluated, self._saved = (replace(status) for _ in range(3))
            if self.ranks.leads:
                self.curves = stack.enter_context(
                    CurveWriter(self.folder.path, status.steps).writing()
                )
            self._request = stack.enter_context(held_back())
            if self.going:
                warm_up()
            self._clock = time.monotonic() - status.seconds
            try:
                yield
            except (OSError, DivergedError) as error:
                raise DoublecrossError(
                    f"Training stopped at step {status.steps:,}: {error}\n"
                    f"The checkpoints in {self.folder.path} are intact."
                ) from error
        if self._failure:
            raise self._failure

    def report(self, metrics: dict[str, float], *counts: int) -> None:
        """Count an update's steps and decisions, and do all that is due after it."""
        status = self.status
        reports = self.ranks.gather((*counts, time.monotonic() - self._clock, self._request.signal))
        steps, decisions, seconds, signals = zip(*reports, strict=True)
        status.steps += sum(steps)
        status.decisions += sum(decisions)
        status.updates += 1
        status.seconds = seconds[0]  # the leader's clock counts
        status.progress = self._progress()
        stopping = self.curves is not None and self._call_back(self._log(self.curves, metrics))
        self._stopped = self.ranks.gather(stopping)[0]
        if any(signals) or self._stopped or self._time_to_save():
            with self.trainer.watch("checkpoints"):
                self._save()
        self.on_progress(status)
        if any(signals):
            stop_for(max(signals))

    def _progress(self) -> float:
        by_steps = self.status.steps / (self.config.steps or np.inf)
        return min(1, max(by_steps, self.status.seconds / 60 / (self.config.minutes or np.inf)))

    # Reporting

    def _announce(self) -> None:
        if not self.ranks.leads:
            return
        print(f"Learns from: {self.folder.card['learns_from']}", file=sys.stderr)
        if not self.folder.record.repeatable:
            print("Its config alone does not repeat it. run.json has its history.", file=sys.stderr)
        print(f"It is evaluated and played {_PLAYS[self.config.plays or 'best']}.", file=sys.stderr)

    def _log(self, curves: CurveWriter, metrics: dict[str, float]) -> dict[str, float]:
        """Evaluate and write the curves, as each is due. Return all of this update's metrics."""
        status, logged = self.status, self._logged
        watch = self.trainer.watch
        last = status.progress == 1
        scores: dict[str, float] = {}
        if self.config.report.games and (last or self._evaluation_is_due()):
            steps = self._evaluation_steps(last)
            self._clock += self.evaluation.warm_up()
            with watch("evaluation"):
                scores, game = self.evaluation.play(steps)
            curves.log(scores, steps, game)
            status.opponent = self.evaluation.headline
            status.score = scores[f"score/{status.opponent}"]
            self._evaluated = replace(status)

        updates = status.updates - logged.updates
        metrics |= {f"time/{phase}": spent / updates for phase, spent in watch.seconds.items()}
        if seconds := status.seconds - logged.seconds:  # a coarse clock may not have ticked
            metrics["charts/SPS"] = (status.steps - logged.steps) / seconds
        metrics["charts/decisions"] = status.decisions
        metrics["charts/minutes"] = status.seconds / 60
        if last or status.progress - logged.progress >= 1 / _CURVE_POINTS:
            curves.log(metrics, status.steps)
            watch.seconds.clear()
            self._logged = replace(status)
        return metrics | scores

    def _evaluation_is_due(self) -> bool:
        status, before = self.status, self._evaluated
        report = self.config.report
        if report.steps:
            return status.steps // report.steps > before.steps // report.steps
        due = status.seconds - before.seconds >= min(report.seconds, 3 + status.seconds / 2)
        return due and status.progress - before.progress >= 1 / _EVALUATIONS

    def _evaluation_steps(self, last: bool) -> int:
        """Where one is logged. If by steps, that is the mark just passed, so that seeds line up."""
        steps = self.status.steps
        if not (every := self.config.report.steps):
            return steps
        return min(steps, self.config.steps or steps) if last else steps - steps % every

    def _call_back(self, metrics: dict[str, float]) -> bool:
        """Return whether to stop. A callback's error waits until a checkpoint is saved."""
        status = self.status
        stopping = False
        for callback in self.callbacks:
            update = Update(
                status.steps, status.updates, status.seconds, status.progress, {**metrics}
            )
            try:
                callback(update)
            except Exception as error:
                self._failure = error
                return True
            stopping |= update.stopped
        return stopping

    # Checkpoints

    def _time_to_save(self) -> bool:
        status, saved = self.status, self._saved
        overdue = status.seconds - saved.seconds >= self.config.checkpoints.seconds
        return overdue or status.progress == 1 or status.steps >= _EARLY_SAVES * saved.steps

    def _save(self) -> None:
        ranks = self.ranks.gather(self.trainer.state())

        def write() -> None:
            assert self.curves
            self.curves.flush()
            learner = self.trainer.learner
            state = {"status": vars(self.status), "learner": learner.state(), "ranks": ranks}
            if learner.averaged is not learner.network:
                state["latest"] = learner.network.state_dict()
            self.folder.save(learner.averaged, self.status.steps, state)

        self.ranks.from_leader(write)
        self._saved = replace(self.status)

    def _restore(self, state: dict[str, Any]) -> None:
        if len(state["ranks"]) != self.ranks.count:
            raise InputError(f"Resume this run with the {len(state['ranks'])} ranks that it had.")
        try:
            self.trainer.learner.averaged.load_state_dict(state["network"])
            self.setup.network.load_state_dict(state.get("latest", state["network"]))
        except RuntimeError as error:
            raise InputError("Resume this run with the network that it had.") from error
        self.status = Status(**state["status"])
        if not state["weights_only"]:
            self.trainer.learner.restore(state["learner"])
            with self.setup.blaming_the_algorithm():
                self.trainer.restore(state["ranks"][self.ranks.rank])


def _listed(callbacks: Iterable[Callback]) -> list[Callback]:
    if isinstance(callbacks, Iterable) and all(map(callable, listed := list(callbacks))):
        return listed
    raise InputError("callbacks is a list of functions, each of which takes an update.")
