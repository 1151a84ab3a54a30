"""Write release 0.2.0's classic `hard` at twice its width, with the same outputs.

Every channel gets a twin, and the two share its outgoing weights unevenly, so that training parts
them. This is Net2WiderNet, from Chen, Goodfellow and Shlens (2016). `wide.yaml` trains it.
"""

import argparse
from pathlib import Path

import torch
from release import released
from torch import nn

from doublecross.agents.network import Network, Weights, read_weights, write_weights


def widened(network):
    width = network.shape["width"]
    wide = Network(**network.shape | {"width": 2 * width})
    twins = torch.arange(2 * width) % width

    def sources(old, new):
        """The old index of each new one. The strings' channels come first, once or twice over."""
        blocks = (new - old) // width
        doubled = [twins + block * width for block in range(blocks)]
        return torch.cat([*doubled, torch.arange(blocks * width, old)])

    for name, new in wide.state_dict().items():
        old = network.state_dict()[name]
        for axis, sizes in enumerate(zip(old.shape, new.shape, strict=True)):
            old = old.index_select(axis, sources(*sizes))
        new.copy_(old)
    for narrow, layer in zip(network.modules(), wide.modules(), strict=True):
        if isinstance(layer, nn.Linear) and layer.in_features > narrow.in_features:
            shares = torch.rand(layer.out_features, width)
            layer.weight.data[:, : 2 * width] *= torch.cat([shares, 1 - shares], 1)
    return wide


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/wide.safetensors"))
    torch.manual_seed(0)
    hard = read_weights(released("classic", "0.2.0"))
    wide = widened(hard.fill(None, "hard"))
    shape = hard.header.shape.model_copy(update=wide.shape)
    header = hard.header.model_copy(update={"shape": shape, "card": None, "state": None})
    write_weights(parser.parse_args().out, Weights(header, wide.state_dict()))
