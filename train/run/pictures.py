"""What TensorBoard shows as images: a game, and the network's view of some fixed positions."""

import functools

import numpy as np

from doublecross.agents.names import load
from doublecross.agents.network.inputs import GRAPH, layout_of
from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.solver import Solver
from doublecross.analysis.opinions import opinions
from doublecross.arena.match import Match, play_match
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.chains import line_facts
from doublecross.envs.position import Position
from doublecross.envs.render import picture
from doublecross.envs.rules import WAIT

_LARGEST = 25  # boxes. A larger board's lessons are shown on 5x5.
_GAMES = 40  # among which to look for them
_NODES = 100


def game_picture(match: Match, opponent: str) -> Array:
    """One game, at the middle and at the end."""
    moves = match.moves[0][match.moves[0] != WAIT]
    stages = (Position(match.board, moves[:n]) for n in (len(moves) * 11 // 20, len(moves)))
    return np.hstack([np.array(picture(stage, ("network", opponent))) for stage in stages])


def opinion_pictures(player: NetworkPlayer) -> dict[str, Array]:
    board = player.board
    if board.cell_count > _LARGEST:
        if layout_of(player.network) != GRAPH:
            return {}
        board = make_board("5x5", **board.rules)
        player = NetworkPlayer(board, player.network, player.sampling)
    return {
        f"policy/{name}": np.array(picture(position, **opinion.marks(board)))
        for name, position in _lessons(board).items()
        for opinion in opinions(player, position.games)
    }


@functools.cache
def _lessons(board: Board) -> dict[str, Position]:
    """Find won positions in which most lines lose, in games of `greedy` against itself."""
    match = play_match(load("greedy", board, 0), load("greedy", board, 1), _GAMES)
    solver, found = Solver(board, megabytes=16), dict[str, Position]()
    for moves in match.moves:
        history = Position(board, moves[moves != WAIT]).history()
        (stages,) = (solver.within_reach(history.positions(), _NODES) & ~history.over).nonzero()
        positions = history.positions(stages)
        wins = solver.line_margins(positions, clip=1, nodes=100 * _NODES) > 0
        facts, few = line_facts(board, positions.drawn), 3 * wins.sum(1) <= positions.open_lines
        calm, deals = ~facts.closes.any(1), wins[np.arange(len(wins)), facts.deal]
        kinds = {"ending": wins.any(1)}
        if board.classic:
            kinds = {
                "double_deal": (facts.deal >= 0) & deals & ~(wins & (facts.closes > 0)).any(1),
                "fight_for_control": calm
                & (wins & facts.safe).any(1)
                & (~wins & facts.safe).any(1),
                "which_chain": calm & ~facts.safe.any(1) & wins.any(1),
            }
        for name, fits in kinds.items():
            for stage in stages[fits & few][: name not in found]:
                found[name] = Position(board, moves[:stage])
        if len(found) == len(kinds):
            break
    return found
