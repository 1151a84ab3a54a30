"""What a sweep's runs and tournaments add up to, setting by setting."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from doublecross.arena import Standings
from doublecross.arena.field import ANCHOR
from doublecross.arena.match import wilson
from doublecross.arena.ratings import Estimate
from doublecross.core.tables import html_table
from doublecross.train.run.curves import read_curves
from doublecross.train.sweeps.folder import Run
from doublecross.train.sweeps.plan import ANCHORS, NAMED, Setting, also_differs

METRICS = ("elo", *(f"score_{anchor}" for anchor in ANCHORS))
Row = dict[str, Any]
Interval = tuple[float, float]
Figures = tuple[float | None, float | None, float | None]


@dataclass(frozen=True)
class Findings:
    """A finished sweep."""

    settings: list[Row]  # the rows of summary.csv
    runs: list[Row]  # the rows of runs.csv
    tournaments: dict[str, Standings]  # by folder; one for each variant of the game
    # The keys that differ although they were not varied, with each setting's value.
    also_differs: dict[str, list[str]] = field(default_factory=dict)
    zero: str | None = ANCHOR  # whose Elo is 0. In a sweep of an earlier version it is their mean.

    @property
    def failures(self) -> list[Row]:
        """The rows of the runs that failed."""
        return [row for row in self.runs if row["error"]]

    def _repr_html_(self) -> str:
        return html_table(self.settings, in_words(self))


def across_seeds(values: Sequence[float], by_games: Interval | None = None) -> Figures:
    """Return the mean and its 95% interval by Student's t, as far as there are seeds for them.

    A few seeds can agree by chance, so it is never narrower than the one that their games give.
    """
    if len(values) < 2:
        return (values[0] if values else None), None, None
    mean = float(np.mean(values))
    half = float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))
    low, high = by_games or (mean, mean)
    if not (by_games or np.ptp(values)):
        return mean, None, None
    return mean, min(mean - half, low), max(mean + half, high)


def _ratings(standings: Standings, wanted: Container[str], zero: str | None) -> dict[str, Estimate]:
    """The Elo of the wanted players, with `zero` at 0, or else the mean of all."""
    names, ratings = standings.names, standings.ratings
    chosen = {name: k for k, name in enumerate(names) if name in wanted and name != zero}
    if zero is None:
        return {x: Estimate(*np.round(ratings.players[k], 1)) for x, k in chosen.items()}
    return {x: ratings.gap(k, names.index(zero)) for x, k in chosen.items()}


def _by_games(
    tournaments: Mapping[str, Standings], names: set[str], zero: str | None = None
) -> dict[str, Interval]:
    """The 95% intervals of some runs' mean figures, if only the games were uncertain."""
    summaries = [standings.summary for standings in tournaments.values()]
    rated = [x for each in tournaments.values() for x in _ratings(each, names, zero).values()]
    if not rated:
        return {}
    low, elo, high = np.array([[x.low, x.elo, x.high] for x in rated]).T
    below, above = np.linalg.norm([elo - low, high - elo], axis=1) / len(elo)
    intervals = {"elo": (elo.mean() - below, elo.mean() + above)}
    met = [x for summary in summaries for x in summary["pairs"] if x["a"] in names]
    for anchor in ANCHORS:
        if pairs := [(x["score"], x["games"]) for x in met if x["b"] == anchor]:
            scores, games = zip(*pairs, strict=True)
            intervals[f"score_{anchor}"] = wilson(float(np.mean(scores)), sum(games))
    return intervals


def labels(setting: Setting) -> Row:
    """The cells that say which setting a row is about."""
    return {"setting": setting.name} | {k: v for k, v in setting.values.items() if k != NAMED}


def summarise(
    runs: Sequence[Run],
    errors: Mapping[str, str],
    objectives: Mapping[str, float] | None,
    tournaments: dict[str, Standings],
    zero: str | None,
) -> Findings:
    """`errors` and `objectives` go by the names of runs. Only a search has objectives."""
    found: dict[str, Row] = {}
    for standings in tournaments.values():
        found[ANCHOR] = {}
        ratings = _ratings(standings, standings.names, zero)
        found |= {name: {"elo": x.elo} for name, x in ratings.items()}
        for pair in standings.summary["pairs"]:
            found[pair["a"]][f"score_{pair['b']}"] = pair["score"]
    measures = dict.fromkeys(f"evaluate_{x}" for run in runs for x in run.config.report.measures)
    metrics = (*(() if objectives is None else ("merit",)), *METRICS, *measures)

    by_setting: dict[str, list[Row]] = {}
    settings = {run.setting.name: run.setting for run in runs}
    for run in runs:
        status = run.status()
        own = found.get(run.name, {}) | {"merit": (objectives or {}).get(run.name)}
        own |= _last_measures(run) if run.name in found else {}
        by_setting.setdefault(run.setting.name, []).append(
            labels(run.setting)
            | {"seed": run.config.seed, "steps_done": status.get("steps")}
            | {"seconds": _rounded(status.get("seconds"))}
            | {metric: _rounded(own.get(metric)) for metric in metrics}
            | {"folder": run.path.relative_to(run.out).as_posix(), "error": errors.get(run.name)}
        )
    rows = []
    for name, seeds in by_setting.items():
        names = {run.name for run in runs if run.setting.name == name}
        by_games = _by_games(tournaments, names, zero)
        rows.append(_row(settings[name], seeds, metrics, by_games))
    if objectives is not None:
        rows.sort(key=lambda row: -(row["merit"] or 0))
    if zero and len(rows) > 1 and len(tournaments) == 1:
        ends = "elo_difference", "elo_difference_low", "elo_difference_high"
        for row in rows:
            row |= zip(ends, map(_rounded, _difference(row, rows[0])), strict=True)
    others = also_differs([settings[row["setting"]] for row in rows])
    seeds = [run for row in rows for run in by_setting[row["setting"]]]
    return Findings(rows, seeds, tournaments, others, zero)


def in_a_line(others: Mapping[str, list[str]]) -> str:
    """Name the keys that also differ, each with its values in the order of the settings."""
    return "; ".join(f"{key} ({', '.join(dict.fromkeys(x))})" for key, x in others.items()) + "."


def _last_measures(run: Run) -> Row:
    curves = read_curves(run.path) if run.config.report.measures else {}
    return {tag.replace("/", "_"): x[1, -1] for tag, x in curves.items() if "evaluate/" in tag}


def _row(
    setting: Setting, seeds: list[Row], metrics: Sequence[str], by_games: Mapping[str, Interval]
) -> Row:
    good = [seed for seed in seeds if not seed["error"]]
    row = labels(setting) | {"seeds": len(good), "failed": len(seeds) - len(good)}
    for metric in metrics:
        values = [seed[metric] for seed in good if seed[metric] is not None]
        estimate = across_seeds(values, by_games.get(metric))
        for suffix, value in zip(("", "_low", "_high"), estimate, strict=True):
            if value is not None and not metric.endswith("elo"):
                value = min(max(value, 0), np.inf if metric.endswith(("regret", "boxes")) else 1)
            row[metric + suffix] = _rounded(value)
    for cost in ("steps_done", "seconds"):
        row[cost] = round(np.mean([seed[cost] for seed in good])) if good else None
    return row


def _rounded(value: Any) -> float | None:
    return None if value is None else round(float(value), 4)


def in_words(findings: Findings) -> str:
    """Say which setting did best, and which others the seeds cannot tell from it."""
    rows = [row for row in findings.settings if row["seeds"]]
    if len(rows) < 2:
        return ""
    if "merit" in rows[0]:
        return (
            f"The best trial is {rows[0]['setting']}. Luck had a part in that, so confirm it on "
            "new seeds."
        )
    if len(findings.tournaments) > 1:
        return "The settings play different games, so their ratings do not compare."
    best = max(rows, key=lambda row: row["elo"])
    lead = f"{best['setting']} has the highest rating."
    if min(row["seeds"] for row in rows) < 2:
        return f"{lead} It takes two seeds or more of each setting to tell that from luck."
    close = [row["setting"] for row in rows if row is not best and _difference(best, row)[1] <= 0]
    if not close:
        return f"{lead} It is ahead of every other setting by more than the seeds vary."
    return f"{lead} These seeds cannot tell it from {'; '.join(close)}."


def _difference(one: Row, other: Row) -> tuple[Any, Any, Any]:
    """The gap in Elo with Welch's 95% interval, from the spreads that their intervals imply."""
    seeds = np.array([one["seeds"], other["seeds"]])
    if one is other or seeds.min() < 2:
        return (None if one is other or not seeds.all() else one["elo"] - other["elo"]), None, None
    halves = np.array([row["elo_high"] - row["elo_low"] for row in (one, other)]) / 2
    variances = (halves / stats.t.ppf(0.975, seeds - 1)) ** 2
    freedom = variances.sum() ** 2 / (variances**2 / (seeds - 1)).sum()
    gap, half = one["elo"] - other["elo"], stats.t.ppf(0.975, freedom) * variances.sum() ** 0.5
    return gap, gap - half, gap + half
