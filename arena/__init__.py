"""Matches, ratings and reports."""

from doublecross.arena.config import TournamentConfig, load_tournament
from doublecross.arena.match import Match, play_match
from doublecross.arena.schedule import tournament
from doublecross.arena.standings import Standings

__all__ = ["Match", "Standings", "TournamentConfig", "load_tournament", "play_match", "tournament"]
