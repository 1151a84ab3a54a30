"""A hint: a line, what it does, and how sure that advice is."""

from doublecross.analysis.decomposition import offered_boxes
from doublecross.analysis.findings import PositionAnalysis
from doublecross.envs.chains import line_facts
from doublecross.envs.notation import line_name
from doublecross.envs.position import Position

_PROVEN = {
    1: "It is proven to win, with perfect play.",
    0.5: "It is proven to draw, and no line does better against perfect play.",
    0: "Every line is proven to lose against perfect play.",
}


def hint_in_words(position: Position, found: PositionAnalysis) -> str:
    best = found.lines[0]
    if found.exact and best.exact:
        outlook = _PROVEN[best.chance]
    else:
        outlook = f"This is a guess, which puts your chance at about {best.chance:.0%}."
    return f"Try {line_name(position.board, best.line)}. {_reason(position, best.line)} {outlook}"


def _reason(position: Position, line: int) -> str:
    board = position.board
    closes, safe, deal = (fact[0] for fact in line_facts(board, position.drawn[None]))
    if closes[line]:
        return f"It takes {_boxes(closes[line])}."
    if safe[line] and not closes.any():
        return f"It gives no box a {'second' if board.triangular else 'third'} side."
    after = position.drawn.copy()
    after[line] = 1
    offered = _boxes(offered_boxes(board, after))
    if not board.classic:
        return f"It leaves {offered} open."
    if line == deal:
        return f"It is a double-deal: it leaves {offered}, so that your opponent must move next."
    if closes.any() or safe.any():
        return f"It gives up {offered} now, to change who must open the next chain."
    return f"No safe line is left, and this one gives up {offered}."


def _boxes(count: int) -> str:
    return "a box" if count == 1 else f"{count} boxes"
