"""Judging positions and games."""

from doublecross.analysis.analyst import analyse
from doublecross.analysis.findings import GameAnalysis, LineAnalysis, MoveAnalysis, PositionAnalysis

__all__ = ["GameAnalysis", "LineAnalysis", "MoveAnalysis", "PositionAnalysis", "analyse"]
