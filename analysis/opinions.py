"""What a network thinks of positions, beside the exact values where those are cheap."""

import numpy as np
from scipy.special import softmax

from doublecross.agents.network.player import NetworkPlayer, predict
from doublecross.agents.player import Player
from doublecross.agents.sampling import within
from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.analysis.findings import Opinion
from doublecross.core.errors import InputError
from doublecross.envs.choices import choices
from doublecross.envs.notation import line_names
from doublecross.envs.rules import Games

_NODES = 20_000  # for each position


def opinions(player: Player, games: Games) -> list[Opinion]:
    """Return one for each unfinished game."""
    if not isinstance(player, NetworkPlayer):
        raise InputError(f"{player.name} has no policy to show. Name a run or a tier.")
    player.check(games)
    board, positions, solver = games.board, games.positions(), Solver(games.board, megabytes=16)
    mask = choices(board, games.drawn, player.sampling.narrow)
    _, values = predict(player.network, board, positions, mask)
    policies = softmax(within(mask, player.logits(positions, mask)).astype(float), 1)
    cheap = (games.drawn == 0) & solver.within_reach(positions, _NODES / 64)[:, None]
    margins = solver.line_margins(positions, cheap, nodes=_NODES)
    names, found = line_names(board), []
    for value, policy, exact, drawn in zip(values, policies, margins, games.drawn, strict=True):
        lines = np.flatnonzero(drawn == 0)
        chances = {names[line]: float(policy[line]) for line in lines}
        solved = lines if (exact[lines] != UNSOLVED).all() else ()
        known = {names[line]: int(exact[line]) for line in solved}
        found.append(Opinion(float(np.nan_to_num(value).clip(-1, 1)), chances, known))
    return found
