"""Boards, rules and environments. Nothing here imports torch."""

import gymnasium
import pettingzoo

from doublecross.envs.aec import env, parallel_env, raw_env
from doublecross.envs.board import Board, make_board
from doublecross.envs.errors import DoublecrossError, IllegalLineError, InputError
from doublecross.envs.notation import line_name, line_number
from doublecross.envs.position import Position
from doublecross.envs.record import Record
from doublecross.envs.vector import VectorEnv

__all__ = [
    "Board",
    "DoublecrossError",
    "IllegalLineError",
    "InputError",
    "Position",
    "Record",
    "VectorEnv",
    "env",
    "line_name",
    "line_number",
    "make_board",
    "parallel_env",
    "raw_env",
]

gymnasium.register(
    "DotsAndBoxes-v0",
    entry_point="doublecross.agents.duel:DuelEnv",
    vector_entry_point="doublecross.agents.duel:VectorDuelEnv",
)
pettingzoo.register("aec", "doublecross/dots_and_boxes-v0", env)
pettingzoo.register("parallel", "doublecross/dots_and_boxes-v0", parallel_env)
