"""Steps a second of training on the CPU and on any GPU, which take turns."""

import numpy as np
import torch
from size import sized
from training_speed import speed

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
LENGTH = sized(["minutes=0.07"], ["steps=500", "rollout.games=16"])
CONFIGS = [
    "selfplay",
    "5x5",
    "selfplay network.width=64",
    "selfplay network.width=96",
    "selfplay network.width=256",
    "large",
    "raw observation=flat",
]

for config in sized(CONFIGS, CONFIGS[:1]):
    keys = [*config.split(), *LENGTH, "report.games=0"]
    turns = [[speed(*keys, f"device={name}")[0] for name in DEVICES] for _ in range(sized(3, 1))]
    print(f"| `{config}` |", *(f"{rate:,.0f} |" for rate in np.median(turns, 0)), flush=True)
