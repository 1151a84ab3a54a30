"""The browser game."""

from doublecross.play.server import make_app, serve

__all__ = ["make_app", "serve"]
