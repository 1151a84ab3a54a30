"""What older checkpoints and tiers need in order to open as they did."""

from typing import Any

import torch
from torch import Tensor

from doublecross.agents.sampling import Sampling

EARLIER_SHAPE = {"rounds": 4, "cycles": False}  # of a file that does not say


def supply_margin(network: Any, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Weights of version 1 have no margin head, so this hook supplies one that says 0."""
    for name, parameter in network.margin.named_parameters(f"{prefix}margin"):
        weights.setdefault(name, torch.zeros_like(parameter))


def sampling_to_digest(sampling: Sampling) -> str:
    """Stored tournaments hold digests from before two of the settings existed."""
    unused = {key for key in ("variety", "caution") if not getattr(sampling, key)}
    return sampling.model_dump_json(exclude=unused)
