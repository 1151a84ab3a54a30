"""Training on the CPU and on any GPU, which take turns: its speed, and how strong `large` gets."""

import tempfile

import numpy as np
import torch
from size import sized
from strength import SEED
from training import FIRST_SEED, pooled
from training_speed import speed

from doublecross.agents import load
from doublecross.arena import play_match
from doublecross.train import train

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
BRIEFLY = ["report.games=0", *sized([], ["steps=500", "rollout.games=16"])]
CONFIGS = [
    "large",
    "large threads=2",
    "selfplay",
    "5x5",
    "selfplay network.width=64",
    "selfplay network.width=96",
    "raw observation=flat",
]


def rate(config, device):
    """After the first updates, which do not overlap."""
    overlap = [] if config.startswith("raw") else ["rollout.overlap_after=0"]
    return speed(*config.split(), "minutes=0.06", f"device={device}", *overlap, *BRIEFLY)[0]


def points(seed):
    with tempfile.TemporaryDirectory() as out:
        train("large", out, ["minutes=0.25", f"seed={seed}", *BRIEFLY])
        players = load(out, seed=SEED), load("doublecross", seed=SEED + 1)
        return play_match(*players, sized(1000, 2)).points


seeds = [points(FIRST_SEED + k) for k in range(sized(5, 1))]
print("`large` after 15 s:", pooled(seeds), *(f"{x.mean():.2f}" for x in seeds), flush=True)
for config in sized(CONFIGS, CONFIGS[:1]):
    turns = [[rate(config, device) for device in DEVICES] for _ in range(sized(2, 1))]
    print(f"| `{config}` |", *(f"{mean:,.0f} |" for mean in np.mean(turns, 0)), flush=True)
