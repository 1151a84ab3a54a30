"""Running a sweep's runs, several at a time on each rank."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from doublecross.core.checks import MEMORY
from doublecross.core.interrupts import held_back, stop_for
from doublecross.core.machine import cores
from doublecross.core.ranks import Ranks
from doublecross.core.shell import AS_A_CHILD, UTF_8
from doublecross.core.threads import MAX_THREADS
from doublecross.train.config.keys import TrainConfig
from doublecross.train.run.record import RunRecord
from doublecross.train.sweeps.folder import Run

_BEAT_SECONDS = 1
_PROCESS_BYTES = 1 << 30  # torch and the kernels


def jobs_that_fit(configs: Sequence[TrainConfig]) -> int:
    """How many runs this rank has the cores and the memory for."""
    threads = max(config.threads or 1 for config in configs)
    needs = _PROCESS_BYTES + max(sum(config.memory_needs().values()) for config in configs)
    memory = MEMORY // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    return max(1, min(cores(MAX_THREADS) // threads, memory // needs))


def place_of(slot: int) -> int:
    """A run's number on its machine, which picks its GPU. Every rank fills its first slot first."""
    rank, ranks = os.environ.get("LOCAL_RANK", "0"), os.environ.get("LOCAL_WORLD_SIZE", "1")
    return slot * int(ranks) + int(rank)


class _News(NamedTuple):
    """What one rank tells the others. Runs are known by their numbers."""

    going: dict[int, float]  # their progress
    outcomes: dict[int, str | None]  # of those that just ended: why they failed, if they did
    free: int  # slots
    signal: int


class _Job:
    """A run in a worker's process. Its checkpoints say how far it is, and its log why it failed."""

    def __init__(self, run: Run, record: RunRecord, slot: int, slots: int) -> None:
        self.run = run
        share = max(1, cores(MAX_THREADS) // slots)
        threads = run.config.threads or min(run.config.useful_cores, share)
        config = run.config.model_dump(mode="json") | {"threads": threads}
        given = run.config.model_dump(mode="json", exclude_unset=True) | {"threads": threads}
        job = {"config": config, "given": given, "out": str(run.path)}
        alone = {"RANK": "0", "WORLD_SIZE": "1", "LOCAL_RANK": str(place_of(slot))}
        imports = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        run.log.parent.mkdir(parents=True, exist_ok=True)
        with open(run.log, "ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "doublecross.train.sweeps.worker"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env={"OMP_NUM_THREADS": "1", **os.environ, **alone, **imports, **UTF_8},
                **AS_A_CHILD,
            )
        self.tell(json.dumps(job | {"record": record.model_dump()}))

    def tell(self, line: str) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # if it has died already, its status says so
            os.write(self.process.stdin.fileno(), f"{line}\n".encode())

    def close(self) -> str | None:
        """End it if need be, and return why it failed, if it did."""
        with self.process:
            self.process.kill()
        if (status := self.process.returncode) == 1:  # an error, which is the last that it wrote
            return self.run.log.read_text("utf-8", "replace").strip().rpartition("\n")[2] or "?"
        return f"It ended with status {status}." if status else None


def train_all(
    runs: Sequence[Run],
    records: Mapping[str, RunRecord],
    ranks: Ranks,
    slots: int,
    on_progress: Callable[[float], None],
    on_failure: Callable[[Run, str], None],
) -> None:
    """Train the runs. `on_progress` gets how many runs' worth of work is done.

    The ranks compare notes at every beat, so they all know who takes the next run.
    """
    waiting = list(range(len(runs)))
    begun = ranks.gather({k for k in waiting if runs[k].path.exists()})
    jobs: dict[int, tuple[int, _Job]] = {}  # by slot
    progress = dict.fromkeys(waiting, 0.0)
    stopping = 0
    with contextlib.ExitStack() as stack:
        stop = stack.enter_context(held_back())
        while True:
            ended = [slot for slot, (_, job) in jobs.items() if job.process.poll() is not None]
            outcomes = {k: job.close() for k, job in map(jobs.pop, ended)}
            going = {k: job.run.status().get("progress", 0) for k, job in jobs.values()}
            news = ranks.gather(_News(going, outcomes, slots - len(jobs), stop.signal))

            if not stopping and (stopping := max(theirs.signal for theirs in news)):
                waiting.clear()
                for _, job in jobs.values():
                    job.tell("stop")
            for theirs in news:
                progress |= theirs.going | dict.fromkeys(theirs.outcomes, 1.0)
                for k, failure in theirs.outcomes.items():
                    if failure and not stopping:
                        on_failure(runs[k], failure)
            if not stopping:
                on_progress(sum(progress.values()))
            if not (waiting or any(theirs.going for theirs in news)):
                break

            for rank in _in_turns([theirs.free for theirs in news])[: len(waiting)]:
                k = next((k for k in waiting if k in begun[rank]), waiting[0])
                waiting.remove(k)
                if rank == ranks.rank:
                    slot = min({*range(slots)} - jobs.keys())
                    jobs[slot] = k, _Job(runs[k], records[runs[k].setting.name], slot, slots)
                    stack.callback(jobs[slot][1].close)
            time.sleep(_BEAT_SECONDS)
    if stopping:
        stop_for(stopping)


def _in_turns(free: list[int]) -> list[int]:
    """A rank for each free slot, so that few runs spread over all the ranks."""
    return [rank for turn in range(max(free)) for rank, count in enumerate(free) if count > turn]
