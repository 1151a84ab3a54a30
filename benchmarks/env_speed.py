"""Steps a second on one core, beside OpenSpiel and PettingZoo's connect_four, and how cost grows.

Every step makes an observation and a mask. Moves are drawn up beforehand, except in connect_four.
"""

import time
import tracemalloc

import numpy as np
import pettingzoo
import pyspiel

from doublecross.envs import VectorEnv, env

rng = np.random.default_rng(0)


def speed(play_some, seconds=1.0):
    """The median of five timings of a function that returns how many steps it made."""
    play_some()
    rates = []
    for _ in range(5):
        steps, start = 0, time.perf_counter()
        while (spent := time.perf_counter() - start) < seconds:
            steps += play_some()
        rates.append(steps / spent)
    return float(np.median(rates))


def vector(count, board):
    games = VectorEnv(count, board)
    games.reset()
    lines = games.board.line_count
    moves = np.ascontiguousarray(rng.random((count, lines)).argsort(1).T)

    def play():
        for step in moves:
            games.step(step)
        return count * lines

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
    for ours, play, theirs, peer in [
        ("VectorEnv(4096)", vector(4096, "5x5"), "OpenSpiel", openspiel()),
        (
            "AEC env",
            aec(env()),
            "connect_four",
            aec(pettingzoo.make("aec", "classic/connect_four-v3")),
        ),
    ]:
        a, b = speed(play), speed(peer)
        print(f"{ours}: {a:,.0f} steps/s; {theirs}: {b:,.0f}; {a / b:.1f} times")
    small, large = (1e9 / speed(vector(4096, board), 0.5) for board in ("5x5", "17x17"))
    print(
        f"60 to 612 lines (17x17): {small:.0f} to {large:.0f} ns a step, {large / small:.1f} times"
    )
    small, large = peak_bytes(4096) / 1e6, peak_bytes(40_960) / 1e6
    print(f"4,096 to 40,960 games: {small:.1f} to {large:.1f} MB, {large / small:.1f} times")
