"""A tournament's files: JSON, CSV, game records and one self-contained HTML page."""

import csv
import io
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.agents.solver import Solver
from doublecross.analysis.review import judge
from doublecross.arena.entrants import short_names
from doublecross.arena.habits import JUDGING_NODES
from doublecross.arena.standings import Standings, verdict_in_words
from doublecross.core.files import write_together
from doublecross.core.plots import as_address, draw_heat_maps
from doublecross.envs.position import Position
from doublecross.envs.render.drawing import geometry
from doublecross.envs.render.page import fill_page, replay

_REPLAYS = 200  # in all; every game is in games.jsonl
_REPLAYS_A_PAIR = 6
_LONGEST = 22  # of a name beside the heat map. Its end has the step.
_NAMED = 5  # in one list of the headline


def write_reports(standings: Standings, folder: Path) -> None:
    summary = standings.summary
    write_together(
        {
            folder / "games.jsonl": (record.to_json() + "\n" for record in standings.records()),
            folder / "players.csv": to_csv(summary["players"]),
            folder / "pairs.csv": to_csv(summary["pairs"]),
            folder / "results.json": json.dumps(summary, indent=2, allow_nan=False) + "\n",
            folder / "report.html": to_html(standings),
        }
    )


def _cell(value: Any) -> Any:
    """Keep a name from being read as a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def to_csv(rows: list[dict[str, Any]]) -> str:
    flat: list[dict[str, Any]] = [{} for _ in rows]
    for row, cells in zip(rows, flat, strict=True):
        for key, value in row.items():
            inner = value.items() if isinstance(value, dict) else [("", value)]
            cells |= {f"{key}_{part}".rstrip("_"): _cell(cell) for part, cell in inner}
    text = io.StringIO()
    writer = csv.DictWriter(text, flat[0])
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def _replays(standings: Standings) -> list[dict[str, Any]]:
    """The first games of each pair, each under its number in games.jsonl."""
    pairs = list(standings.pairs())[:_REPLAYS]
    solver = Solver(standings.config.variant, megabytes=16)
    replays = []
    each = min(_REPLAYS_A_PAIR, _REPLAYS // len(pairs))
    before = 0
    for legs in pairs:
        games = ((leg, g) for leg in legs for g in range(len(leg.match.margins)))
        for number, (leg, game) in enumerate(itertools.islice(games, each), before + 1):
            record = standings.record(leg, game)
            position = record.replay()
            marks: dict[str, Any] = {
                "number": number,
                "opening": leg.match.opening,
                "forfeit": record.forfeit,
            }
            marks["mistakes"] = _mistakes(position, leg.match.opening, solver)
            replays.append(replay(position, record.players) | marks)
        before += sum(len(leg.match.margins) for leg in legs)
    return replays


def _mistakes(position: Position, opening: int, solver: Solver) -> list[dict[str, int]]:
    history = position.history()
    chosen = np.arange(opening, len(position.moves))
    lines = np.array(position.moves, int)[chosen]
    before, after = judge(solver, history.positions(chosen), lines, JUDGING_NODES)
    return [
        {"move": int(move) + 1, "seat": int(history.to_play[move]), "before": int(result)}
        for move, result in zip(chosen[after < before], before[after < before], strict=True)
    ]


def headline(standings: Standings) -> str:
    """Say who is strongest, and who cannot be told apart."""
    ratings = standings.ratings
    short = short_names(standings.names)
    ranked = sorted(range(len(standings.names)), key=lambda k: -ratings.players[k].elo)
    groups: list[list[int]] = []  # each a player, and those next below that are too close to tell
    for place, player in enumerate(ranked):
        gaps = ((other, ratings.gap(player, other)) for other in ranked[place + 1 :])
        group = [player, *(k for k, _ in itertools.takewhile(lambda x: x[1].low <= 0, gaps))]
        if not (groups and group[-1] in groups[-1]):
            groups.append(group)

    def listed(players: list[int]) -> str:
        *names, last = (short[standings.names[k]] for k in players)
        if len(names) >= _NAMED:
            names, last = names[: _NAMED - 1], f"{len(players) - _NAMED + 1} more"
        return f"{', '.join(names)} and {last}" if names else last

    best, *rivals = groups[0]
    if rivals:
        lead = (
            f"{listed([best])} rates highest, but these games cannot tell it from {listed(rivals)}."
        )
    else:
        lead = f"{listed([best])} is the strongest."
    ties = [listed(group) for group in groups[1:] if len(group) > 1]
    if ties:
        more = "; …" if len(ties) > _NAMED else "."
        return f"{lead} Too close to tell apart: {'; '.join(ties[:_NAMED])}{more}"
    return lead + " Every player can be told from the next." * (len(ranked) == len(groups) > 2)


def axis_ticks(low: float, high: float) -> list[int]:
    """Round ticks that span these ratings."""
    step = next(s for s in (5, 10, 25, 50, 100, 250, 500, 1000, 10**6) if high - low <= 5 * s)
    return list(range(int(np.floor(low / step)) * step, int(np.ceil(high / step)) * step + 1, step))


def _heat_map(standings: Standings) -> str:
    short = short_names(standings.names).values()
    names = [name if len(name) <= _LONGEST else f"…{name[1 - _LONGEST :]}" for name in short]
    return as_address(draw_heat_maps({"": (names, standings.scores)}))


def to_html(standings: Standings) -> str:
    summary = standings.summary
    players = summary["players"]
    board = standings.config.variant
    return fill_page(
        Path(__file__).with_name("report.html"),
        **summary,
        variant=str(board),
        headline=headline(standings),
        verdict=summary["sequential"] and verdict_in_words(summary),
        ticks=axis_ticks(min(p["elo_low"] for p in players), max(p["elo_high"] for p in players)),
        heat_map=_heat_map(standings) if standings.config.checkpoints else None,
        short=short_names(standings.names),
        replays={"board": geometry(board), "games": _replays(standings)},
    )
