"""One run of a sweep, in a process of its own, so that its crash takes nothing else with it.

It reads its job as a line of JSON. `multiprocessing` would import the user's script again, and so
start a second sweep.
"""

import json
import os
import sys
import threading

import scipy.linalg  # noqa: F401 (on Windows, loading it hangs once a thread waits on stdin)

from doublecross.core.errors import DoublecrossError
from doublecross.train import load_config, train
from doublecross.train.run.record import RunRecord
from doublecross.train.run.setup import classes_of, record_of


def _end_with_the_sweep() -> None:
    os.read(0, 1)  # nothing more is sent, so this returns when the sweep has died
    os._exit(1)


if __name__ == "__main__":
    job = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_the_sweep, daemon=True).start()
    try:
        given = classes_of(config := load_config(job["config"]))
        if changes := RunRecord(**job["record"]).changes(record_of(config, given)):
            sys.exit(f"The sweep began with {changes[0]}. Put that back, and resume it.")
        train(config, job["out"], resume=True, network=given.network, algorithm=given.algorithm)
    except DoublecrossError as error:
        sys.exit(" ".join(str(error).split()))
