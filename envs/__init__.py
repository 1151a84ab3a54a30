"""Boards, rules and environments. Only `tensor` imports torch, and only when asked for."""

import pettingzoo

from doublecross.core.errors import DoublecrossError, IllegalLineError, InputError
from doublecross.envs.aec import env, parallel_env, raw_env
from doublecross.envs.board import Board, make_board
from doublecross.envs.notation import line_name, line_number
from doublecross.envs.position import Position
from doublecross.envs.records import Record
from doublecross.envs.render import drawing
from doublecross.envs.shapes import random_shapes
from doublecross.envs.vector import VectorEnv

__all__ = [
    "Board",
    "DoublecrossError",
    "IllegalLineError",
    "InputError",
    "Position",
    "Record",
    "VectorEnv",
    "drawing",
    "env",
    "line_name",
    "line_number",
    "make_board",
    "parallel_env",
    "random_shapes",
    "raw_env",
]

if hasattr(pettingzoo, "register"):  # from 1.27, and AgileRL holds it below that
    pettingzoo.register("aec", "doublecross/dots_and_boxes-v0", env)
    pettingzoo.register("parallel", "doublecross/dots_and_boxes-v0", parallel_env)
