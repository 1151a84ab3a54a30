"""Play an exported tier against `random` through onnxruntime, without torch.

doublecross export hard --out tiers
python examples/play_onnx.py tiers/easy.onnx
"""

import json
import sys

import numpy as np
import onnxruntime

from doublecross.agents import load
from doublecross.agents.sampling import Sampling
from doublecross.envs import Position
from doublecross.envs.features import encode
from doublecross.envs.render import diagram

session = onnxruntime.InferenceSession(sys.argv[1])
tier = json.loads(session.get_modelmeta().custom_metadata_map["doublecross"])
game = Position(tier["board"], **{key: tier[key] for key in ("misere", "extra_turn", "start")})
opponent = load("random", game.board, seed=0)
sampling = Sampling(**tier["sampling"])  # this is what makes easy play unlike hard
rng = np.random.default_rng(0)


def logits(positions, mask):
    return session.run(["logits"], encode(game.board, positions, mask)._asdict())[0]


while not game.over:
    lines = (
        opponent.choose(game.games) if game.to_play else sampling.choose(game.games, logits, rng)
    )
    game.draw(lines[0])
print(diagram(game))
