"""Steps a second, beside OpenSpiel and PettingZoo's connect_four, and how cost grows.

Every step makes an observation and a mask. Moves are drawn up beforehand, except in connect_four.
"""

import time
import tracemalloc

import numpy as np
import pettingzoo
import pyspiel
import torch
from size import sized

from doublecross.envs import VectorEnv, env
from doublecross.envs.tensor import TensorEnv

rng = np.random.default_rng(0)


def speeds(*plays, rounds=15):
    """[rounds, plays] steps a second. Each play returns how many it made, and they take turns."""

    def rate(play):
        steps, start = 0, time.perf_counter()
        while (spent := time.perf_counter() - start) < sized(0.4, 0.01):
            steps += play()
        return steps / spent

    for play in plays:
        play()
    return np.array([[rate(play) for play in plays] for _ in range(sized(rounds, 1))])


def compare(ours, play, theirs, peer):
    rates = speeds(play, peer)
    a, b = np.median(rates, 0)
    low, ratio, high = np.quantile(rates[:, 0] / rates[:, 1], [0.25, 0.5, 0.75])
    print(f"{ours}: {a:,.0f} steps/s; {theirs}: {b:,.0f}; ", end="")
    print(f"{ratio:.2f} times (quartiles {low:.2f} to {high:.2f})", flush=True)


def random_games(games):
    """[L, N] every line of each game, in a random order."""
    return np.ascontiguousarray(rng.random((games.num_envs, games.board.line_count)).argsort(1).T)


def vector(count, board="5x5", threads=1):
    games = VectorEnv(count, board, threads=threads)
    games.reset()
    moves = random_games(games)

    def play():
        for lines in moves:
            games.step(lines)
        return moves.size

    return play


def tensor(count, device, compiled):
    games = TensorEnv(count, device=device)
    games.reset()
    moves = torch.tensor(random_games(games), device=device)
    tuning = {"mode": "reduce-overhead"} if device == "cuda" else {"options": {"cpp.simdlen": 1}}
    tuning = sized(tuning, {"backend": "eager"})
    step = torch.compile(games.step, fullgraph=True, **tuning) if compiled else games.step

    def play():
        for lines in moves:
            terminated = step(lines)[2]
        assert terminated.all()  # this waits for the device
        return moves.numel()

    return play


def openspiel():
    game = pyspiel.load_game("dots_and_boxes", {"num_rows": 5, "num_cols": 5})
    moves = rng.permutation(60).tolist()

    def play():
        state = game.new_initial_state()
        for move in moves:
            state.observation_tensor()
            state.legal_actions_mask()
            state.apply_action(move)
        return len(moves)

    return play


def aec(game):
    order = rng.permutation(game.action_space("player_0").n).tolist()

    def play():
        game.reset()
        steps = 0
        for _ in game.agent_iter():
            observation, _, over, _, _ = game.last()
            while not over and not observation["action_mask"][order[steps % len(order)]]:
                rng.shuffle(order)
            game.step(None if over else order[steps % len(order)])
            steps += not over
        return steps

    return play


def peak_bytes(count):
    tracemalloc.start()
    games = VectorEnv(count)
    games.reset()
    games.step(np.zeros(count, int))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    torch.set_num_threads(1)
    connect_four = pettingzoo.make("aec", "classic/connect_four-v3")
    compare("VectorEnv(4096)", vector(4096), "OpenSpiel", openspiel())
    compare("AEC env", aec(env()), "connect_four", aec(connect_four))
    for count in (4096, 65_536):
        compare(f"VectorEnv({count}, threads=2)", vector(count, threads=2), "one", vector(count))
    device, count = ("cuda", 65_536) if torch.cuda.is_available() else ("cpu", 4096)
    compiled, eager = (tensor(count, device, compiled) for compiled in (True, False))
    compare(f"TensorEnv({count}) on {device}, compiled", compiled, "eager", eager)
    small, large = 1e9 / np.median(speeds(vector(4096), vector(4096, "17x17"), rounds=5), 0)
    print(
        f"60 to 612 lines (17x17): {small:.0f} to {large:.0f} ns a step, {large / small:.1f} times"
    )
    small, large = peak_bytes(4096) / 1e6, peak_bytes(40_960) / 1e6
    print(f"4,096 to 40,960 games: {small:.1f} to {large:.1f} MB, {large / small:.1f} times")
