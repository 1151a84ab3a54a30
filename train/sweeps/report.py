"""A sweep's files: the tables as CSV, the curves as CSV and as a picture, and one page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from doublecross.arena.report import axis_ticks, to_csv
from doublecross.core.files import Content, write_together
from doublecross.core.plots import MAX_LINES, as_address, draw_heat_maps
from doublecross.envs.render.page import fill_page
from doublecross.train.config.sections import Measure
from doublecross.train.run.curves import Curves, read_curves
from doublecross.train.run.plot import draw, usual_tags
from doublecross.train.sweeps.crossplay import CrossPlay
from doublecross.train.sweeps.findings import Findings, Row, in_a_line, in_words, labels
from doublecross.train.sweeps.folder import Run
from doublecross.train.sweeps.plan import ANCHORS
from doublecross.train.sweeps.search import JUDGES

_TRIALS_DRAWN = 10


def write_reports(
    findings: Findings, finished: Sequence[Run], folder: Path, crossplay: CrossPlay | None
) -> None:
    curves = {run: read_curves(run.path) for run in finished}
    picture = _picture(findings, curves)
    files: dict[str, Content] = {
        "summary.csv": to_csv(findings.settings),
        "runs.csv": to_csv(findings.runs),
        "curves.csv": to_csv(_points(curves)),
        "curves.png": picture,
        "report.html": _page(findings, picture, crossplay.means if crossplay else {}),
    }
    if crossplay:
        files["crossplay.csv"] = to_csv(crossplay.rows)
        files["crossplay.png"] = draw_heat_maps(crossplay.means)
    write_together({folder / name: content for name, content in files.items()})


def _points(curves: Mapping[Run, Curves]) -> list[Row]:
    """A row for each run and step, with a column for each curve."""
    tags = sorted({tag for own in curves.values() for tag in own})
    rows = []
    for run, own in curves.items():
        by_step: dict[int, Row] = defaultdict(lambda: dict.fromkeys(tags))
        for tag, points in own.items():
            for step, value in points.T:
                by_step[int(step)][tag] = float(f"{value:.6g}")
        head = labels(run.setting) | {"seed": run.config.seed}
        rows += [head | {"step": step} | by_step[step] for step in sorted(by_step)]
    return rows


def _picture(findings: Findings, curves: Mapping[Run, Curves]) -> bytes:
    rows = [row for row in findings.settings if row["seeds"]]
    names = [row["setting"] for row in rows[: _TRIALS_DRAWN if "merit" in rows[0] else MAX_LINES]]
    groups = {x: {run.path: c for run, c in curves.items() if run.setting.name == x} for x in names}
    known = {tag for own in curves.values() for tag in own}
    return draw(groups, usual_tags(known), "png")


def _page(findings: Findings, picture: bytes, tables: Mapping[str, Any]) -> str:
    ratings = [run["elo"] for run in findings.runs if not run["error"]]
    return fill_page(
        Path(__file__).with_name("report.html"),
        **vars(findings),
        failures=findings.failures,
        verdict=in_words(findings),
        others=findings.also_differs and in_a_line(findings.also_differs),
        anchors=ANCHORS,
        judges=JUDGES,
        measures=[name for name in get_args(Measure) if f"evaluate_{name}" in findings.runs[0]],
        ticks=axis_ticks(min(ratings) - 1, max(ratings) + 1),
        heat_maps={name: as_address(draw_heat_maps({name: x})) for name, x in tables.items()},
        picture=as_address(picture),
    )
