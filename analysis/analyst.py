"""`analyse`: a position or a game, within a time."""

import time
from dataclasses import replace
from typing import overload

from doublecross.agents.names import as_player, load
from doublecross.agents.player import Player
from doublecross.agents.solver.budget import Budget, planned_visits
from doublecross.analysis.findings import GameAnalysis, PositionAnalysis
from doublecross.core.checks import as_number, shown
from doublecross.core.errors import InputError, argument
from doublecross.core.threads import importing
from doublecross.core.types import PathLike
from doublecross.envs.position import Position
from doublecross.envs.records import Record
from doublecross.envs.render.drawing import svg
from doublecross.envs.snapshot import Snapshot

Asked = Player | PathLike | None
SECONDS = 10
_MAX_SECONDS = 86_400
_LEAST_SHARE = 0.2  # of the time, left for thinking however long loading and compiling took
_USUAL_SHARE = 0.6
_THINKING = 0.94  # of what is left: the rest is for summing up


@overload
def analyse(subject: Position, seconds: float = ..., player: Asked = ...) -> PositionAnalysis: ...
@overload
def analyse(subject: Record, seconds: float = ..., player: Asked = ...) -> GameAnalysis: ...
def analyse(
    subject: Position | Record, seconds: float = SECONDS, player: Asked = None
) -> PositionAnalysis | GameAnalysis:
    """Find a position's best lines, or judge every move of a game.

    Args:
        subject: A `Position` for the first, or a `Record` for the second.
        seconds: The time to think. It ends early if everything is solved.
        player: A network, or its name, whose policy and value are wanted too.

    Returns:
        A `PositionAnalysis` or a `GameAnalysis`.
    """
    return analyse_since(time.monotonic(), subject, seconds, player)


def analyse_since(
    start: float, subject: Position | Record, seconds: float, player: Asked = None
) -> PositionAnalysis | GameAnalysis:
    """As `analyse`, with a clock that has been running since `start`."""
    if not isinstance(subject, Position | Record):
        raise InputError(f"analyse takes a Position or a Record, not {shown(subject)}.")
    if not 0 < as_number("seconds", seconds) <= _MAX_SECONDS:
        raise InputError(f"seconds must be above zero and at most {_MAX_SECONDS}, not {seconds}.")
    if isinstance(subject, Snapshot) and not subject.score_known:
        raise InputError(
            f"Chances depend on the score. Add {argument('score')} and {argument('to_play')}."
        )

    with importing:  # torch takes seconds, and the rest of this package does without it
        from doublecross.agents.search.expert import Expert
        from doublecross.analysis.game import analyse_game
        from doublecross.analysis.lines import analyse_position
        from doublecross.analysis.opinions import opinions

    thoughts = None
    if player is not None:
        games = subject.replay().history() if isinstance(subject, Record) else subject.games
        thoughts = opinions(as_player(player, subject.board), games.select(~games.over))
    expert = load(f"expert:seconds={max(seconds / 4, 0.1)}", subject.board)  # which sizes its table
    assert isinstance(expert, Expert)
    searcher = expert.searcher
    searcher.warm_up()
    left = max(start + seconds - time.monotonic(), _LEAST_SHARE * seconds)
    budget = Budget.for_search(searcher.solver, None, _THINKING * left)
    if isinstance(subject, Record):
        budget.planned = planned_visits(None, _USUAL_SHARE * seconds)  # the same on every run
        return replace(analyse_game(subject, searcher, budget), player=thoughts)
    found = analyse_position(subject, searcher, budget)
    for thought in thoughts or ():
        found = replace(found, player=thought, picture=svg(subject, **thought.marks(subject.board)))
    return found
