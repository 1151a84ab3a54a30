"""Each hand-written fast path beside the library code that it replaces. Run it on an idle machine.

python benchmarks/fast_paths.py kernels muon threads
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from env_speed import random_games, speeds, vector
from size import sized

from doublecross.agents import load
from doublecross.agents.network import Network
from doublecross.agents.network.inputs import inputs_for, to_tensors
from doublecross.agents.network.model import evaluate
from doublecross.arena.habits import positions_from_play
from doublecross.envs import VectorEnv
from doublecross.train import load_config
from doublecross.train.algorithms.muon import Muon

CONFIG = load_config("5x5")
COMPILE = sized(torch.compile, lambda function, **_: function)


def compare(work, plays):
    """Print the median time of each, and how many times the first's that is."""
    rates = speeds(*(lambda play=play: (play(), 1)[1] for play in plays.values()), rounds=9)
    for name, rate in zip(plays, rates.T, strict=True):
        ratio = np.median(rates[:, 0] / rate)
        print(f"| {work} | {name} | {1000 / np.median(rate):.3g} ms | {ratio:.2f} |", flush=True)


def kernels():
    """The network of `5x5`, on 256 positions with 32 lines open."""
    network, bot = Network(**CONFIG.network.model_dump()), load("greedy", seed=0)
    games = positions_from_play(bot, 32, 256, np.random.default_rng(0))
    x = to_tensors(inputs_for(network, bot.board, games.positions(), games.drawn == 0), "cpu")
    ways = {
        "our kernels": lambda x: evaluate(network, x),
        "torch": network.heads,
        "torch.compile": COMPILE(network.heads, dynamic=True),
    }

    def learn(way):
        torch.autograd.grad(sum(y.square().mean() for y in way(x)), list(network.parameters()))

    start = time.perf_counter()
    learn(ways["torch.compile"])
    print(f"torch.compile took {time.perf_counter() - start:.0f} s to compile the gradient step.")
    compare("gradient", {name: lambda way=way: learn(way) for name, way in ways.items()})
    with torch.no_grad():
        compare("play", {name: lambda way=way: way(x) for name, way in ways.items()})


def muon():
    """One step on that network's hidden matrices."""
    modules = Network(**CONFIG.network.model_dump()).modules()
    matrices = [m.weight for m in modules if type(m) is torch.nn.Linear and min(m.weight.shape) > 8]
    for matrix in matrices:
        matrix.grad = torch.randn_like(matrix)
    ours, theirs = Muon(matrices, 0.01, 0.03), torch.optim.Muon(matrices, 0.01, 0.03)
    compare("Muon", {"ours": ours.step, "torch.optim.Muon": theirs.step})


def threads():
    """A whole game in each of 4,096 environments."""
    halves = [VectorEnv(2048) for _ in range(2)]
    moves = [random_games(half) for half in halves]
    for half in halves:
        half.reset()

    def pooled():
        for first, second in zip(*moves, strict=True):
            other = pool.submit(halves[1].step, second)
            halves[0].step(first)
            other.result()

    with ThreadPoolExecutor(1) as pool:
        ways = {"our worker pool": vector(4096, threads=2), "ThreadPoolExecutor": pooled}
        compare("two threads", ways | {"one thread": vector(4096)})


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {f.__name__: f for f in (kernels, muon, threads)}
    if not sys.argv[1:] or set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        parts[name]()
