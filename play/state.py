"""What the people in a room are told of it."""

import re
from typing import Any

from doublecross.analysis.coach import advise, count_in_words
from doublecross.analysis.decomposition import offered_boxes, open_sides
from doublecross.envs.position import Position
from doublecross.envs.render.text import initials
from doublecross.play.phases import Phase
from doublecross.play.room import LEFT, STAYED_AWAY, Room, Seat


def broadcast(room: Room) -> None:
    """Send each connected person all that their page draws."""
    position = room.position
    names = [*map(shown_name, room.seats), "", ""][:2]
    order = 1 if room.round % 2 else -1  # of the first round, so that initials stay put
    state = {
        "type": "state",
        "phase": room.phase,
        "round": room.round,
        "opponent": room.opponent,
        "seats": [_describe(room, seat) for seat in room.seats],
        "initials": initials(names[::order])[::order],
        "moves": list(position.moves),
        "owners": position.owners.tolist(),
        "score": position.score,
        "toPlay": position.to_play if room.mover else None,
        "secondsLeft": room.seconds_to_move,
        "over": room.over,
        "winner": room.winner,
        "forfeit": room.forfeit and room.record().forfeit,
        "undone": room.undone,
        "hinted": room.hinted,
        "paused": room.paused,
        "coach": _coach(position) if room.opponent else None,
    }
    for seat in room.people:
        if seat.send:
            seat.told = room.over and (seat.told or seat.away_since is None)
            you = None if room.watcher else room.seats.index(seat)
            seat.send(state | {"you": you, "message": message(room, seat)})


def shown_name(seat: Seat) -> str:
    return re.sub(r"^level(?=\d+$)", "level ", seat.name) if seat.computer else seat.name


def message(room: Room, you: Seat) -> str:
    """Say how things stand. Nothing else does, so that no page can put it wrongly."""
    if room.phase is Phase.WAITING:
        if room.unseated:
            return f"{room.unseated[-1].name} has left. Waiting for another player."
        return "Waiting for the other player."
    other = None if you is room.watcher else next(s for s in room.seats if s is not you)
    if not room.mover:
        return f"{_result(room, you)} {_afterwards(room, other) if other else ''}".strip()
    if room.paused:
        return "Paused."
    turn = "Your turn." if room.mover is you else f"{shown_name(room.mover)} to play."
    if other is None or (other.here and not other.naming):
        return turn
    if other.here:
        return f"{turn} No clock runs until {other.name} gives a name or draws a line."
    own_turn = f"{turn} " * (room.mover is you)
    if room.timed:
        return f"{own_turn}{other.name} has dropped out."
    return f"{own_turn}{other.name} is away. No clock runs until you are both here."


def _result(room: Room, you: Seat) -> str:
    if room.called_off:
        return "No clock was running, so the game is called off."
    if room.winner is None:
        return "A draw."
    winner = room.seats[room.winner]
    result = "You win!" if winner is you else f"{shown_name(winner)} wins."
    if not room.forfeit:
        return result
    loser, reason = room.forfeit
    return f"{'You' if loser is you else loser.name} {reason}. {result}"


def _afterwards(room: Room, other: Seat) -> str:
    """What the other player has done since the game ended, unless the result says so already."""
    if other.left:
        return f"{other.name} has left." * (room.forfeit != (other, LEFT))
    if other.wants_rematch:
        return f"{other.name} wants a rematch{'' if other.here else ', but is away'}."
    return f"{other.name} is away." * (not other.here and room.forfeit != (other, STAYED_AWAY))


def _describe(room: Room, seat: Seat) -> dict[str, Any]:
    return {
        "name": shown_name(seat),
        "away": seat.away_since is not None,
        "left": seat.left,
        "naming": seat.naming,
        "wantsRematch": seat.wants_rematch,
        "secondsToReturn": room.seconds_to_return(seat),
    }


def _coach(position: Position) -> dict[str, Any]:
    advice, board = advise(position), position.board
    return {
        # Without the extra turn, no chain falls as one.
        "chains": [vars(x) | {"long": x.long} for x in advice.chains if board.extra_turn],
        "takeable": (open_sides(board, position.drawn) == 1).nonzero()[0].tolist(),
        "offered": offered_boxes(board, position.drawn),
        "safe": len(advice.safe_lines),
        "longChains": advice.long_chains,
        "favoured": advice.favoured,
        "wantsEven": advice.wants_even,
        "count": count_in_words(advice.standing, advice.long_chains),
    }
