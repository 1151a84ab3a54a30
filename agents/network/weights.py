"""Checkpoint and tier files: safetensors with a JSON header. Loading one never runs code."""

import hashlib
import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import safetensors
import safetensors.torch
import torch
from pydantic import Field, ValidationError
from torch import Tensor, nn

from doublecross.agents.checkpoints import DamagedCheckpointWarning, checkpoints, weights_path
from doublecross.agents.network.custom import Networks, build, pick
from doublecross.agents.network.migrations import EARLIER_SHAPE, sampling_to_digest
from doublecross.agents.network.model import Network, Shape
from doublecross.agents.network.raw import RAW_NETWORKS
from doublecross.agents.sampling import Sampling
from doublecross.core.errors import InputError
from doublecross.core.files import NewerFormatError, parse_stored, write_atomically
from doublecross.core.settings import Section, check_keys
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, make_board

VERSION = 3
_NETWORK = "network."
_JSON_STARTS = 8  # in a safetensors file, after its own length


class Shared(Section):
    """Where a tier's weights are: in another file of the same folder."""

    file: str = Field(pattern=r"^\w[\w.-]*$")
    sha256: str  # of those weights alone


class Header(Section):
    """What a file says about itself."""

    version: int = VERSION
    kind: Literal["checkpoint", "tier"]
    board: str
    misere: bool
    extra_turn: bool
    start: str
    shape: Shape | None  # of our graph network; `config` describes any other
    sampling: Sampling
    steps: int
    config: dict[str, Any]
    card: dict[str, Any] | None = None  # what its run learnt from, and a tier's measurements
    shares: Shared | None = None  # in place of weights of its own
    state: Any = None  # what resuming needs besides the tensors

    @property
    def variant(self) -> Board:
        """The board and the rules that it was trained on."""
        rules: Any = self.model_dump(include={"misere", "extra_turn", "start"})
        return make_board(self.board, **rules)

    @property
    def network_shape(self) -> Shape:
        """What the run's `network` keys were, whichever network it had."""
        keys = EARLIER_SHAPE | self.config.get("network", {})
        return self.shape or check_keys(Shape, keys, "the file's network")

    @property
    def raw_layout(self) -> str | None:
        """`flat` or `planes`, if the weights are those of our network for that observation."""
        layout = str(self.config.get("observation"))
        return layout if layout in RAW_NETWORKS and not self.config.get("network_class") else None


class Weights(NamedTuple):
    """What a checkpoint or a tier holds."""

    header: Header
    network: Mapping[str, Tensor]
    state: Mapping[str, Tensor] = {}

    def fill(self, network: Networks, source: object, board: Board | None = None) -> nn.Module:
        """Load the weights into a module, or into a new one: ours, or of a given class."""
        if not isinstance(network, nn.Module):
            with torch.random.fork_rng([]):  # leave the caller's random numbers alone
                network = self._untrained(network, source, board or self.header.variant)
        wanted = network.state_dict()
        for name, tensor in self.network.items():
            # Loading converts silently, and the oldest files' checksum does not cover types.
            if name in wanted and wanted[name].is_floating_point() != tensor.is_floating_point():
                raise InputError(
                    f"{source} is damaged: {name} is {tensor.dtype}. Use another copy."
                )
        try:
            network.load_state_dict(self.network)
        except RuntimeError as error:
            raise InputError(
                f"The weights in {source} do not fit this network. Theirs: {self._described}."
            ) from error
        return network

    def _untrained(self, networks: Networks, source: object, board: Board) -> nn.Module:
        if self.header.shape:
            return Network(**self.header.shape.model_dump())
        config, shape = self.header.config, self.header.network_shape
        if layout := self.header.raw_layout:
            return RAW_NETWORKS[layout](board, shape.width, shape.rounds, shape.hidden)
        custom = pick(networks, source, config.get("network_class"))
        return build(custom, board, shape, config.get("network_arguments") or {})

    @property
    def _described(self) -> object:
        header = self.header
        kind = header.raw_layout or header.config.get("network_class", "custom")
        return header.shape or f"{kind} on {header.board}"

    def digest(self) -> str:
        """A hash of all that decides how these weights play."""
        return _checksum(sampling_to_digest(self.header.sampling), self.network)

    def sharing(self, file: str) -> "Weights":
        """The same tier, with its weights left to a file beside it."""
        shares = Shared(file=file, sha256=_checksum("", self.network))
        return Weights(self.header.model_copy(update={"shares": shares}), {})

    def to_bytes(self) -> bytes:
        """Return the safetensors file."""
        tensors = {_NETWORK + name: tensor for name, tensor in self.network.items()}
        tensors |= self.state
        tensors = {name: t.detach().cpu().contiguous().clone() for name, t in tensors.items()}
        header = json.dumps(self.header.model_dump() | {"version": VERSION})
        sums = {"sha256": _checksum(header, tensors), "layout_sha256": _layout_checksum(tensors)}
        return safetensors.torch.save(tensors, {"doublecross": header, **sums})


def _checksum(header: str, tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(tensors):
        if tensors[name].numel():
            digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def _layout_checksum(tensors: Mapping[str, Tensor]) -> str:
    layout = [(name, str(tensors[name].dtype), tensors[name].shape) for name in sorted(tensors)]
    return hashlib.sha256(json.dumps(layout).encode()).hexdigest()


def write_weights(path: PathLike, weights: Weights) -> None:
    """Write `weights` to the file `path`, whole or not at all."""
    write_atomically(path, weights.to_bytes())


def _unreadable(path: PathLike) -> str:
    """Say why safetensors could not open a file."""
    try:
        with open(path, "rb") as file:
            start = file.read(_JSON_STARTS + 1)
    except FileNotFoundError:
        return f"There is no file {path}. Check the path."
    except OSError as error:
        return f"Cannot read {path}: {error.strerror}."
    if start.startswith(b"PK\x03\x04"):
        return (
            f"{path} is a zip archive, such as Stable-Baselines3 and torch.save write, and not a "
            "safetensors file. To play that model, wrap it as python:module.Class:path=FILE."
        )
    if start[_JSON_STARTS:] in (b"", b"{"):
        return f"{path} is cut short or damaged. Use another copy."
    return f"{path} is not a safetensors file. Name a run folder, a checkpoint or a tier."


def read_weights(path: PathLike) -> Weights:
    """Return what the checkpoint or the tier at `path` holds.

    Raises:
        InputError: The file is damaged, is not ours, or is from a later release.
    """
    weights = _read_file(path)
    if not (shares := weights.header.shares):
        return weights
    home = Path(path).with_name(shares.file)
    network = _read_file(home).network if home.exists() else {}
    if _checksum("", network) != shares.sha256:
        raise InputError(
            f"{path} shares its weights with {shares.file}, which is missing or has changed. "
            "Keep the two together, or export the tier again."
        )
    return Weights(weights.header.model_copy(update={"shares": None}), network)


def _read_file(path: PathLike) -> Weights:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if "doublecross" not in metadata:
                raise InputError(f"{path} is not a doublecross checkpoint or tier.")
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(_unreadable(path)) from error
    fields = parse_stored(metadata["doublecross"], VERSION, path)
    layout = _layout_checksum(tensors)
    same_layout = metadata.get("layout_sha256", layout) == layout  # release 0.1.0 wrote none
    if not same_layout or metadata.get("sha256") != _checksum(metadata["doublecross"], tensors):
        raise InputError(f"{path} is damaged: its checksum is wrong. Use another copy.")
    if isinstance(fields.get("shape"), dict):
        fields["shape"] = EARLIER_SHAPE | fields["shape"]
    try:
        header = Header.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{path} has a bad header: {problem['loc']}: {problem['msg']}.") from None
    ours = [name for name in tensors if name.startswith(_NETWORK)]
    return Weights(header, {n.removeprefix(_NETWORK): tensors.pop(n) for n in ours}, tensors)


def readable(paths: Iterable[Path]) -> Iterator[tuple[Path, Weights]]:
    """Yield the files that are whole, and warn of each other one. If none is whole, refuse them."""
    damage = []
    found = False
    for path in paths:
        try:
            weights = read_weights(path)
        except NewerFormatError:
            raise
        except InputError as error:
            damage.append(error)
        else:
            found = True
            yield path, weights
    if damage and not found:
        raise damage[0]
    for skipped in damage:
        warnings.warn(f"Skipped: {skipped}", DamagedCheckpointWarning, stacklevel=2)


def latest_header(path: Path) -> Header:
    """Return the header of a file, or of the latest whole checkpoint of a run."""
    _, weights = next(readable(checkpoints(path)[::-1] or [weights_path(path)]))
    return weights.header
