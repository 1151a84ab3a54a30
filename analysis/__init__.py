"""Judging positions and games."""

from doublecross.analysis.analyst import analyse
from doublecross.analysis.coach import Advice, advise
from doublecross.analysis.findings import GameAnalysis, LineAnalysis, MoveAnalysis, PositionAnalysis
from doublecross.analysis.review import Verdict, judge, review_game

__all__ = [
    "Advice",
    "GameAnalysis",
    "LineAnalysis",
    "MoveAnalysis",
    "PositionAnalysis",
    "Verdict",
    "advise",
    "analyse",
    "judge",
    "review_game",
]
