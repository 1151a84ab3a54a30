"""A game as text, as a picture, or in a window."""

from doublecross.envs.render.drawing import geometry, picture, save_gif, svg
from doublecross.envs.render.screen import Screen
from doublecross.envs.render.text import NAMES, diagram, initials

__all__ = ["NAMES", "Screen", "diagram", "geometry", "initials", "picture", "save_gif", "svg"]
