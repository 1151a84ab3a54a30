"""The command `solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from doublecross import agents
from doublecross.analysis.coach import advise, count_in_words
from doublecross.analysis.review import review_game
from doublecross.cli import common, subject
from doublecross.cli.common import given, print_json, progress_bar, say
from doublecross.core.machine import cores
from doublecross.envs import Position, Record, line_name
from doublecross.envs.render import diagram
from doublecross.envs.render.text import NAMES
from doublecross.envs.snapshot import Snapshot

NOT_SOLVED = 1  # the exit status
_REVIEW_SECONDS = 10


def solve(
    board: common.Board = None,
    moves: subject.Moves = None,
    position: subject.Typed = None,
    score: subject.Score = None,
    to_play: subject.ToPlay = None,
    record: Annotated[Path | None, typer.Option(help="A game to review, in any format.")] = None,
    game: subject.Game = 1,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    seconds: Annotated[
        float | None, typer.Option(help="The time limit. Default: 60, or 10 for a record.")
    ] = None,
    nodes: Annotated[
        int | None, typer.Option(min=1, help="The most positions to search, in all.")
    ] = None,
    megabytes: Annotated[float, typer.Option(help="The most that the table may take.")] = 256,
    threads: Annotated[
        int, typer.Option(min=0, help="Threads for the solver. 0 uses every core.")
    ] = 0,
    as_json: common.Json = False,
    format: subject.Format = None,
) -> None:
    """Find the exact value of each line, or where a recorded game was thrown away."""
    variant = given(board=board, misere=misere, extra_turn=extra_turn, start=start)
    what = subject.read_subject(record, game, moves, position, score, to_play, variant, format)
    here = what.replay() if isinstance(what, Record) else what
    if seconds is None and nodes is None:
        seconds = _REVIEW_SECONDS if record else 60
    solution = agents.solve(
        here, nodes=nodes, seconds=seconds, megabytes=megabytes, threads=threads
    )
    solver = solution.solver
    if record:
        solver = agents.Solver(here.board, megabytes=megabytes, threads=threads or cores())

    with progress_bar() as bar:
        task = bar.add_task("Solving", total=None)

        def report(count: int) -> None:
            so_far = "" if record else f"; {_so_far(solution)}"
            bar.update(task, description=f"{count:,} nodes{so_far}")

        if not bar.disable:
            report(0)  # which compiles what it needs, off the clock
            solver.on_progress = report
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
    elif isinstance(what, Record):
        _print_review(here, what.players, found["moves"])
    else:
        _print_analysis(here, found)
    if not found["solved"]:
        raise typer.Exit(NOT_SOLVED)


def _so_far(solution: agents.Solution) -> str:
    least, most = solution.bounds
    if least < most:
        return f"the margin is from {least:+} to {most:+}"
    here = solution.position
    after = here.games.select(np.zeros(len(here.legal), int))
    after.draw(np.array(here.legal, int))
    solved = (np.ptp(solution.solver.bounds(after.positions()), axis=1) == 0).sum()
    return f"the margin is {least:+}; {solved} of {len(after)} lines are solved"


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
    found["bounds"] = (found["margin"],) * 2 if found["solved"] else solution.bounds
    found |= asdict(advice) | {"favoured": advice.favoured}
    if isinstance(here, Snapshot) and not here.score_known:
        found |= dict.fromkeys(("score", "outcome", "favoured", "standing"))
    if isinstance(here, Snapshot) and not here.mover_known:
        found |= dict.fromkeys(("to_play", "wants_even", "favoured"))
    return found


def _print_analysis(here: Position, found: dict[str, Any]) -> None:
    labels = {line: f"{value:+}" for line, value in (found["values"] or {}).items()}
    unknown = None if found["score"] else "The position has no score. Give --score and --to-play."
    names = here.names if isinstance(here, Snapshot) else NAMES
    say(diagram(here, labels, names, unknown) + "\n")
    if here.over:
        return
    mover = "the mover" if found["to_play"] is None else names[here.to_play]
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
    if not found["solved"]:
        say("The margin is from {:+} to {:+}.".format(*found["bounds"]))
        say("For estimates, use `doublecross analyse`.")
    for kind, loop in (("Chains", False), ("Loops", True)):
        pieces = (chain for chain in found["chains"] if chain["loop"] == loop)
        sizes = [f"{len(c['cells'])}" + " (opened)" * c["opened"] for c in pieces]
        say(f"{kind}: {', '.join(sizes) or 'none'}")
    say(f"Safe lines: {len(found['safe_lines'])}")
    if (even := found["wants_even"]) is not None:
        say(f"{names[even]} wants an even number of long chains, and {names[1 - even]} an odd one.")
    if found["standing"]:
        suits = "" if found["favoured"] is None else f" It suits {names[found['favoured']]}."
        say(count_in_words(found["standing"], found["long_chains"]) + suits)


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
    if verdicts[0]["move"] > 1:
        say("For estimates of the earlier moves, use `doublecross analyse`.")
