"""The game in the shapes that outside trainers want."""

from doublecross.adapters.duel import DuelEnv, VectorDuelEnv

__all__ = ["DuelEnv", "VectorDuelEnv"]
