"""Finding moves that lead to a position, for programs that can only be told a game move by move."""

import numpy as np

from doublecross.core.errors import InputError
from doublecross.envs.rules import Games

_TRIES = 10_000


def some_history(game: Games) -> list[int]:
    """Return lines that give one classic game's drawn lines, owners of boxes and mover.

    The order of the lines decides who gets each box, so not any order will do. This takes moves
    back at random, each one that the rules allow, and tries again if that does not reach the start.
    """
    board = game.board
    rng = np.random.default_rng(0)
    cells = [{*sides} - {board.cell_count} for sides in board.line_cells.tolist()]
    for _ in range(_TRIES):
        owners = {cell: seat for cell, seat in enumerate(game.owners[0].tolist()) if seat >= 0}
        mover = int(game.to_play[0])
        left = rng.permutation(np.flatnonzero(game.drawn[0] != board.start_drawn)).tolist()
        taken_back = []
        while True:
            # The last line closed whatever boxes it borders, so they must all be the mover's.
            fits = (n for n in left if all(owners.get(cell, mover) == mover for cell in cells[n]))
            if (line := next(fits, None)) is None:
                break
            left.remove(line)
            taken_back.append(line)
            if not [owners.pop(cell) for cell in cells[line] if cell in owners]:
                mover = 1 - mover
        if not (left or mover):
            return taken_back[::-1]
    raise InputError("No game was found that leads to this position, with its boxes and its mover.")
