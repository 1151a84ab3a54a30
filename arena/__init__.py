"""Judging players: matches, ratings, exploitability and reports."""

from doublecross.arena.config import TournamentConfig, load_tournament
from doublecross.arena.evaluation import Report, evaluate
from doublecross.arena.exploitability import BestResponse, best_response
from doublecross.arena.match import Match, play_match
from doublecross.arena.schedule import tournament
from doublecross.arena.standings import Standings

__all__ = [
    "BestResponse",
    "Match",
    "Report",
    "Standings",
    "TournamentConfig",
    "best_response",
    "evaluate",
    "load_tournament",
    "play_match",
    "tournament",
]
