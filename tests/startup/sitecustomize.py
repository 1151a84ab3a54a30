"""Python runs this first in each process that the tests start.

Torch and Numba make so many objects that looking for garbage among them, during the imports and
again at the exit, is a third of the time that a short process takes.
"""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
