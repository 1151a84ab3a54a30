"""Where a run keeps its checkpoints. Finding them needs no torch."""

from pathlib import Path

from doublecross.core.errors import InputError


class DamagedCheckpointWarning(UserWarning):
    """A checkpoint could not be read, so the work goes on without it."""


def checkpoint_path(run: Path, steps: int) -> Path:
    return run / "checkpoints" / f"step-{steps:012}.safetensors"


def checkpoint_steps(path: Path) -> int:
    return int(path.stem.removeprefix("step-"))


def checkpoints(run: Path) -> list[Path]:
    """Return a run's checkpoints, the oldest first."""
    return sorted((run / "checkpoints").glob(f"step-{'[0-9]' * 12}.safetensors"))


def weights_path(path: Path) -> Path:
    """Return the file itself, or the latest checkpoint of a run folder."""
    if not path.is_dir():
        return path
    if found := checkpoints(path):
        return found[-1]
    raise InputError(f"{path} has no checkpoints. Name a run folder or a .safetensors file.")
