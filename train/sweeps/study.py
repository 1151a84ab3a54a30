"""A sweep from start to finish: plan, train, play a tournament, report."""

import contextlib
import math
import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from doublecross.agents.checkpoints import weights_path
from doublecross.agents.network.custom import Networks
from doublecross.arena import Standings, tournament
from doublecross.arena.field import ANCHOR
from doublecross.arena.schedule import make_tournament
from doublecross.core.checks import as_whole
from doublecross.core.errors import DoublecrossError
from doublecross.core.lock import locked
from doublecross.core.progress import Progress
from doublecross.core.ranks import Ranks, join_ranks
from doublecross.core.types import PathLike
from doublecross.envs.board import Board
from doublecross.train.algorithms.table import CustomAlgorithm
from doublecross.train.config.loading import ConfigSource
from doublecross.train.run.process import using_threads
from doublecross.train.run.record import RunRecord
from doublecross.train.run.setup import classes_of, record_of
from doublecross.train.sweeps.axes import Vary, read_axes
from doublecross.train.sweeps.checks import check_runs
from doublecross.train.sweeps.crossplay import cross_play
from doublecross.train.sweeps.findings import Findings, in_a_line, summarise
from doublecross.train.sweeps.folder import Run, SweepFolder, read_notes, runs_of, spread
from doublecross.train.sweeps.jobs import jobs_that_fit, train_all
from doublecross.train.sweeps.migrations import current_axes
from doublecross.train.sweeps.plan import ANCHORS, Plan, Setting, also_differs, check_size
from doublecross.train.sweeps.report import write_reports
from doublecross.train.sweeps.search import Search, objective


def sweep(
    config: ConfigSource,
    out: PathLike,
    overrides: Iterable[str] = (),
    *,
    vary: Vary = (),
    seeds: int | None = None,
    search: int | None = None,
    games: int = 200,
    checkpoints: bool = False,
    jobs: int | None = None,
    resume: bool = False,
    network: Networks = None,
    algorithm: CustomAlgorithm | Sequence[CustomAlgorithm] | None = None,
    on_progress: Progress | None = None,
) -> Findings:
    """Train every setting with every seed, rate the runs, and write the reports.

    Args:
        config: As for `train`. A mapping from names to `TrainConfig`s makes those the settings.
        out: The sweep's folder.
        overrides: Changes to the config, for every run.
        vary: A mapping from config keys to their values, or texts like `"ppo.clip=0.1,0.2"`. A
            text like `"{algorithm: ppo},{algorithm: my.A, network_class: my.N}"` pairs keys.
        seeds: The runs for each setting. The default is 3, or 1 in a search.
        search: Try this many settings with Optuna, in place of the whole grid.
        games: For each pair in the closing tournament.
        checkpoints: Whether each run's last ten checkpoints also meet, for a heat map.
        jobs: The runs at a time. By default, as many as the cores and the memory allow.
        resume: Whether to go on with the sweep in `out`.
        network: The class of your own network, or several.
        algorithm: The class of your own algorithm, or several.
        on_progress: Gets what is being counted, how many are done and how many are due.

    Returns:
        A row for each setting and for each run. A run that failed has its `error` there.

    Raises:
        InputError: A setting is wrong, or `out` holds other work. Nothing has been trained.
    """
    seeds = as_whole("seeds", (1 if search else 3) if seeds is None else seeds, 1)
    make_tournament(ANCHORS, games=games)  # refuse now what would be refused at the end
    with contextlib.ExitStack() as stack:
        ranks = stack.enter_context(join_ranks())
        stack.enter_context(using_threads(1))
        folder, axes = Path(out).expanduser(), read_axes(vary)
        overrides = [overrides] if isinstance(overrides, str) else list(overrides)
        stored = ranks.from_leader(lambda: read_notes(folder)) if resume else None
        earlier = folder if stored and stored.version == 1 else None
        axes = current_axes(axes, stored.vary if stored else [])
        if stored and stored.version == 2:
            overrides.insert(0, "version=2")
        plan = Plan(config, overrides, axes, network, algorithm, ranks, earlier)
        if search is None:
            searcher = None
            settings = plan.grid(seeds)
        else:
            check_size(as_whole("search", search, 1), seeds)
            searcher = Search(plan, search)
            settings = searcher.samples
        slots = jobs_that_fit([s.config for s in settings]) if jobs is None else jobs
        study = _Study(folder, ranks, seeds, games, as_whole("jobs", slots, 1))
        check_runs(runs_of(settings, seeds, study.out), ranks, resume)
        study.on_progress = on_progress or study.on_progress
        study.due = (search or len(settings)) * seeds

        def begin() -> None:
            stack.enter_context(locked(study.out))
            aims = [str(axis) if searcher else axis.label for axis in plan.axes]
            study.folder = SweepFolder(study.out, aims, resume)

        ranks.from_leader(begin)
        if ranks.leads and (others := also_differs(settings)):
            print(f"Also differs: {in_a_line(others)}", file=sys.stderr)
        if searcher:
            study.search(searcher, search or 0)
        else:
            study.train(settings)
        zero = None if stored and stored.version < 3 else ANCHOR
        return study.conclude(plan.networks, checkpoints, zero)


class _Study:
    """Every rank holds the same one, but only the leader's has a folder."""

    folder: SweepFolder

    def __init__(self, out: Path, ranks: Ranks, seeds: int, games: int, slots: int) -> None:
        self.out = out
        self.ranks = ranks
        self.seeds = seeds
        self.games = games
        self.slots = slots
        self.on_progress: Progress = lambda *_: None
        self.due = 0
        self.runs: list[Run] = []
        self.records: dict[str, RunRecord] = {}  # by setting: what its runs must be made from
        self.errors: dict[str, str] = {}
        self.objectives: dict[str, float] | None = None

    def train(self, settings: Sequence[Setting]) -> list[Run]:
        """Train what is left of these settings, and return their runs."""
        runs = runs_of(settings, self.seeds, self.out)

        def check() -> dict[str, RunRecord]:
            now = {x.name: record_of(x.config, classes_of(x.config)) for x in settings}
            for run in runs:
                run.check_unchanged(self.records.setdefault(name := run.setting.name, now[name]))
            return self.records

        def fail(run: Run, error: str) -> None:
            self.errors[run.name] = error
            warnings.warn(f"{run.name} failed: {error} See {run.log}", stacklevel=1)

        self.records = self.ranks.from_leader(check)
        left = [run for run in runs if not spread(run, self.ranks)]
        self.runs += runs
        before = len(self.runs) - len(left)
        due = max(self.due, len(self.runs))
        train_all(
            left,
            self.records,
            self.ranks,
            self.slots,
            lambda k: self.on_progress("runs", before + k, due),
            fail,
        )
        for run in left:
            if run.name not in self.errors and not spread(run, self.ranks):
                fail(run, "It ended before its last checkpoint.")
        return runs

    def search(self, searcher: Search, trials: int) -> None:
        """Train in waves that fill every slot, each chosen by what the earlier ones found."""
        wave = math.ceil(sum(self.ranks.gather(self.slots)) / self.seeds)
        chosen = self.ranks.from_leader(lambda: self.folder.notes.trials)
        check_size(len(chosen), self.seeds)
        settings = [searcher.plan.setting(values) for values in chosen]
        self.objectives = {}
        tried = []
        while True:
            runs = self.train(settings)
            self._judge([run for run in runs if run.name not in self.errors])
            for setting in settings:
                scores = [
                    self.objectives.get(run.name, 0) for run in runs if run.setting is setting
                ]
                tried.append((setting.values, float(np.mean(scores))))
            if len(tried) >= trials:
                return
            settings = searcher.propose(tried, min(wave, trials - len(tried)))
            if not settings:
                warnings.warn(f"There were only {len(tried)} settings to try.", stacklevel=1)
                return
            if self.ranks.leads:
                self.folder.note(trials=self.folder.notes.trials + [s.values for s in settings])

    def _judge(self, runs: list[Run]) -> None:
        mine = runs[self.ranks.rank :: self.ranks.count]
        for found in self.ranks.gather({run.name: objective(run, self.games) for run in mine}):
            self.objectives = (self.objectives or {}) | found

    def conclude(self, networks: list[str], checkpoints: bool, zero: str | None) -> Findings:
        finished = [run for run in self.runs if run.name not in self.errors]
        if not finished:
            first = next(iter(self.errors.values()), "No setting was valid.")
            raise DoublecrossError(f"Every run failed. The first: {first}")
        boards = list(dict.fromkeys(run.config.variant for run in finished))
        folders = {
            "-".join(["tournament", *re.findall(r"\w+", str(board)) * (len(boards) > 1)]): board
            for board in boards
        }
        if self.ranks.leads:
            files = (f"{run.name}: {weights_path(run.path).name}" for run in finished)
            self.folder.expect([f"{self.games} games", *files], folders)
        tournaments = self._play(finished, folders, networks)
        findings = summarise(self.runs, self.errors, self.objectives, tournaments, zero)
        more = cross_play(finished, self.games, networks, self.on_progress) if checkpoints else None
        self.ranks.from_leader(lambda: write_reports(findings, finished, self.out, more))
        return findings

    def _play(
        self, runs: list[Run], folders: dict[str, Board], networks: list[str]
    ) -> dict[str, Standings]:
        """Play a round robin on each variant that the runs trained on."""
        tournaments = {}
        for folder, board in folders.items():
            field: dict[str, PathLike] = {r.name: r.path for r in runs if r.config.variant is board}
            tournaments[folder] = tournament(
                field | {name: name for name in ANCHORS},
                out=self.out / folder,
                resume=True,
                network=networks or None,
                on_progress=lambda done, due: self.on_progress("games", done, due),
                board=board,
                games=self.games,
                seed=runs[0].config.seed,
            )
        return tournaments
