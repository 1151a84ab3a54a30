"""What limits the network on 5x5: the tables and the picture of docs/results.md.

Networks learn from one set of solved positions, and are judged on positions from other games.
Whatever is already in the `--out` folder is not made again.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from designs import Attention, Extended, Parity, Sums
from labelled import BOARD, by_search, labelled
from matplotlib.figure import Figure
from release import released
from safetensors.torch import load_model, save_model

from doublecross.agents import Solver, load
from doublecross.agents.network import Network, evaluate, to_tensors
from doublecross.agents.network.player import predict
from doublecross.arena.match import wilson
from doublecross.core.files import write_atomically
from doublecross.envs.features import encode
from doublecross.train.algorithms.learner import make_optimisers, rate_factor
from doublecross.train.sections import OptimConfig

SMALL, LARGE = range(13, 21), range(21, 24)  # strings
LABELS, STEPS, ROWS, LOOKS = 500_000, 6000, 256, 12
TAUGHT = 20_000  # large positions
SETS = {  # how many positions, of which sizes, from which seed
    "train": (LABELS, SMALL, 2),
    "test": (20_000, SMALL, 1),
    "large test": (4000, LARGE, 3),
}
BASE = {"width": 32, "rounds": 6, "layer": None, "labels": LABELS, "steps": STEPS, "seed": 1}
VARIANTS = {
    "base": {},
    "another seed": {"seed": 2},
    "a tenth of the labels": {"labels": LABELS // 10},
    "twice the steps": {"steps": 2 * STEPS},
    "twice the width": {"width": 64},
    "twice the rounds": {"rounds": 12},
    "attention": {"layer": Attention},
    "parity": {"layer": Parity},
    "sums": {"layer": Sums},
}


def thrown_away(policy, rows):
    """For each won position, whether the favourite line gives up the win."""
    return (rows.policy[np.arange(len(rows)), policy.argmax(1)] == 0)[rows.values > 0]


def errors(network, rows):
    return thrown_away(predict(network, BOARD, rows.positions(BOARD), rows.mask)[0], rows)


def percent(wrong):
    return "{:.1%} ({:.1%} to {:.1%})".format(wrong.mean(), *wilson(wrong.mean(), len(wrong)))


def loss(network, rows):
    """As the trainer's supervision has it: any winning line, each winning line, and the value."""
    inputs = to_tensors(encode(BOARD, rows.positions(BOARD), rows.mask), "cpu")
    logits, values, _ = evaluate(network, inputs)
    policy, log_probs = torch.from_numpy(rows.policy), logits.log_softmax(1)
    liked = policy / policy.amax(1, keepdim=True).clamp(min=1e-9)
    on_any = (log_probs + (liked + 1e-30).log()).logsumexp(1) * policy.any(1)
    on_each = (log_probs * policy).sum(1)
    return -(on_any + on_each / 2).mean() + ((values - torch.from_numpy(rows.values)) ** 2).mean()


def fit(network, draw, steps, optim):
    """Learn from the rows that `draw` gives. Now and then, yield the steps and the seconds."""
    optimisers, seconds = make_optimisers(network, optim), 0
    for step in range(1, steps + 1):
        start = time.process_time()
        network.zero_grad()
        loss(network, draw()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), optim.max_gradient)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * rate_factor(step / steps)
            optimiser.step()
        seconds += time.process_time() - start
        if step % (steps // LOOKS) == 0:
            yield step, seconds


def positions(out, name):
    return labelled(out / f"{name}.npz", *SETS[name])


def curve(out, name, width, rounds, layer, labels, steps, seed):
    """Return rows of steps, seconds, and the share thrown away in training and in the test."""
    path = out / f"{name}.json"
    if not path.exists():
        train, test = positions(out, "train"), positions(out, "test")
        torch.manual_seed(seed)
        rng = np.random.default_rng(seed)
        network = Extended(layer, width, rounds) if layer else Network(width, rounds, cycles=True)
        seen, rows = train.select(slice(len(test))), []
        optim = OptimConfig(learning_rate=0.01)
        for done in fit(
            network, lambda: train.select(rng.integers(labels, size=ROWS)), steps, optim
        ):
            rows.append([*done, errors(network, seen).mean(), errors(network, test).mean()])
            print(name, rows[-1], flush=True)
        save_model(network, path.with_suffix(".safetensors"))
        write_atomically(path, json.dumps(rows).encode())
    return np.array(json.loads(path.read_text()))


def designs(options):
    won = (positions(options.out, "test").values > 0).sum()
    print(f"The test has {won:,} won positions.")
    figure = Figure((9, 4), dpi=110, layout="constrained")
    by_steps, by_time = figure.subplots(1, 2, sharey=True)
    for name in options.only:
        rows = curve(options.out, name, **BASE | VARIANTS[name])
        _, seconds, trained, held_out = rows[-1]
        low, high = wilson(held_out, won)
        print(
            f"| {name} | {seconds:.0f} | {trained:.1%} | {held_out:.1%} ({low:.1%} to {high:.1%}) |"
        )
        by_steps.plot(rows[:, 0], 100 * rows[:, 3], label=name)
        by_time.plot(rows[:, 1] / 60, 100 * rows[:, 3])
    by_steps.set(xlabel="gradient steps", ylabel="won positions thrown away, %")
    by_time.set(xlabel="minutes of one core")
    for axes in (by_steps, by_time):
        axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(options.out / "limits.png")


def teachers(options):
    """Teach `base` the larger positions, by the solver or by a search over its own network."""
    out = options.out
    curve(out, "base", **BASE)
    small, test = positions(out, "train"), positions(out, "large test")

    def base():
        network = Network(BASE["width"], BASE["rounds"], cycles=True)
        load_model(network, out / "base.safetensors")
        return network

    rng, solver = np.random.default_rng(4), Solver(BOARD, megabytes=512)
    policy, _ = by_search(base(), solver, test.positions(BOARD), test.mask, rng)
    print(f"The search itself throws away {percent(thrown_away(policy, test))}.")
    lessons = {
        "no large positions": small,
        "solver": labelled(out / "solved.npz", TAUGHT, LARGE, 5),
        "search": labelled(out / "searched.npz", TAUGHT, LARGE, 5, by_search, base()),
    }
    for name, large in lessons.items():
        network = base()

        def draw(large=large):
            parts = (small, 3 * ROWS // 4), (large, ROWS // 4)
            old, new = (rows.select(rng.integers(len(rows), size=count)) for rows, count in parts)
            return old + new

        list(fit(network, draw, STEPS // 5, OptimConfig(learning_rate=0.001, muon_rate=0.002)))
        print(f"| {name} | {percent(errors(network, test))} |", flush=True)


def players(options):
    """What release 0.2.0's `hard` throws away of both tests, and then each of `--players`."""
    tests = [positions(options.out, name) for name in ("test", "large test")]
    for player in (released("classic", "0.2.0"), *options.players):
        network = load(player, BOARD).network
        print(f"| {player} |", *(f"{percent(errors(network, test))} |" for test in tests))


if __name__ == "__main__":
    parts = {f.__name__: f for f in (designs, teachers, players)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks/limits"))
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--players", nargs="+", default=[], help="runs or tiers, for players")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    parts[options.part](options)
