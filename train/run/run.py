"""A run's bookkeeping between updates: its status, evaluations, curves, callbacks and saving."""

import contextlib
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from doublecross.agents.network.player import NetworkPlayer
from doublecross.arena.match import games_on
from doublecross.core.errors import DivergedError, DoublecrossError, InputError
from doublecross.core.interrupts import Request, held_back, stop_for
from doublecross.core.lock import locked
from doublecross.core.stopwatch import Stopwatch
from doublecross.train.algorithms.learner import Learner
from doublecross.train.run.curves import CurveWriter
from doublecross.train.run.evaluation import PeriodicEvaluation
from doublecross.train.run.folder import RunFolder
from doublecross.train.run.health import Health
from doublecross.train.run.setup import Setup, record_of
from doublecross.train.run.state import split
from doublecross.train.run.status import Callback, Status, Update, default_progress

_CURVE_POINTS = 2000  # at most, so that a run's event files stay small however long it is
_EVALUATIONS = 200  # at most, unless they are asked for by steps
_WATCHING = 0.1  # of a run's time, at most, goes to those
_LEAST_SECONDS = 5  # that one on 5x5 may take all the same
_BEST = 3  # checkpoints that thinning spares
_EARLY_SAVES = 1.5  # skill comes fastest at first, so also save each time the steps grow this much
_PLAYS = {
    "best": "by its policy's best move",
    "sampling": "by sampling its policy",
    "q_values": "by its best Q-value",
}


class _CutShortError(Exception):
    """An evaluation is out of time, or the run is to stop."""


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
        board, report = self.config.variant, self.config.report
        self.evaluation = PeriodicEvaluation(
            board, report, [*self.config.boards], setup.given.network
        )
        self.health = Health(self.config, setup.built_in)
        self._watched = self._last_watch = 0.0  # seconds of all evaluations, and of the latest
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
            unfinished, status.progress = status.progress < 1, self._progress()
            self._logged, self._evaluated, self._saved = (replace(status) for _ in range(3))
            if self.ranks.leads:
                self.curves = stack.enter_context(
                    CurveWriter(self.folder.path, status.steps).writing()
                )
                self.curves.describe(self.config, status.steps)
            self._request = stack.enter_context(held_back())
            if self.going:
                warm_up()
            if unfinished and self.config.report.games and self.ranks.leads:
                self.evaluation.warm_up()
            self._clock = time.monotonic() - status.seconds
            try:
                if unfinished and not self.going:  # it was stopped in its last evaluation
                    self._evaluate()
                    self._save()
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
        status, seconds = self.status, time.monotonic() - self._clock
        # There must be time for this evaluation and for the last.
        affordable = self._watched + 2 * self._last_watch <= _WATCHING * seconds
        reports = self.ranks.gather((*counts, self._request.signal, (seconds, affordable, metrics)))
        steps, decisions, signals, ((seconds, affordable, leaders), *_) = zip(*reports, strict=True)
        status.health = self.health.verdict(status.health, leaders, status.steps + sum(steps))
        status.steps += sum(steps)
        status.decisions += sum(decisions)
        status.updates += 1
        status.seconds = seconds
        status.progress = self._progress()
        self._log(metrics)
        if status.progress == 1 or self._evaluation_is_due(affordable):
            metrics |= self._evaluate()
        self._stopped = self.ranks.gather(self.ranks.leads and self._call_back(metrics))[0]
        if any(signals) or self._stopped or self._time_to_save():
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

    def _log(self, metrics: dict[str, float]) -> None:
        """Add the run's own figures to an update's, and write them if that is due."""
        status, logged, watch = self.status, self._logged, self.trainer.watch
        updates = status.updates - logged.updates
        metrics |= {f"time/{phase}": spent / updates for phase, spent in watch.seconds.items()}
        if seconds := status.seconds - logged.seconds:  # a coarse clock may not have ticked
            metrics["charts/SPS"] = (status.steps - logged.steps) / seconds
        metrics |= {"charts/decisions": status.decisions, "charts/minutes": status.seconds / 60}
        metrics["charts/progress"] = status.progress
        if status.progress == 1 or status.progress - logged.progress >= 1 / _CURVE_POINTS:
            if self.curves:
                self.curves.log(metrics, status.steps)
            watch.seconds.clear()
            self._logged = replace(status)

    def _evaluate(self) -> dict[str, float]:
        """Save, so that nothing can be lost meanwhile. Then evaluate, and return the numbers."""
        status, figures = self.status, dict[str, Any]()
        if not self.config.report.games:
            return {}
        self._save(progress=min(status.progress, math.nextafter(1, 0)))
        self._evaluated = replace(status)
        if not self.curves:
            return {}
        began, steps = time.monotonic(), self._evaluation_steps(status.progress == 1)
        player = NetworkPlayer(
            self.config.variant, self.trainer.learner.averaged, self.config.sampling
        )
        rng = np.random.default_rng([self.config.seed, steps, 1])
        cut = True
        with self.trainer.watch("evaluation"), contextlib.suppress(_CutShortError):
            for part in self.evaluation.play(player, rng, self._ticker()):
                figures |= part
            cut = False
        status.evaluating, spent = 0, time.monotonic() - began
        self._watched, self._last_watch = self._watched + spent, spent * (1 + cut)
        self.curves.log(figures, steps)
        status.opponent = self.evaluation.headline
        status.score = figures.get(f"score/{status.opponent}")
        if "rating/elo" in figures:
            status.best = sorted([*status.best, (figures["rating/elo"], status.steps)])[-_BEST:]
        if not figures and status.progress == 1 and not self._request.signal:
            message = "The run was too short to evaluate on this board. Use doublecross evaluate."
            warnings.warn(message, stacklevel=1)
        return {tag: float(x) for tag, x in figures.items() if not np.ndim(x)}

    def _ticker(self) -> Callable[[], None]:
        """Return what shows that an evaluation goes on, and cuts it short."""
        status, report, began = self.status, self.config.report, time.monotonic()
        least = _LEAST_SECONDS * games_on(self.config.variant, 1000) / 1000
        allowed = max(least, _WATCHING * status.seconds - self._watched)

        def tick() -> None:
            spent = time.monotonic() - began
            if self._request.signal or (spent > allowed and not (report.steps or report.measures)):
                raise _CutShortError
            if spent > status.evaluating + 1:
                status.evaluating = spent
                self.on_progress(status)

        return tick

    def _evaluation_is_due(self, affordable: bool) -> bool:
        status, before = self.status, self._evaluated
        report = self.config.report
        if report.steps:
            return status.steps // report.steps > before.steps // report.steps
        due = status.seconds - before.seconds >= min(report.seconds, 3 + status.seconds / 2)
        due = due and (affordable or bool(report.measures))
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

    def _save(self, **changes: float) -> None:
        ranks = self.ranks.gather(self.trainer.state())

        def write() -> None:
            assert self.curves
            self.curves.flush()
            learner = self.trainer.learner
            state = {
                "status": vars(self.status) | changes,
                "learner": learner.state(),
                "ranks": ranks,
            }
            if learner.averaged is not learner.network:
                state["latest"] = learner.network.state_dict()
            self.folder.save(learner.averaged, self.status.steps, state)
            self.folder.tidy({steps for _, steps in self.status.best})

        with self.trainer.watch("checkpoints"):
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
