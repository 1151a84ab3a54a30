"""What the analysis board asks for. Each request holds its whole game, so nothing is kept."""

import asyncio
import functools
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doublecross.analysis import analyse
from doublecross.analysis.page import stages_of
from doublecross.analysis.words import (
    chance_in_words,
    decision_in_words,
    margin_in_words,
    reach_in_words,
)
from doublecross.core.errors import InputError
from doublecross.core.files import decode
from doublecross.envs.records import Record
from doublecross.envs.records.formats import TypedBoardError, may_be_dabble
from doublecross.envs.records.record import count_games, text_of
from doublecross.envs.records.transcript import plain_text
from doublecross.envs.records.typed import read_board
from doublecross.envs.render import diagram
from doublecross.envs.render.drawing import geometry
from doublecross.envs.snapshot import Snapshot
from doublecross.play.messages import check_size

MAX_BYTES = 1 << 20
_GAME_SECONDS, _LONGER_GAME_SECONDS = 4, 30
_POSITION_SECONDS = 0.7
_LONGER_SECONDS = 6
_THREADS = 2
_MAX_WAITING = 16
_FOR_PROGRAMS = re.compile(r" [^.]*(?: --[a-z]|\b[a-z_]+=).*")  # advice on flags and arguments

Options = Mapping[str, str]
Work = Callable[[Record | Snapshot], dict[str, Any]]


class _UnclearFormatError(InputError):
    """The page should ask which it is."""


def _read(data: bytes, options: Options) -> Record | Snapshot:
    """`options` may pick a game, name the file, and give the record's board or format."""
    source = options.get("name", "The text")[:100]
    game = options.get("game", "1")
    if not (game.isascii() and game.isdigit() and len(game) < 9):
        raise InputError("The game's number is a whole number, from 1.")
    try:
        board, format = options.get("board") or None, options.get("format") or None
        if not format and may_be_dabble(text_of(data, source), source):
            raise _UnclearFormatError("It may be from KSquares or from Dabble.")
        record = Record.from_bytes(data, int(game), board, source, format=format)
    except TypedBoardError:
        return _read_typed(decode(data, source), options)
    check_size(record.board)
    return record


def _read_typed(text: str, options: Options) -> Snapshot:
    """For a typed board, `options` may name its mover, and `moves` to make from there."""
    typed = read_board(text)
    check_size(typed.board)
    closed = typed.drawn[typed.board.cell_lines].all(1)
    if (closed & (np.array(typed.marks) == "")).any():
        raise InputError("Write its owner's letter in each closed box of the typed board.")
    mover = options.get("to_play") or None
    if closed.any() and mover is None and typed.to_play is None:
        raise InputError("The typed board does not say whose turn it is. Choose who is to play.")
    snapshot = Snapshot.read(text, to_play=mover)
    for line in options.get("moves", "").split():
        snapshot.draw(line)
    return snapshot


def _open(subject: Record | Snapshot) -> dict[str, Any]:
    board = subject.board
    about = {"board": board.name, **board.rules, "geometry": geometry(board) | {"name": str(board)}}
    if isinstance(subject, Record):
        return about | {
            "players": subject.players,
            "moves": subject.moves,
            "forfeit": subject.forfeit,
            "winner": subject.winner,
        }
    typed = {"text": diagram(subject, names=subject.names), "toPlay": subject.to_play}
    typed |= {"drawn": subject.drawn.astype(bool).tolist(), "owners": subject.owners.tolist()}
    return about | {"players": subject.names, "moves": [], "forfeit": None, "typed": typed}


def _game(record: Record | Snapshot, seconds: float) -> dict[str, Any]:
    if not isinstance(record, Record):
        raise InputError("A typed board is a position, with no moves to judge.")
    found = analyse(record, seconds)
    return {
        "stages": stages_of(record.board, found),
        "costly": found.costly_moves,
        "reach": reach_in_words(found),
        "decided": found.decided,
        "solved": found.exact_from == 1,
        "decision": decision_in_words(found, record.forfeit),
    }


def _position(subject: Record | Snapshot, seconds: float) -> dict[str, Any]:
    position = subject.replay() if isinstance(subject, Record) else subject
    analysis = analyse(position, seconds)
    movers, others = analysis.chance, 1 - analysis.chance
    chances = (others, movers) if analysis.to_play else (movers, others)
    lines = [
        {
            "line": found.line,
            "chance": chance_in_words(found.chance, found.exact),
            "margin": margin_in_words(found.margin, found.margin_exact),
        }
        for found in analysis.lines
    ]
    return {
        "lines": lines,
        "outlooks": [chance_in_words(chance, analysis.exact) for chance in chances],  # by seat
        "solved": all(found.exact and found.margin_exact for found in analysis.lines),
    }


def study_routes() -> list[Route]:
    """Each takes a record or a typed board as its body. They think in threads of their own."""
    threads = ThreadPoolExecutor(_THREADS)
    places = asyncio.Semaphore(_MAX_WAITING)

    def route(name: str, work: Work) -> Route:
        def think(data: bytes, options: Options) -> dict[str, Any]:
            subject = _read(data, options)
            counted = name == "open" and isinstance(subject, Record)
            more = {"games": count_games(data, options.get("name", ""))} if counted else {}
            return work(subject) | more

        async def answer(request: Request) -> Response:
            data = bytearray()
            try:
                async for chunk in request.stream():
                    data += chunk
                    if len(data) > MAX_BYTES:
                        return _refusal(f"That is over the limit of {MAX_BYTES >> 20} MiB.", 413)
            except ClientDisconnect:
                return _refusal("The upload was cut off.", 400)
            if places.locked():
                return _refusal("The server is busy with other games. Try again soon.", 503)
            try:
                async with places:
                    found = threads.submit(think, bytes(data), request.query_params)
                    return JSONResponse(await asyncio.wrap_future(found))
            except _UnclearFormatError as error:
                return JSONResponse({"error": str(error), "unclear": True}, 400)
            except InputError as error:
                return _refusal(_FOR_PROGRAMS.sub("", str(error)), 400)

        return Route(f"/study/{name}", answer, methods=["POST"])

    return [
        route("open", _open),
        route("game", functools.partial(_game, seconds=_GAME_SECONDS)),
        route("longer-game", functools.partial(_game, seconds=_LONGER_GAME_SECONDS)),
        route("position", functools.partial(_position, seconds=_POSITION_SECONDS)),
        route("longer", functools.partial(_position, seconds=_LONGER_SECONDS)),
    ]


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": plain_text(message)}, status)
