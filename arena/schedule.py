"""Running a tournament: who meets whom, in which legs, on which rank."""

import contextlib
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.names import NAMES, load, runs_code, split_name, trained_board
from doublecross.agents.player import Player
from doublecross.agents.solver import Solver
from doublecross.arena.config import MAX_PLAYERS, TournamentConfig
from doublecross.arena.habits import mistakes
from doublecross.arena.journal import Journal, Leg
from doublecross.arena.match import default_opening, make_openings, play_match
from doublecross.arena.report import write_reports
from doublecross.arena.sequential import SequentialTest
from doublecross.arena.standings import Standings
from doublecross.configs.base import validate
from doublecross.core.errors import InputError
from doublecross.core.lock import locked
from doublecross.core.ranks import join_ranks
from doublecross.core.types import PathLike
from doublecross.envs.rules import Games

_SEQUENTIAL_LEG = 20  # games between looks at the evidence
_JUDGING_NODES = 5000


def make_tournament(players: Iterable[PathLike], **fields: Any) -> TournamentConfig:
    """Return a config. With no `board`, it takes that of the first player given by path."""
    names = [name if isinstance(name, str) else split_name(name)[0] for name in players]
    if "board" not in fields and (board := next(filter(None, map(trained_board, names)), None)):
        fields = {"board": board.name, **board.rules, **fields}
    return validate(TournamentConfig, {"players": names, **fields}, "these settings")


def tournament(
    players: Iterable[PathLike] | TournamentConfig,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
    **fields: Any,
) -> Standings:
    """Play a tournament. `fields` are a config's keys; `on_progress` gets games done and due."""
    if isinstance(players, TournamentConfig):
        config = validate(TournamentConfig, players.model_dump() | fields, "these settings")
    else:
        config = make_tournament(players, **fields)
    if resume and out is None:
        raise InputError("To resume, give the tournament's folder with --out.")
    entrants, challengers = _entrants(config)

    with contextlib.ExitStack() as stack:
        ranks = stack.enter_context(join_ranks())
        field = []
        for name in entrants.values():
            player = load(name, config.variant, move_seconds=config.move_seconds)
            field.append(stack.enter_context(contextlib.closing(player)))
            if not runs_code(name):  # compile now, so that it is not counted as thinking
                player.choose(Games.new(config.variant, 1))
        folder = None if out is None else Path(out).expanduser()
        journal = folder and Journal(folder, config, list(entrants.values()))

        def begin() -> list[Leg]:
            if not (folder and journal):
                return []
            stack.enter_context(locked(folder))
            return journal.begin(resume)

        played = {leg.key: leg for leg in ranks.from_leader(begin)}
        plan = _plan(config, field, challengers)
        waiting = [key for key in plan if key not in played]
        due = sum(plan.values())
        test = SequentialTest(config.elo, config.error) if config.sequential else None
        done = sum(plan[key] for key in played)
        legs = []
        points = np.zeros(0)

        # Legs are taken up in the order of the plan, however they were shared out or resumed.
        for key in plan:
            if key not in played:
                now = waiting[: ranks.count]
                waiting = waiting[ranks.count :]
                mine = None
                if ranks.rank < len(now):
                    mine = _play(config, field, now[ranks.rank], plan[now[ranks.rank]])
                fresh = [leg for leg in ranks.gather(mine) if leg]
                played |= {leg.key: leg for leg in fresh}
                done += sum(plan[k] for k in now)
                if journal and ranks.leads:
                    journal.append(fresh)
            legs.append(played[key])
            if on_progress:
                on_progress(done, due)
            if test:
                points = np.append(points, played[key].match.points)
                if test.verdict(points) != "undecided":
                    break

        standings = Standings(config, list(entrants), legs)
        if folder and ranks.leads:
            write_reports(standings, folder)
        return standings


def _entrants(config: TournamentConfig) -> tuple[dict[str, str], int]:
    """Return what to load under each shown name, and how many the first player stands for."""
    entrants: dict[str, str] = {}
    challengers = 0
    for name in config.players:
        entries = [(name, name)]
        head = split_name(name)[0]
        if not runs_code(name) and head not in NAMES and Path(head).expanduser().is_dir():
            options = name.strip().removeprefix(head)
            found = checkpoints(Path(head).expanduser())
            if found and config.checkpoints:
                entries = [(f"{name}@{checkpoint_steps(p)}", f"{p}{options}") for p in found]
            elif found:
                entries = [(name, f"{found[-1]}{options}")]
        for shown, source in entries:
            spellings = itertools.chain([shown], (f"{shown} #{k}" for k in itertools.count(2)))
            unused = next(spelling for spelling in spellings if spelling not in entrants)
            entrants[unused] = source
        challengers = challengers or len(entrants)
    if not 2 <= len(entrants) <= MAX_PLAYERS:
        raise InputError(f"A tournament takes 2 to {MAX_PLAYERS} players, not {len(entrants)}.")
    if config.gauntlet and challengers == len(entrants):
        raise InputError("A gauntlet needs opponents after the first player. Name one or more.")
    return entrants, challengers


def _plan(
    config: TournamentConfig, field: list[Player], challengers: int
) -> dict[tuple[int, int, int], int]:
    """Return the number of games in each leg, by its two players and its first game."""
    plan = {}
    for a, b in itertools.combinations(range(len(field)), 2):
        if not config.gauntlet or a < challengers <= b:
            size = min(field[a].games_at_once, field[b].games_at_once)
            size = min(size, _SEQUENTIAL_LEG) if config.sequential else size
            for first in range(0, config.games, size):
                plan[a, b, first] = min(size, config.games - first)
    return plan


def _play(
    config: TournamentConfig, field: list[Player], key: tuple[int, int, int], games: int
) -> Leg:
    """Play a leg. Its games depend on the seed and the key alone."""
    board = config.variant
    a, b, _ = key
    for_openings, *seeds = np.random.SeedSequence([config.seed, *key]).spawn(3)
    for player, seed in zip((a, b), seeds, strict=True):
        field[player].reseed(seed)
    length = default_opening(board) if config.opening is None else config.opening
    openings = make_openings(board, (games + 1) // 2, length, np.random.default_rng(for_openings))
    match = play_match(field[a], field[b], games, openings)
    counts = [[0, 0], [0, 0]]
    if config.mistakes:
        solver = Solver(board)
        counts = [[c.total() for c in mistakes(match, s, solver, _JUDGING_NODES)] for s in (0, 1)]
    return Leg(*key, match, counts)
