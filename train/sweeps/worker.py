"""One run of a sweep, in a process of its own, so that its crash takes nothing else with it.

It reads its job as a line of JSON. `multiprocessing` would import the user's script again, and so
start a second sweep.
"""

import io
import json
import os
import signal
import sys
import threading

import scipy.linalg  # noqa: F401 (on Windows, loading it hangs once a thread waits on stdin)

from doublecross.core.errors import DoublecrossError
from doublecross.train import load_config, train
from doublecross.train.config.loading import mark_as_given
from doublecross.train.run.record import RunRecord
from doublecross.train.run.setup import classes_of, record_of


def _end_with_the_sweep() -> None:
    """Windows has no SIGTERM between processes, so the sweep asks for one by a further line."""
    while os.read(0, 100):  # which is empty once the sweep has died
        signal.raise_signal(signal.SIGTERM)
    os._exit(1)


if __name__ == "__main__":
    unbuffered = io.FileIO(0, closefd=False)  # a buffer could swallow a stop
    job = json.loads(unbuffered.readline())
    threading.Thread(target=_end_with_the_sweep, daemon=True).start()
    try:
        given = classes_of(config := load_config(job["config"]))
        if changes := RunRecord(**job["record"]).changes(record_of(config, given)):
            sys.exit(f"The sweep began with {changes[0]}. Put that back, and resume it.")
        mark_as_given(config, job["given"])
        train(config, job["out"], resume=True, network=given.network, algorithm=given.algorithm)
    except DoublecrossError as error:
        sys.exit(" ".join(str(error).split()))
