"""What a run tells its caller: how far it has come, and a record of each update."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field

from rich.console import Console

from doublecross.core.progress import throttled

_REDRAW_SECONDS = 0.5


@dataclass
class Status:
    """How far a run has come."""

    steps: int = 0
    updates: int = 0
    seconds: float = 0
    progress: float = 0  # from 0 to 1
    score: float | None = None  # on the main board, at the latest evaluation
    opponent: str = "doublecross"  # the one that this score is against
    decisions: int = 0  # the steps that the learner chose, and not a script or an opponent
    health: str = ""  # a sentence on whether anything looks wrong
    best: list[tuple[float, int]] = field(default_factory=list)  # the top Elos, with their steps
    evaluating: float = 0  # the seconds that an evaluation has taken, while a long one goes on

    def describe(self) -> str:
        """The progress, the speed, the time left and the latest score, in a line."""
        left = round(self.seconds * (1 - self.progress) / max(self.progress, 1e-9))
        score = "" if self.score is None else f", {self.score:.2f} against {self.opponent}"
        speed = f"{self.steps:,} steps, {self.steps / max(self.seconds, 1e-3):,.0f}/s"
        time_left = datetime.timedelta(seconds=min(left, 10**9))
        doing = (
            f"evaluating for {self.evaluating:.0f} s" if self.evaluating else f"{time_left} left"
        )
        return f"{self.progress:4.0%} {speed}, {doing}{score}"


@dataclass
class Update:
    """What a callback is given after an update. It is the callback's own, to keep or to change."""

    steps: int  # lines drawn so far, on all ranks
    updates: int
    seconds: float
    progress: float  # from 0 to 1
    metrics: dict[str, float]  # by TensorBoard tag. The scores are there after an evaluation.
    stopped: bool = field(default=False, init=False)

    def stop(self) -> None:
        """Save a checkpoint, and let `train` return. The run can be resumed."""
        self.stopped = True


Callback = Callable[[Update], object]


def default_progress() -> Callable[[Status], None]:
    """Return what keeps one line of progress up to date in a notebook. Elsewhere it is silent."""
    if not Console().is_jupyter:
        return lambda status: None
    redraw = throttled(lambda line: print(line, end="", flush=True), _REDRAW_SECONDS)
    return lambda status: (print if status.progress == 1 else redraw)(f"\r{status.describe():<85}")
