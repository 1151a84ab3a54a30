"""A run's curves, as TensorBoard's event files."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from doublecross.core.types import Array, PathLike
from doublecross.train.run.migrations import current_curves

Curves = dict[str, Array]  # by tag, [2, points]: steps and values

# Dropping the points that a resumed run replaced is what we want, and TensorBoard warns of it.
logging.getLogger("tensorboard").addFilter(lambda record: "out of order" not in str(record.msg))


def read_curves(run: PathLike) -> Curves:
    """Return each of a run's curves as [2, points]: steps and values."""
    events = EventAccumulator(str(run), size_guidance={"scalars": 0, "images": 1}).Reload()
    curves = {
        tag: np.array([(point.step, point.value) for point in events.Scalars(tag)]).reshape(-1, 2).T
        for tag in events.Tags()["scalars"]
    }
    return current_curves(curves)


class CurveWriter:
    def __init__(self, folder: Path, steps: int) -> None:
        # Event files are read in order of name, which starts with the second of their making.
        while any(folder.glob(f"events.out.tfevents.{int(time.time())}.*")):
            time.sleep(0.1)
        # Purging drops what a killed run logged after the checkpoint that it resumes from.
        self.writer = SummaryWriter(str(folder), purge_step=steps + 1 if steps else 0)

    @contextlib.contextmanager
    def writing(self) -> Iterator[Self]:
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
            yield self
        finally:
            with contextlib.suppress(OSError):
                self.writer.close()
            threading.excepthook = report

    def log(self, metrics: Mapping[str, float], steps: int, game: Array | None = None) -> None:
        for tag, value in metrics.items():
            self.writer.add_scalar(tag, value, steps)
        if game is not None:
            self.writer.add_image("sample_game", game, steps, dataformats="HWC")

    def flush(self) -> None:
        self.writer.flush()
