"""A network as one ONNX file. `docs/tiers.md` lists its inputs and outputs."""

import json
import logging
import warnings

import torch
from torch import Tensor, nn

from doublecross.agents.network import MASKED, Header
from doublecross.envs.board import make_board
from doublecross.envs.features import Features, encode
from doublecross.envs.rules import Games


class _Masked(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, arrays: list[Tensor]) -> tuple[Tensor, Tensor]:
        features = Features(*arrays)
        logits, value, *_ = self.network(features)
        return logits.masked_fill(~features.mask, MASKED), value


def to_onnx(network: nn.Module, header: Header) -> bytes:
    """Export logits and value for any batch size, with the tier's header as metadata."""
    # An example of one game would fix the batch size at one.
    board = header.variant if header.shape is None else make_board("3x3")
    example = [torch.from_numpy(x) for x in encode(board, Games.new(board, 3).positions())]
    by_string = {0: "strings"}
    by_line = {0: "games"} | ({1: "lines"} if header.shape else {})
    axes = [by_string] * 4 + [{0: "junctions"}, by_line, {0: "games"}, by_line]
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Masked(network).eval(),
                (example,),
                input_names=Features._fields,
                output_names=["logits", "value"],
                dynamic_shapes=(axes,),
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program
    model = program.model_proto
    for node in model.graph.node:
        node.ClearField("metadata_props")  # stack traces, with the exporting machine's paths
    model.metadata_props.add(key="doublecross", value=json.dumps(header.model_dump()))
    return bytes(model.SerializeToString())
