"""One run of a sweep, in a process of its own, so that its crash takes nothing else with it.

Its one argument has the keywords of `train`, as JSON. `multiprocessing` would import the user's
script again, and so start a second sweep.
"""

import json
import os
import sys
import threading

import scipy.linalg  # noqa: F401 (on Windows, loading it hangs once a thread waits on stdin)

from doublecross.core.errors import DoublecrossError
from doublecross.train import train


def _end_with_the_sweep() -> None:
    os.read(0, 1)  # nothing is ever sent, so this returns when the sweep has died
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_sweep, daemon=True).start()
    try:
        train(**json.loads(sys.argv[1]), resume=True)
    except DoublecrossError as error:
        sys.exit(" ".join(str(error).split()))
