"""Working with the other processes that `torchrun` started, or alone."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from doublecross.core.errors import DoublecrossError

T = TypeVar("T")


@dataclass(frozen=True)
class Ranks:
    """This process's place among all of them. Rank 0 leads: it alone touches files."""

    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def gather(self, value: T) -> list[T]:
        """Return every rank's value, on every rank."""
        if self.count == 1:
            return [value]
        import torch.distributed

        values = [value] * self.count
        torch.distributed.all_gather_object(values, value)
        return values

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
            raise outcome
        return cast(T, outcome)


def is_leader() -> bool:
    """Whether this process should print: it is alone, or rank 0."""
    return os.environ.get("RANK", "0") == "0"


@contextlib.contextmanager
def join_ranks() -> Iterator[Ranks]:
    """Join the other ranks, if there are any."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Ranks()
        return
    import torch
    import torch.distributed as dist

    ours = not dist.is_initialized()
    if ours:
        gpus = torch.cuda.is_available() and dist.is_nccl_available()
        dist.init_process_group("cpu:gloo,cuda:nccl" if gpus else "gloo")
    try:
        yield Ranks(dist.get_rank(), dist.get_world_size())
    finally:
        if ours:
            dist.destroy_process_group()
