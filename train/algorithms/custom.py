"""Finding a run's algorithm. A config may name a user's class, but only its user may import it."""

from collections.abc import Callable
from typing import Any

from torch import nn

from doublecross.core.errors import InputError
from doublecross.core.plugins import class_name, construct, find_class, needs_flag, without_module
from doublecross.train.algorithms.alphazero import AlphaZero
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.ppo import PPO
from doublecross.train.algorithms.released import ReleasedAlgorithm, is_released
from doublecross.train.boards import Solvers
from doublecross.train.config import TrainConfig

CustomAlgorithm = (
    Algorithm | Callable[..., Algorithm] | str
)  # an object, its class, or `module.Class`
OURS: dict[str, Callable[..., Algorithm]] = {"ppo": PPO, "alphazero": AlphaZero}
# Under release 0.2.0, a program put its own class here. That still works, and the run records it.
ALGORITHMS = dict(OURS)


def algorithm_name(given: CustomAlgorithm) -> str:
    """Return what a run records: `ppo`, `alphazero` or `module.Class`."""
    kind = ALGORITHMS.get(given.strip().lower(), given) if isinstance(given, str) else given
    return next((name for name in OURS if OURS[name] is kind), None) or class_name(kind)


def same_algorithm(one: str, other: str) -> bool:
    """Whether two recorded names are of one algorithm. A user's class may move between modules."""
    one, other = algorithm_name(one), algorithm_name(other)
    if one in OURS or other in OURS:
        return one == other
    return without_module(one) == without_module(other)


def find_algorithm(given: CustomAlgorithm | None, config: TrainConfig) -> tuple[Any, TrainConfig]:
    """Return the algorithm's class or object, and the config with its name noted."""
    if given is None:
        registered = ALGORITHMS | {algorithm_name(kind): kind for kind in ALGORITHMS.values()}
        given = registered.get(config.algorithm)
        if given is None or (config.algorithm_arguments and given in OURS.values()):
            raise needs_flag("algorithm", "This config", config.algorithm)
    config = config.model_copy(update={"algorithm": algorithm_name(given)})
    if isinstance(given, str):
        given = ALGORITHMS.get(given.strip().lower()) or find_class(given)
    return given, config


def make_algorithm(
    kind: Any, config: TrainConfig, network: nn.Module, solvers: Solvers
) -> Algorithm:
    """Return an object as it is, and make one of a class."""
    made = kind
    if kind in ALGORITHMS.values() and kind not in OURS.values():
        made = kind(config)
    elif isinstance(kind, type) or not hasattr(kind, "new_replay"):
        if not callable(kind):
            raise InputError(f"{config.algorithm} is not an Algorithm, nor a class of one.")
        offers = {"config": config, "network": network, "solvers": solvers}
        made = construct(kind, config.algorithm_arguments, **offers)
    if is_released(made):
        return ReleasedAlgorithm(made, config, solvers)
    if not isinstance(made, Algorithm):
        raise InputError(f"{config.algorithm} must be a subclass of doublecross.train.Algorithm.")
    for method in ("targets", "loss"):
        if getattr(type(made), method) is getattr(Algorithm, method):
            raise InputError(f"{config.algorithm} needs a method {method}. See Algorithm.{method}.")
    return made
