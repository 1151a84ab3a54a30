"""Working with the other processes that `torchrun` started, or alone."""

import contextlib
import datetime
import functools
import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

from doublecross.core.errors import DoublecrossError, argument

if TYPE_CHECKING:
    from torch import Tensor

T = TypeVar("T")
SILENT_SECONDS = 60
_BEAT_SECONDS = 1
_FOR_EVER = datetime.timedelta(days=20)  # to wait for a rank's work. `_watching` notices its loss.
_joins = itertools.count()
SHARED = "Rank 0 met this error."  # a note on an error that every rank raises


class RankLostError(DoublecrossError):
    """Another rank has stopped, and has said why itself."""


@contextlib.contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # all that torch.distributed raises
        advice = f"See its message, and go on with {argument('resume', True)}."
        raise RankLostError(f"Another rank has stopped. {advice} ({error})") from error


def _on_cpu(value: Any) -> Any:
    """Unpickling would put a GPU's tensor on that same GPU, in every rank."""
    if isinstance(value, dict):
        return {key: _on_cpu(inner) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_on_cpu, value))
    return value.cpu() if hasattr(value, "is_cuda") else value


@dataclass(frozen=True)
class Ranks:
    """This process's place among all of them. Rank 0 leads: it alone touches files."""

    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def gather(self, value: T) -> list[T]:
        """Return every rank's value, on every rank. Tensors travel by the CPU."""
        if self.count == 1:
            return [value]
        import torch.distributed

        value = _on_cpu(value)
        values = [value] * self.count
        with _talking():
            torch.distributed.all_gather_object(values, value)
        return values

    def average(self, tensor: "Tensor") -> None:
        """Replace a tensor by its mean over the ranks."""
        if self.count > 1:
            import torch.distributed

            with _talking():
                torch.distributed.all_reduce(tensor)
            tensor /= self.count

    def from_leader(self, work: Callable[[], T]) -> T:
        """Do the work on rank 0. Every rank gets its result, or its error."""
        if self.count == 1:
            return work()
        outcome: Any = None
        if self.leads:
            try:
                outcome = work()
            except (DoublecrossError, OSError) as error:
                outcome = error
        outcome = self.gather(outcome)[0]
        if isinstance(outcome, Exception):
            outcome.add_note(SHARED)
            raise outcome
        return cast(T, outcome)


def own_rank() -> int:
    """This process's rank, even before it has joined the others. Alone, it is 0."""
    return int(os.environ.get("RANK", "0"))


def is_leader() -> bool:
    """Whether this process should print results: it is alone, or rank 0."""
    return own_rank() == 0


@contextlib.contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Unlike `redirect_stdout`, this catches what C++ prints."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)


@contextlib.contextmanager
def _watching() -> Iterator[None]:
    """End this process if another rank stops answering, as when its machine is cut off.

    Ranks may rightly wait long for each other's work, so a thread of each beats in a group apart.
    """
    import torch
    import torch.distributed as dist

    with _output_to_stderr():
        group = dist.new_group(timeout=datetime.timedelta(seconds=SILENT_SECONDS))
    leaving = threading.Event()

    def beat() -> None:
        left = torch.zeros(1)
        while not left:
            left += leaving.wait(_BEAT_SECONDS)
            began = time.monotonic()
            try:
                dist.all_reduce(left, group=group)
            except RuntimeError:
                if time.monotonic() - began < SILENT_SECONDS:
                    return  # its connections have closed, so the work will hear of it too
                print(
                    f"Error on rank {own_rank()}: another rank has not answered for "
                    f"{SILENT_SECONDS} s, so its machine or the network is down. What was saved is "
                    "intact: start all ranks again, with --resume.",
                    file=sys.stderr,
                    flush=True,
                )
                os._exit(2)  # the work is waiting for that rank, where nothing can interrupt it

    (watchdog := threading.Thread(target=beat, daemon=True)).start()
    try:
        yield
    finally:
        leaving.set()
        watchdog.join()


@functools.cache
def _rendezvous() -> Any:
    from torch.distributed.rendezvous import rendezvous

    store, rank, count = next(rendezvous("env://"))
    store.set_timeout(_FOR_EVER)
    return store, rank, count


@contextlib.contextmanager
def join_ranks() -> Iterator[Ranks]:
    """Join the other ranks, if there are any."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Ranks()
        return
    import torch.distributed as dist

    # This module keeps the current group in its functions' defaults, and the first optimiser would
    # import it. The group's threads would then outlive the run, and could abort Python's exit.
    import torch.distributed.nn  # noqa: F401

    ours = not dist.is_initialized()
    if ours:
        with _output_to_stderr():  # some builds of Gloo greet, which would spoil --json
            store, rank, count = _rendezvous()
            # The store outlives a group, and still has its addresses when the next one forms.
            attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT")
            fresh = dist.PrefixStore(f"doublecross/{attempt}/{next(_joins)}", store)  # type: ignore[attr-defined]
            # Unlike NCCL, Gloo lets ranks share a GPU.
            dist.init_process_group("gloo", None, _FOR_EVER, count, rank, fresh)
    try:
        with _watching() if ours else contextlib.nullcontext():
            yield Ranks(dist.get_rank(), dist.get_world_size())
    finally:
        if ours:
            dist.destroy_process_group()
