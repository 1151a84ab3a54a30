"""Judging positions and games."""

from doublecross.analysis.analyst import analyse
from doublecross.analysis.findings import (
    GameAnalysis,
    LineAnalysis,
    MoveAnalysis,
    Opinion,
    PositionAnalysis,
)

__all__ = ["GameAnalysis", "LineAnalysis", "MoveAnalysis", "Opinion", "PositionAnalysis", "analyse"]
