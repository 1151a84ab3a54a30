"""Checkpoint and tier files: safetensors with a JSON header. Loading one never runs code."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import safetensors
import safetensors.torch
import torch
from pydantic import Field, ValidationError
from torch import Tensor, nn

from doublecross.agents.network.model import Network
from doublecross.core.errors import InputError
from doublecross.core.files import check_version, parse_json, write_atomically
from doublecross.core.settings import Section
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, make_board

VERSION = 1
_NETWORK = "network."


class Shape(Section):
    """The size of our own network."""

    width: int = Field(32, ge=4, le=1024)
    rounds: int = Field(4, ge=1, le=32)
    hidden: int = Field(128, ge=4, le=4096)


class Sampling(Section):
    """How logits become a line."""

    narrow: bool = True  # choose within the narrowed mask
    temperature: float = Field(0, ge=0, le=1000)  # 0 takes the best logit
    greed: float = Field(0, ge=0, le=1000)  # added to the logit of a capture or a safe line
    lapse: float = Field(0, ge=0, le=1)  # the chance of any open line instead


class Header(Section):
    """What a file says about itself."""

    version: int = VERSION
    kind: Literal["checkpoint", "tier"]
    board: str
    misere: bool
    extra_turn: bool
    start: str
    shape: Shape | None  # None for a user's own network
    sampling: Sampling
    steps: int
    config: dict[str, Any]
    card: dict[str, Any] | None = None  # a tier's measurements
    state: Any = None  # what resuming needs besides the tensors

    @property
    def variant(self) -> Board:
        rules: Any = self.model_dump(include={"misere", "extra_turn", "start"})
        return make_board(self.board, **rules)


class Weights(NamedTuple):
    header: Header
    network: Mapping[str, Tensor]
    state: Mapping[str, Tensor] = {}

    def fill(self, network: nn.Module | None, source: object) -> nn.Module:
        """Load the weights into `network`, or into a new one of ours."""
        if network is None:
            if self.header.shape is None:
                raise InputError(
                    f"{source} holds a custom network. Load it from Python, with "
                    "load(path, network=YourNetwork())."
                )
            with torch.random.fork_rng([]):  # leave the caller's random numbers alone
                network = Network(**self.header.shape.model_dump())
        try:
            network.load_state_dict(self.network)
        except RuntimeError as error:
            raise InputError(
                f"The weights in {source} do not fit this network. Theirs: {self.header.shape}."
            ) from error
        return network


def _checksum(header: str, tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()


def write_weights(path: PathLike, weights: Weights) -> None:
    tensors = {_NETWORK + name: tensor for name, tensor in weights.network.items()}
    tensors |= weights.state
    tensors = {name: t.detach().cpu().contiguous().clone() for name, t in tensors.items()}
    header = json.dumps(weights.header.model_dump())
    metadata = {"doublecross": header, "sha256": _checksum(header, tensors)}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def read_weights(path: PathLike) -> Weights:
    """Read a checkpoint or a tier, and refuse one that is damaged, foreign or too new."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if "doublecross" not in metadata:
                raise InputError(f"{path} is not a doublecross checkpoint or tier.")
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(
            f"{path} is cut short, damaged or not a safetensors file ({error}). Use another copy."
        ) from error
    fields = parse_json(metadata["doublecross"], path)
    check_version(fields.get("version") if isinstance(fields, dict) else None, VERSION, path)
    if metadata.get("sha256") != _checksum(metadata["doublecross"], tensors):
        raise InputError(f"{path} is damaged: its checksum is wrong. Use another copy.")
    try:
        header = Header.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{path} has a bad header: {problem['loc']}: {problem['msg']}.") from None
    ours = [name for name in tensors if name.startswith(_NETWORK)]
    return Weights(header, {n.removeprefix(_NETWORK): tensors.pop(n) for n in ours}, tensors)
