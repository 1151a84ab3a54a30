"""Scores from the empty board, seats alternating: the tables of docs/results.md.

python benchmarks/strength.py bots tiers mask elsewhere variants levels memory
python benchmarks/strength.py perfect expert speed master shapes truth exploitability openspiel
"""

import itertools
import sys
import time

import numpy as np
from size import sized

from doublecross.agents import Solver, load
from doublecross.agents.names import LEVELS
from doublecross.arena import best_response, evaluate, play_match, tournament
from doublecross.arena.habits import positions_from_play, thrown_away
from doublecross.arena.match import wilson
from doublecross.arena.memoriser import memorised
from doublecross.cli.common import with_interval
from doublecross.envs import make_board, random_shapes
from doublecross.envs.chains import pruned_mask

SEED = 20261225  # no checkpoint was chosen on this
NO_LIMIT = 10**12  # nodes
SMALL = sized(("2x2", "2x3", "3x3"), ["2x2"])
TIERS = "hard", "medium", "easy"
VARIANTS = {"misere": True}, {"extra_turn": False}, {"misere": True, "extra_turn": False}
SECONDS = sized(0.1, 0.001)  # a tenth of the expert's default, to keep the matches short


def score(a, b, board, games=1000, seed=SEED, opening=0, **rules):
    games = sized(games, 2)
    standings = tournament([a, b], board=board, games=games, seed=seed, opening=opening, **rules)
    line = "{score:.3f} ({score_low:.3f} to {score_high:.3f}) | {wins}-{draws}-{losses}"
    pair = standings.summary["pairs"][0]
    print(f"| {standings.config.variant} | {a} | {b} | {line.format_map(pair)} |", flush=True)
    return pair["score"]


def bots():
    score("doublecross", "greedy", "5x5")
    score("chainrule", "doublecross", "5x5")
    score("solver", "doublecross", "5x5", 200)


def tiers():
    for board in ("3x3", "4x4", "5x5"):
        for bot in ("doublecross", "chainrule"):
            score("hard", bot, board)
    score("hard", "solver", "5x5")
    score("hard", "solver", sized("7x7", "2x2"), 500, opening=None)


def mask():
    """How much of `hard` is the script that prunes its moves."""
    hard, bot = load("hard", seed=SEED), load("doublecross", seed=SEED + 1)
    turns = play_match(hard, bot, sized(1000, 2)).decisions(0)
    offered = np.concatenate([pruned_mask(hard.board, games.drawn).sum(1) for games, _ in turns])
    print(f"The mask leaves one line on {(offered == 1).mean():.0%} of hard's moves.")
    hard.sampling = hard.sampling.model_copy(update={"narrow": False})
    points = play_match(hard, bot, sized(1000, 2)).points
    low, high = wilson(points.mean(), len(points))
    print(f"Without it, hard scores {points.mean():.3f} ({low:.3f} to {high:.3f}).")


def elsewhere():
    for board in sized(("6x6", "7x7", "8x8", "9x9", "12x12", "4x9", "tri5", "tri8"), ["tri5"]):
        score("hard", "doublecross", board, 500)


def shapes():
    """On 20 shapes that no network has seen: the score, and that of whoever moves first."""
    scores = []
    for board in random_shapes(sized(20, 2), (15, 50), SEED):
        points = play_match(
            load("hard", board, SEED), load("doublecross", board, SEED + 1), sized(200, 2)
        ).points
        scores.append(points.mean())
        print(
            f"| {board.name} | {points.mean():.3f} | {points[::2].mean():.2f} as first |",
            flush=True,
        )
    print(f"The mean is {np.mean(scores):.3f}, and the least {min(scores):.3f}.")


def variants():
    for rules, board in itertools.product(VARIANTS, sized(("4x4", "5x5"), ["2x2"])):
        score("hard", "solver", board, 200, **rules)


def levels():
    """Each level against the one below, on the boards that did not place them."""
    for board, games in sized([("3x3", 1000), ("4x4", 500), ("9x9", 200)], [("3x3", 2)]):
        players = [load(level, board, SEED + k) for k, level in enumerate(LEVELS)]
        steps = [play_match(b, a, games).points.mean() for a, b in itertools.pairwise(players)]
        print(
            f"| {board} | {games} | " + " | ".join(f"{step:.2f}" for step in steps) + " |",
            flush=True,
        )


def memory():
    """A player that knows five wins against `hard`, with and without its variety."""
    for board, name in itertools.product(("3x3", "4x4", "5x5"), ("hard", "hard:variety=0")):
        target, scout = load(name, board, SEED), load("hard:temperature=1", board, SEED + 1)
        # Much depends on which wins it happens to know, so each of ten has its own.
        points = [memorised(target, scout, sized(50, 2), SEED + k) for k in range(sized(10, 1))]
        print(
            f"| {board} | {name} | {np.mean(points):.2f} ({min(points):.2f} to {max(points):.2f}) |"
        )
    score("hard:variety=0", "solver", "5x5")


def perfect():
    for tier in ("easy", "medium", "hard"):
        score(tier, "perfect", "3x3")
        score(tier, "perfect", sized("4x4", "2x2"), 200)


def expert():
    score(f"expert:seconds={SECONDS}", "hard", "5x5", 60)
    score(f"expert:seconds={SECONDS}", "chainrule", sized("9x9", "2x2"), 100)


def master():
    for board, games in sized([("5x5", 400), ("7x7", 100), ("12x12", 20)], [("2x2", 2)]):
        score("master", "hard", board, games, opening=None)
    score("master", "solver", sized("5x5", "2x2"), 200, opening=None)
    start = time.perf_counter()
    score("hard:visits=16", "hard", "5x5", opening=None)
    print(f"That last match took {time.perf_counter() - start:.1f} s.")
    rng, solver = np.random.default_rng(SEED), Solver("5x5", megabytes=256)
    for lines in sized((30, 34, 38), [20]):
        games = positions_from_play(
            load("hard:temperature=1", seed=SEED), lines, sized(600, 9), rng
        )
        for name in ("hard", "master"):
            lost = thrown_away(load(name, seed=SEED), games, solver, NO_LIMIT)
            interval = "({:.1%} to {:.1%})".format(*wilson(lost.mean(), len(lost)))
            print(f"| {name} | {lines} open | {lost.mean():.1%} {interval} of {len(lost)} |")


def truth():
    """The tiers on the test set and against the field."""
    for board, tier in itertools.product(sized(("3x3", "4x4", "5x5", "7x7"), ["3x3"]), TIERS):
        found = evaluate(tier, board, seed=SEED, games=sized(200, 2), exploit=False).summary
        print(f"| {board} | `{tier}` | {_errors(found)} | {with_interval(found, 'elo', '.0f')} |")
        for phase in found["by_phase"] if board in ("5x5", "7x7") and tier == "hard" else ():
            print(f"  {phase['least_open']} to {phase['most_open']} open: {_errors(phase)} |")


def _errors(found):
    return (
        f"{with_interval(found, 'blunder_rate', '.1%')} | {with_interval(found, 'regret', '.2f')}"
    )


def exploitability():
    for name in ("hard", "medium", "doublecross", "random"):
        for board in SMALL:
            start = time.perf_counter()
            response = best_response(name, board)
            seconds = time.perf_counter() - start
            print(
                f"| {name} | {board} | {response.exploitability:.4f} | {seconds:.0f} s |",
                flush=True,
            )
    for rules in VARIANTS:
        boards = [make_board(name, **rules) for name in SMALL]
        print(rules, *(f"{best_response('hard', board).exploitability:.4f}" for board in boards))


def openspiel():
    """Against OpenSpiel's tree search, with random rollouts."""
    from doublecross.adapters.openspiel import MCTS

    for (simulations, games), tier in itertools.product(
        sized([(1000, 100), (10_000, 40)], [(2, 2)]), TIERS
    ):
        points = play_match(load(tier, seed=SEED), MCTS("5x5", simulations, SEED), games).points
        low, high = wilson(points.mean(), games)
        print(
            f"| {tier} | {simulations} | {points.mean():.3f} ({low:.3f} to {high:.3f}) |",
            flush=True,
        )


def speed():
    for players, games in ((["greedy", "doublecross"], 10_000), (["hard", "medium"], 1000)):
        tournament(players, games=2)
        start = time.perf_counter()
        played = tournament(players, games=sized(games, 2)).summary["games"]
        print(f"{played:,} games of {' and '.join(players)}: {time.perf_counter() - start:.2f} s")


PARTS = bots, tiers, mask, elsewhere, variants, levels, memory, perfect, expert, speed
PARTS += master, shapes, truth, exploitability, openspiel

if __name__ == "__main__":
    parts = {f.__name__: f for f in PARTS}
    if not sys.argv[1:] or set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        parts[name]()
