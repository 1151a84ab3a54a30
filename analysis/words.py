"""An analysis in words. An estimate always says "about"; what is exact never does."""

from doublecross.analysis.findings import GameAnalysis, MoveAnalysis
from doublecross.envs.board import Board
from doublecross.envs.notation import line_name

_RESULTS = {0: "a loss", 0.5: "a draw", 1: "a win"}


def chance_in_words(chance: float, exact: bool) -> str:
    return _RESULTS[chance] if exact else f"about {chance:.0%}"


def margin_in_words(margin: float, exact: bool) -> str:
    return f"{margin:+z.0f}" if exact else f"about {margin:+z.1f}"


def in_sentence(name: str) -> str:
    """A player's name after the start of a sentence. The browser game calls a person "You"."""
    return "you" if name == "You" else name


def result_in_words(margin: float) -> str:
    return f"a {'win' if margin > 0 else 'loss'} by {abs(margin):.0f}" if margin else "a draw"


def change_in_words(analysis: GameAnalysis, move: MoveAnalysis) -> tuple[str, str]:
    """How a move's own player stood before it, and after it."""
    if move.boxes_lost:
        margin = -move.margin if move.player else move.margin
        return result_in_words(margin + move.boxes_lost), result_in_words(margin)
    earlier = analysis.moves[move.move - 2] if move.move > 1 else analysis
    before, after = (
        chance_in_words(1 - stage.chance if move.player else stage.chance, stage.exact)
        for stage in (earlier, move)
    )
    return before, after


def cost_in_words(board: Board, analysis: GameAnalysis, move: MoveAnalysis) -> str:
    """Say what a move gave up, for its own player, and what was better."""
    before, after = change_in_words(analysis, move)
    player = in_sentence(analysis.players[move.player])
    said = f"Move {move.move}: with {line_name(board, move.line)}, "
    if move.move == analysis.suspect and not move.costly:
        return (
            f"{said}{player} may have lost the game. That is not proven: it was lost by move "
            f"{analysis.decided}, but there was no time to solve the moves before."
        )
    said += f"{player} went from {before} to {after}"
    said += ", given perfect play." if move.cost_exact else "."
    if move.best == move.line:
        return f"{said} There was no time to find the better line."
    better = "Better" if move.cost_exact else "Likely better"
    return f"{said} {better} was {line_name(board, move.best)}."


def decision_in_words(analysis: GameAnalysis, forfeit: str | None = None) -> str:
    if analysis.decided is None:
        return f"It ended early: {forfeit}." if forfeit else "The game is still open."
    winner = analysis.winner
    result = "a draw" if winner is None else f"a win for {in_sentence(analysis.players[winner])}"
    when = f"after move {analysis.decided}" if analysis.decided else "from the start"
    if analysis.decided_exact:
        said = f"With perfect play it was {result} {when}, and stayed so."
    elif analysis.decided and analysis.moves[analysis.decided - 1].exact:
        said = f"With perfect play it was {result} by move {analysis.decided} at the latest."
    else:
        said = f"By estimate it was decided {when}, as {result}."
    return f"It ended early: {forfeit}. {said}" if forfeit else said


def reach_in_words(analysis: GameAnalysis) -> str:
    """Say how far back the exact answers go, and so where a costly move may have been missed."""
    results, margins, count = analysis.exact_from, analysis.margins_from, len(analysis.moves)
    if margins == 1:
        return "Every move was solved exactly" + (
            "." if analysis.costliest else ", and none cost anything."
        )
    if results > count:
        return "No move was solved in the time, so these are only estimates."
    boxes = f", and the boxes lost from move {margins}" * (margins <= count)
    return (
        f"Results are exact from move {results}{boxes}. "
        f"A costly move before move {margins} may have been missed. More time reaches further back."
    )
