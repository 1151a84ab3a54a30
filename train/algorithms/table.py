"""Finding a run's algorithm. A config may name a user's class, but only its user may import it."""

from collections.abc import Callable
from typing import Any

from torch import nn

from doublecross.core.errors import InputError
from doublecross.core.plugins import construct, find_class, needs_flag
from doublecross.train.algorithms.alphazero import AlphaZero
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.imitation import Imitation
from doublecross.train.algorithms.ppo import PPO
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig

CustomAlgorithm = Algorithm | Callable[..., Algorithm] | str  # an object, its class, or a name
BUILT_IN = {kind.built_in: kind for kind in (PPO, AlphaZero, Imitation)}


def find_algorithm(given: CustomAlgorithm | None, config: TrainConfig) -> Any:
    """Return the class or the object of a config's algorithm."""
    if config.algorithm_arguments if config.algorithm in BUILT_IN else given is None:
        raise needs_flag("algorithm", "This config", config.algorithm)
    return BUILT_IN.get(config.algorithm) or (
        find_class(given) if isinstance(given, str) else given
    )


def make_algorithm(
    kind: Any, config: TrainConfig, network: nn.Module, solvers: Solvers
) -> Algorithm:
    """Return an object as it is, and make one of a class."""
    made = kind
    if callable(kind) and not isinstance(kind, Algorithm):
        offers = {"config": config, "network": network, "solvers": solvers}
        with next(network.parameters()).device:  # for any tensors and networks that it makes
            made = construct(kind, config.algorithm_arguments, **offers)
    if not isinstance(made, Algorithm):
        raise InputError(f"{config.algorithm} must be a subclass of doublecross.train.Algorithm.")
    for method in ("targets", "loss")[bool(config.data) :]:
        if getattr(type(made), method) is getattr(Algorithm, method):
            raise InputError(f"{config.algorithm} needs a method {method}. See Algorithm.{method}.")
    return made
