"""Play an exported tier against `random` through onnxruntime, without torch.

python examples/play_onnx.py runs/quick/tiers/hard.onnx
"""

import json
import sys

import onnxruntime

from doublecross.agents import load
from doublecross.envs import Position
from doublecross.envs.chains import narrowed_mask
from doublecross.envs.features import encode
from doublecross.envs.render import diagram

session = onnxruntime.InferenceSession(sys.argv[1])
tier = json.loads(session.get_modelmeta().custom_metadata_map["doublecross"])
game = Position(tier["board"], **{key: tier[key] for key in ("misere", "extra_turn", "start")})
opponent = load("random", game.board, seed=0)

while not game.over:
    if game.to_play == 0:
        mask = narrowed_mask(game.board, game.games.drawn) if tier["sampling"]["narrow"] else None
        features = encode(game.board, game.games.positions(), mask)
        logits, value = session.run(None, features._asdict())
        game.draw(logits[0].argmax())
    else:
        game.draw(opponent.choose(game.games)[0])
print(diagram(game))
