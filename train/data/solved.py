"""Reading a dataset of solved positions. `docs/studies.md` describes the file."""

from typing import Any
from zipfile import BadZipFile

import numpy as np

from doublecross.core.checks import MEMORY, as_array
from doublecross.core.errors import InputError
from doublecross.core.files import check_version
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.rules import Positions, as_positions

VERSION = 1
DRAWN = np.iinfo(np.int16).min  # the margin of a line that is not open
_DAMAGE = OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile


def read_dataset(path: PathLike) -> tuple[Board, Positions, Array]:
    """Return a dataset's board, its positions and the margins of their lines."""
    try:
        with np.load(path) as file:
            if sum(part.file_size for part in file.zip.infolist()) > MEMORY / 2:
                raise InputError("It would not fit in memory")
            check_version(file["version"].item(), VERSION, "It")
            rules: Any = {key: file[key].item() for key in Rules.__annotations__}
            board = make_board(str(file["board"]), **rules)
            positions = as_positions(board, Positions(file["drawn"], file["lead"]))
            margins = as_array("Its margins", file["margins"], *positions.drawn.shape)
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be read as a dataset: {error}") from None
    return board, positions, np.where(positions.drawn, DRAWN, margins)
