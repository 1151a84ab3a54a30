"""A game as text, as a picture, or in a window."""

from doublecross.envs.render.drawing import picture, save_gif, svg
from doublecross.envs.render.text import diagram

__all__ = ["diagram", "picture", "save_gif", "svg"]
