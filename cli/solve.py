"""The command `solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from doublecross import agents
from doublecross.analysis import advise, review_game
from doublecross.cli import common
from doublecross.cli.common import given, print_json, progress_bar, say
from doublecross.envs import InputError, Position, Record, line_name
from doublecross.envs.render import NAMES, diagram

NOT_SOLVED = 1  # the exit status
_REVIEW_SECONDS = 10


def solve(
    board: common.Board = None,
    moves: Annotated[str | None, typer.Option(help="From the start, like 3,17,a1-b1.")] = None,
    position: Annotated[str | None, typer.Option(help="OpenSpiel's string of 0 and 1.")] = None,
    record: Annotated[Path | None, typer.Option(help="A game record to review.")] = None,
    game: Annotated[int, typer.Option(help="Which game of a .jsonl record.")] = 1,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    seconds: Annotated[float | None, typer.Option(help="Default: 60; for a record, 10.")] = None,
    nodes: Annotated[int | None, typer.Option(min=1, help="Give up after this many.")] = None,
    megabytes: Annotated[float, typer.Option(help="The most that the table may take.")] = 256,
    as_json: common.Json = False,
) -> None:
    """Find the exact value of each line, or where a recorded game was thrown away."""
    variant = given(board=board, misere=misere, extra_turn=extra_turn, start=start)
    if len(given(moves=moves, position=position, record=record)) > 1 or (record and variant):
        raise InputError(
            "Give one of --moves, --position and --record. A record has its own board."
        )
    names = NAMES
    if record:
        saved = Record.load(record, game)
        here = saved.replay()
        names = saved.players
    elif position is not None:
        here = Position.from_string(position, **variant)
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
        print_json({"board": here.board.name, **here.board.rules, **found})
    elif record:
        _print_review(here, names, found["moves"])
    else:
        _print_analysis(here, found)
    if not found["solved"]:
        raise typer.Exit(NOT_SOLVED)


def _analyse(solution: agents.Solution) -> dict[str, Any]:
    """Work out as much as the limits allow, the cheapest first."""
    advice = advise(solution.position)
    found = dict.fromkeys(("outcome", "margin", "best", "values"))
    try:
        for part in found:
            found[part] = getattr(solution, part)
    except agents.NotSolvedError:
        pass
    status = {"solved": found["margin"] is not None, "to_play": solution.position.to_play}
    return status | found | asdict(advice) | {"favoured": advice.favoured}


def _print_analysis(here: Position, found: dict[str, Any]) -> None:
    labels = {line: f"{value:+}" for line, value in (found["values"] or {}).items()}
    say(diagram(here, labels) + "\n")
    if here.over:
        return
    mover = NAMES[here.to_play]
    if found["outcome"] is not None:
        result = ("loses", "draws", "wins")[found["outcome"] + 1]
        margin = f", with a final margin of {found['margin']:+}" if found["solved"] else ""
        say(f"With perfect play {mover} {result}{margin}.")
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
