"""The network that a run trains: ours in the config's shape, or a user's own."""

import warnings

import torch
from torch import nn

from doublecross.agents.names import TIERS
from doublecross.agents.network import Network, Shape
from doublecross.agents.network.custom import Custom, build
from doublecross.agents.network.inputs import GRAPH, layout_of
from doublecross.agents.network.raw import RAW_NETWORKS
from doublecross.core.errors import InputError
from doublecross.core.plugins import class_name, needs_flag
from doublecross.train.config import TrainConfig
from doublecross.train.finetune import architecture_of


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


def in_shape_of_tier(config: TrainConfig) -> TrainConfig:
    """A shipped tier may change shape between releases, so its own wins over the config's."""
    if config.init_from not in TIERS:
        return config
    shape = Shape(**architecture_of(config.init_from, config.variant)["network"])
    if shape != config.network:
        message = f"The network keys are left aside, since {config.init_from} has {shape}."
        warnings.warn(message, stacklevel=3)
    return config.model_copy(update={"network": shape})
