"""One run of a sweep, in a process of its own, so that its crash takes nothing else with it.

The job comes as a line of JSON on stdin. After that, a byte asks it to save and stop, and the end
of the input means that the sweep has died. Progress goes to stdout, and all else to stderr.
"""

import json
import os
import signal
import sys
import threading

import scipy.linalg  # noqa: F401 (on Windows, loading it hangs once a thread waits on stdin)

from doublecross.core.errors import DoublecrossError
from doublecross.train import Status, train

_STEPS_OF_PROGRESS = 1000


def _obey() -> None:
    while os.read(0, 1):
        signal.raise_signal(signal.SIGTERM)
    os._exit(1)


def main() -> None:
    with open(0, "rb", buffering=0, closefd=False) as orders:
        job = json.loads(orders.readline())
    threading.Thread(target=_obey, daemon=True).start()
    sys.path[:] = job["path"]
    reports = os.dup(1)
    os.dup2(2, 1)  # a user's network may print
    shown = 0

    def show(status: Status) -> None:
        nonlocal shown
        if (now := int(status.progress * _STEPS_OF_PROGRESS)) > shown:
            shown = now
            os.write(reports, f"{json.dumps({'progress': status.progress})}\n".encode())

    try:
        train(job["config"], job["out"], resume=True, on_progress=show, **job["classes"])
    except Exception as error:
        expected = isinstance(error, DoublecrossError)
        cause = f"{error}" if expected else f"{type(error).__name__}: {error}"
        os.write(reports, f"{json.dumps({'error': cause})}\n".encode())
        raise


if __name__ == "__main__":
    main()
