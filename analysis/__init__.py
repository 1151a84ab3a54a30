"""Judging positions and games."""

from doublecross.analysis.coach import Advice, advise
from doublecross.analysis.review import Verdict, judge, review_game

__all__ = ["Advice", "Verdict", "advise", "judge", "review_game"]
