"""A network as one ONNX file. `docs/porting.md` lists its inputs and outputs."""

import json
import logging
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from doublecross.agents.network import Observed
from doublecross.agents.network.inputs import inputs_for, to_tensors
from doublecross.agents.network.model import evaluate
from doublecross.agents.network.weights import Header
from doublecross.core.errors import InputError, argument
from doublecross.envs.board import make_board
from doublecross.envs.rules import Games

OPSET = 18
IR_VERSION = 8  # the lowest that has this opset


class _Masked(nn.Module):
    def __init__(self, network: nn.Module, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self.network = network

    def forward(self, arrays: list[Tensor]) -> tuple[Tensor, Tensor]:
        return evaluate(self.network, self.kind(*arrays))[:2]


def to_graph(network: nn.Module, header: Header) -> bytes:
    """Export logits and value for any batch size."""
    # An example of one game would fix the batch size at one.
    board = header.variant if header.shape is None else make_board("3x3")
    games = Games.new(board, 3)
    inputs = inputs_for(network, board, games.positions(), games.drawn == 0)
    by_string = {0: "strings"}
    by_line = {0: "games"} | ({1: "lines"} if header.shape else {})
    axes = [by_string] * 4 + [{0: "junctions"}, by_line, {0: "games"}, by_line]
    if isinstance(inputs, Observed):
        axes = [{0: "games"}] * 2
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Masked(network, type(inputs)).eval(),
                (list(to_tensors(inputs, "cpu")),),
                input_names=inputs._fields,
                output_names=["logits", "value"],
                dynamic_shapes=(axes,),
                opset_version=OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise InputError(
            f"ONNX cannot express this network: {cause}\nAdd {argument('onnx', False)}."
        ) from error
    finally:
        logger.setLevel(level)
    assert program
    model = program.model_proto
    model.ir_version = IR_VERSION
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        # Notes of a later IR, among them stack traces with the exporting machine's paths.
        part.ClearField("metadata_props")
    return bytes(model.SerializeToString())


def with_header(graph: bytes, header: Header) -> bytes:
    model = onnx.load_from_string(graph)
    model.metadata_props.add(key="doublecross", value=json.dumps(header.model_dump()))
    return bytes(model.SerializeToString())
