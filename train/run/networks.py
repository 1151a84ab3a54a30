"""The network that a run trains: ours in the config's shape, or a user's own."""

import torch
from torch import nn

from doublecross.agents.checkpoints import weights_path
from doublecross.agents.names import network_path
from doublecross.agents.network import Network
from doublecross.agents.network.custom import Custom, build
from doublecross.agents.network.inputs import GRAPH, layout_of
from doublecross.agents.network.raw import RAW_NETWORKS
from doublecross.agents.network.weights import read_weights
from doublecross.core.errors import InputError
from doublecross.core.plugins import class_name, needs_flag
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import given_fields, is_complete


def make_network(custom: Custom | None, config: TrainConfig) -> nn.Module:
    """Return the network to train: a user's own, or else ours for the config's observation."""
    if not isinstance(custom, nn.Module):
        torch.manual_seed(config.seed)
    shape, board = config.network, config.variant
    if custom is not None:
        network = build(custom, board, shape, config.network_arguments)
    elif config.network_class or config.network_arguments:
        raise needs_flag("network", "This config", config.network_class)
    elif config.observation == GRAPH:
        network = Network(**shape.model_dump())
    else:
        network = RAW_NETWORKS[config.observation](board, shape.width, shape.rounds, shape.hidden)
    if config.observation not in (GRAPH, layout := layout_of(network)):
        raise InputError(
            f"observation is {config.observation}, but {class_name(network)} takes {layout}. Give "
            "it the attribute observation_layout, or drop that key."
        )
    return network


def check_fit(network: nn.Module, config: TrainConfig) -> None:
    """Refuse boards that a network cannot play, and `network` keys that its class overrules."""
    if (layout := layout_of(network)) != GRAPH and len(config.shares) > 1:
        raise InputError(
            f"A network on {layout} trains on one board, and this run has "
            f"{' and '.join(config.shares)}. Add boards=[], and do so too in any run that you "
            "compare with it."
        )
    given = given_fields(config)
    if isinstance(network, Network) and not is_complete(given):
        for key, value in given.get("network", {}).items():
            if network.shape[key] != value:
                raise InputError(
                    f"network.{key}: this has no effect, since {class_name(network)} sets it to "
                    f"{network.shape[key]}."
                )


def initialise(network: nn.Module, config: TrainConfig) -> None:
    """Fill a network with the weights of `init_from`, if there is one."""
    if config.init_from:
        if not (path := network_path(config.init_from, config.variant)).exists():
            raise InputError(f"init_from: there is no {path}. Name a run, a checkpoint or a tier.")
        read_weights(weights_path(path)).fill(network, path)
