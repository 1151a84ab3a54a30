"""A game's analysis as one HTML page."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from doublecross.analysis.findings import GameAnalysis
from doublecross.analysis.words import (
    chance_in_words,
    cost_in_words,
    decision_in_words,
    in_sentence,
    reach_in_words,
)
from doublecross.envs.board import Board
from doublecross.envs.records import Record
from doublecross.envs.render.drawing import geometry
from doublecross.envs.render.page import fill_page, replay


def stages_of(board: Board, analysis: GameAnalysis) -> list[dict[str, Any]]:
    """What a page shows at the start and after each move, as JSON."""
    start: dict[str, Any] = {"chance": analysis.chance, "exact": analysis.exact}
    stages = [start, *map(asdict, analysis.moves)]
    for stage in stages:
        stage["words"] = chance_in_words(stage["chance"], stage["exact"])
    for number in analysis.costly_moves:
        stages[number]["verdict"] = cost_in_words(board, analysis, analysis.moves[number - 1])
    return stages


def to_html(record: Record, analysis: GameAnalysis) -> str:
    board = record.board
    return fill_page(
        Path(__file__).with_name("page.html"),
        board=geometry(board),
        variant=str(board),
        game=replay(record.replay(), record.players),
        stages=stages_of(board, analysis),
        costliest=analysis.costliest,
        decided=analysis.decided,
        decision=decision_in_words(analysis, record.forfeit),
        reach=reach_in_words(analysis),
        first=in_sentence(record.players[0]),
        opinions=[x.marks(board) for x in analysis.player or ()],
    )
