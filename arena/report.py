"""A tournament's files: JSON, CSV, game records and one self-contained HTML page."""

import csv
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.arena.entrants import short_names
from doublecross.arena.standings import Standings, verdict_in_words
from doublecross.core.files import write_together
from doublecross.envs.render import geometry
from doublecross.envs.render.page import fill_page, replay

_REPLAYS = 200  # in all; every game is in games.jsonl
_REPLAYS_A_PAIR = 6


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
    pairs = list(standings.pairs())[:_REPLAYS]
    replays = []
    each = min(_REPLAYS_A_PAIR, _REPLAYS // len(pairs))
    for legs in pairs:
        games = [(leg, g) for leg in legs[:each] for g in range(len(leg.match.margins))[:each]]
        for leg, game in games[:each]:
            record = standings.record(leg, game)
            replays.append(replay(record.replay(), record.players) | {"forfeit": record.forfeit})
    return replays


def axis_ticks(low: float, high: float) -> list[int]:
    """Round ticks that span these ratings."""
    step = next(s for s in (5, 10, 25, 50, 100, 250, 500, 1000, 10**6) if high - low <= 5 * s)
    return list(range(int(np.floor(low / step)) * step, int(np.ceil(high / step)) * step + 1, step))


def to_html(standings: Standings) -> str:
    summary = standings.summary
    players = summary["players"]
    board = standings.config.variant
    scores = {(p["a"], p["b"]): p["score"] for p in summary["pairs"]}
    scores |= {(b, a): 1 - score for (a, b), score in scores.items()}
    return fill_page(
        Path(__file__).with_name("report.html"),
        **summary,
        variant=str(board),
        verdict=summary["sequential"] and verdict_in_words(summary),
        ticks=axis_ticks(min(p["elo_low"] for p in players), max(p["elo_high"] for p in players)),
        scores=scores,
        short=short_names(standings.names),
        replays={"board": geometry(board), "games": _replays(standings)},
    )
