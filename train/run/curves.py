"""A run's curves, as TensorBoard's event files."""

import contextlib
import logging
import textwrap
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.util.tensor_util import make_ndarray
from torch.utils.tensorboard import SummaryWriter

from doublecross.core.settings import as_yaml, flattened
from doublecross.core.types import Array, PathLike
from doublecross.train.config.keys import TrainConfig
from doublecross.train.run.migrations import current_curves

Curves = dict[str, Array]  # by tag, [2, points]: steps and values

# Dropping the points that a resumed run replaced is what we want, and TensorBoard warns of it.
logging.getLogger("tensorboard").addFilter(lambda record: "out of order" not in str(record.msg))


def read_curves(run: PathLike) -> Curves:
    """Return each curve in a folder of events as [2, points]: steps and values."""
    events = EventAccumulator(str(run), size_guidance={"scalars": 0, "tensors": 0, "images": 1})
    tags = events.Reload().Tags()
    points = {tag: [(x.step, x.value) for x in events.Scalars(tag)] for tag in tags["scalars"]}
    for tag in tags["tensors"]:  # as TensorFlow writes its scalars
        if events.SummaryMetadata(tag).plugin_data.plugin_name == "scalars":
            points[tag] = [
                (x.step, make_ndarray(x.tensor_proto).item()) for x in events.Tensors(tag)
            ]
    curves = {tag: np.array(pairs).T for tag, pairs in points.items() if pairs}
    return current_curves(curves, Path(run))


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

    def describe(self, config: TrainConfig, steps: int) -> None:
        """Write the config as text, and at the start the keys that were given as hparams."""
        text = textwrap.indent(as_yaml(config.model_dump(mode="json")), "    ")  # as code
        self.writer.add_text("config", text, steps)
        if not steps:
            given = flattened(config.model_dump(mode="json", exclude_unset=True))
            plain = {k: x if isinstance(x, int | float | str) else str(x) for k, x in given.items()}
            # With no list of metrics, TensorBoard shows the last value of each curve beside them.
            self.writer._get_file_writer().add_summary(hparams_pb({"seed": config.seed} | plain))

    def log(self, figures: Mapping[str, Any], steps: int) -> None:
        """Each figure is a number, or a picture as an array."""
        for tag, value in figures.items():
            if np.ndim(value):
                self.writer.add_image(tag, value, steps, dataformats="HWC")
            else:
                self.writer.add_scalar(tag, value, steps)

    def flush(self) -> None:
        self.writer.flush()
