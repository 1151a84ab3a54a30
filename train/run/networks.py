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
from doublecross.envs.board import Board
from doublecross.train.config.keys import TrainConfig


def make_network(custom: Custom | None, config: TrainConfig) -> tuple[nn.Module, TrainConfig]:
    """Return the network to train, and the config with its class noted."""
    if not isinstance(custom, nn.Module):
        torch.manual_seed(config.seed)
    if custom is None and (config.network_class or config.network_arguments):
        raise needs_flag("network", "This config", config.network_class)
    network = our_network(config) if custom is None else _theirs(custom, config)
    if (layout := layout_of(network)) != GRAPH and len(config.shares) > 1:
        raise InputError(f"A network on {layout} trains on one board. Set board, and not boards.")
    name = None if custom is None or type(network) is Network else class_name(custom)
    return network, config.model_copy(update={"network_class": name})


def our_network(config: TrainConfig) -> nn.Module:
    """Return the built-in network for the config's observation, untrained."""
    shape = config.network
    if config.observation == GRAPH:
        return Network(**shape.model_dump())
    return RAW_NETWORKS[config.observation](config.variant, shape.width, shape.rounds, shape.hidden)


def _theirs(custom: Custom, config: TrainConfig) -> nn.Module:
    network = build(custom, config.variant, config.network_arguments)
    if config.observation not in (GRAPH, layout_of(network)):
        raise InputError(
            f"observation is {config.observation}, but {class_name(custom)} takes "
            f"{layout_of(network)}. Give it the attribute observation_layout, or drop that key."
        )
    return network


def initialise(network: nn.Module, source: str, board: Board) -> None:
    """Fill a network with the weights of `init_from`."""
    path = network_path(source, board)
    if not path.exists():
        raise InputError(f"init_from: there is no {path}. Name a run, a checkpoint or a tier.")
    read_weights(weights_path(path)).fill(network, path)
