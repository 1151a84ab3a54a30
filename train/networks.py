"""The network that a run trains: ours in the config's shape, or a user's own."""

import warnings

import torch
from torch import nn

from doublecross.agents.names import TIERS
from doublecross.agents.network import Network, sees_planes
from doublecross.agents.network.custom import Custom, build, class_name, needs_flag
from doublecross.core.errors import InputError
from doublecross.train.config import TrainConfig
from doublecross.train.finetune import shape_of


def make_network(custom: Custom | None, config: TrainConfig) -> tuple[nn.Module, TrainConfig]:
    """Return the network to train, and the config with its class noted."""
    if not isinstance(custom, nn.Module):
        torch.manual_seed(config.seed)
    if custom is None:
        if config.network_class or config.network_arguments:
            raise needs_flag("This config", config.network_class)
        return Network(**config.network.model_dump()), config
    network = build(custom, config.variant, config.network_arguments)
    if sees_planes(network) and len(config.shares) > 1:
        raise InputError("A network on planes trains on one board. Set board, and not boards.")
    name = None if type(network) is Network else class_name(custom)
    return network, config.model_copy(update={"network_class": name})


def in_shape_of_tier(config: TrainConfig) -> TrainConfig:
    """A shipped tier may change shape between releases, so its own wins over the config's."""
    if config.init_from not in TIERS:
        return config
    shape = shape_of(config.init_from, config.variant)
    if shape != config.network:
        message = f"The network keys are left aside, since {config.init_from} has {shape}."
        warnings.warn(message, stacklevel=3)
    return config.model_copy(update={"network": shape})
