"""The command `solve`."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from doublecross import agents
from doublecross.analysis import advise, review_game
from doublecross.cli import common
from doublecross.cli.common import given, print_json, progress_bar, say
from doublecross.core.errors import one_of
from doublecross.envs import InputError, Position, Record, line_name
from doublecross.envs.render import NAMES, diagram
from doublecross.envs.snapshot import Snapshot

NOT_SOLVED = 1  # the exit status
_REVIEW_SECONDS = 10
_SEATS = {"a": 0, "b": 1, "0": 0, "1": 1}


def solve(
    board: common.Board = None,
    moves: Annotated[str | None, typer.Option(help="From the start, like 3,17,a1-b1.")] = None,
    position: Annotated[str | None, typer.Option(help="OpenSpiel's string of 0 and 1.")] = None,
    score: Annotated[
        str | None, typer.Option(help="With --position: A's and B's, like 3:1.")
    ] = None,
    to_play: Annotated[str | None, typer.Option(help="With --position: the mover, A or B.")] = None,
    record: Annotated[Path | None, typer.Option(help="A game record to review.")] = None,
    game: Annotated[int, typer.Option(help="Which game of a .jsonl record.")] = 1,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    seconds: Annotated[float | None, typer.Option(help="Default: 60; for a record, 10.")] = None,
    nodes: Annotated[int | None, typer.Option(min=1, help="The most to search, in all.")] = None,
    megabytes: Annotated[float, typer.Option(help="The most that the table may take.")] = 256,
    as_json: common.Json = False,
) -> None:
    """Find the exact value of each line, or where a recorded game was thrown away."""
    variant = given(board=board, misere=misere, extra_turn=extra_turn, start=start)
    if len(given(moves=moves, position=position, record=record)) > 1 or (record and variant):
        raise InputError(
            "Give one of --moves, --position and --record. A record has its own board."
        )
    if position is None and given(score=score, to_play=to_play):
        raise InputError("--score and --to-play go with --position. Moves already tell both.")
    names = NAMES
    if record:
        saved = Record.load(record, game)
        here = saved.replay()
        names = saved.players
    elif position is not None:
        here = Snapshot(position, score=_score(score), to_play=_seat(to_play), **variant)
    else:
        here = Position(moves=moves or "", **variant)
    if seconds is None and nodes is None:
        seconds = _REVIEW_SECONDS if record else 60
    solution = agents.solve(here, nodes=nodes, seconds=seconds, megabytes=megabytes)

    with progress_bar() as bar:
        task = bar.add_task("Solving", total=None)
        solver = agents.Solver(here.board, megabytes=megabytes) if record else solution.solver
        solver.on_progress = lambda count: bar.update(task, description=f"{count:,} nodes")
        if record:
            verdicts = review_game(here, solver, nodes, seconds)
            found: dict[str, Any] = {
                "solved": bool(verdicts) or not here.moves,
                "moves": [asdict(v) | {"threw_away": v.threw_away} for v in verdicts],
            }
        else:
            found = _analyse(solution)
    if as_json:
        print_json({"board": here.board.name, **here.board.rules, **found, "nodes": solver.nodes})
    elif record:
        _print_review(here, names, found["moves"])
    else:
        _print_analysis(here, found)
    if not found["solved"]:
        raise typer.Exit(NOT_SOLVED)


def _score(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,4})\s*[-–:, ]\s*(\d{1,4})\s*", text)):
        raise InputError(f"Write --score as A's boxes and then B's, like 3:1, not {text!r}.")
    return int(match[1]), int(match[2])


def _seat(text: str | None) -> int | None:
    return None if text is None else _SEATS[one_of("mover", text, _SEATS)]


def _analyse(solution: agents.Solution) -> dict[str, Any]:
    """Work out as much as the limits allow, the cheapest first."""
    here = solution.position
    advice = advise(here)
    found = dict.fromkeys(("outcome", "margin", "best", "values"))
    try:
        for part in found:
            found[part] = getattr(solution, part)
    except agents.NotSolvedError:
        pass
    found |= {"solved": found["margin"] is not None, "to_play": here.to_play, "score": here.score}
    found |= asdict(advice) | {"favoured": advice.favoured}
    if isinstance(here, Snapshot) and not here.score_known:
        found |= dict.fromkeys(("score", "outcome"))
    if isinstance(here, Snapshot) and not here.mover_known:
        found |= dict.fromkeys(("to_play", "wants_even", "favoured"))
    return found


def _print_analysis(here: Position, found: dict[str, Any]) -> None:
    labels = {line: f"{value:+}" for line, value in (found["values"] or {}).items()}
    unknown = None if found["score"] else "The string has no score. Give --score and --to-play."
    say(diagram(here, labels, footer=unknown) + "\n")
    if here.over:
        return
    mover = "the mover" if found["to_play"] is None else NAMES[here.to_play]
    if found["outcome"] is not None:
        result = ("loses", "draws", "wins")[found["outcome"] + 1]
        margin = f", with a final margin of {found['margin']:+}" if found["solved"] else ""
        say(f"With perfect play {mover} {result}{margin}.")
    elif found["solved"]:
        say(f"Counting only the remaining boxes, the margin for {mover} is {found['margin']:+}.")
    if found["best"]:
        say("Best: " + ", ".join(f"{line_name(here.board, n)} ({n})" for n in found["best"]))
    if found["values"] is None:
        part = "Each line's value is not solved" if found["solved"] else "Not solved"
        say(f"{part} within the limit. Raise --seconds or --nodes, or give more moves.")
    for kind, loop in (("Chains", False), ("Loops", True)):
        pieces = (chain for chain in found["chains"] if chain["loop"] == loop)
        sizes = [f"{len(c['cells'])}" + " (opened)" * c["opened"] for c in pieces]
        say(f"{kind}: {', '.join(sizes) or 'none'}")
    say(f"Safe lines: {len(found['safe_lines'])}")
    if (even := found["wants_even"]) is not None:
        say(
            f"{NAMES[even]} wants an even number of long chains, and {NAMES[1 - even]} an odd one. "
            f"The count is {found['long_chains']} so far."
        )


def _print_review(here: Position, names: tuple[str, str], verdicts: list[dict[str, Any]]) -> None:
    say(diagram(here, names=names) + "\n")
    if not verdicts:
        say("Not solved: no move could be judged. Raise --seconds or --nodes.")
        return
    say(f"Judged from move {verdicts[0]['move']} on. Margins are the mover's, with perfect play.")
    for v in verdicts:
        if v["after"] < v["before"]:
            lost = ("a draw", "a win")[v["before"] > 0]
            say(
                f"Move {v['move']}: {names[v['seat']]} drew {line_name(here.board, v['line'])}, "
                f"{v['before']:+} to {v['after']:+}" + f"  <- threw away {lost}" * v["threw_away"]
            )
    if not any(v["threw_away"] for v in verdicts):
        say("None of these moves changed the result.")
