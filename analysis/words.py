"""An analysis in words. An estimate always says "about"; what is exact never does."""

from doublecross.analysis.findings import GameAnalysis, MoveAnalysis
from doublecross.envs.board import Board
from doublecross.envs.notation import line_name

_RESULTS = {0: "a loss", 0.5: "a draw", 1: "a win"}


def chance_in_words(chance: float, exact: bool) -> str:
    return _RESULTS[chance] if exact else f"about {chance:.0%}"


def margin_in_words(margin: float, exact: bool) -> str:
    return f"{margin:+.0f}" if exact else f"about {margin:+.1f}"


def cost_in_words(board: Board, analysis: GameAnalysis, move: MoveAnalysis) -> str:
    """Say what a move gave up, for its own player, and what was better."""
    earlier = analysis.moves[move.move - 2] if move.move > 1 else analysis
    before, after = (
        chance_in_words(1 - stage.chance if move.player else stage.chance, stage.exact)
        for stage in (earlier, move)
    )
    losses = [f"went from {before} to {after}"] if move.cost else []
    if move.boxes_lost:
        losses.append(f"gave up {move.boxes_lost} of the margin")
    return (
        f"Move {move.move}: with {line_name(board, move.line)}, {analysis.players[move.player]} "
        f"{' and '.join(losses)}. {'Better' if move.cost_exact else 'Likely better'} was "
        f"{line_name(board, move.best)}."
    )


def decision_in_words(analysis: GameAnalysis) -> str:
    if analysis.decided is None:
        return "The game is still open."
    winner = analysis.winner
    result = "a draw" if winner is None else f"a win for {analysis.players[winner]}"
    when = f"after move {analysis.decided}" if analysis.decided else "from the start"
    if analysis.decided_exact:
        return f"With perfect play it was {result} {when}, and stayed so."
    return f"By estimate it was decided {when}, as {result}."
