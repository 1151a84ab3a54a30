"""Running a tournament: who meets whom, in which legs, on which rank."""

import contextlib
import functools
import itertools
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from doublecross.agents.external.entry import Entry
from doublecross.agents.external.players import ProgramPlayer
from doublecross.agents.names import as_player, runs_code, trained_board
from doublecross.agents.player import Player
from doublecross.agents.solver import Solver
from doublecross.arena.config import TournamentConfig
from doublecross.arena.entrants import Contender, Contenders, enlist, entries_in, find_entrants
from doublecross.arena.habits import JUDGING_NODES, mistakes
from doublecross.arena.journal import Journal, Key, Leg
from doublecross.arena.match import default_opening, make_openings, play_match
from doublecross.arena.report import write_reports
from doublecross.arena.sequential import SequentialTest
from doublecross.arena.standings import Standings
from doublecross.configs.base import spell_out, validate
from doublecross.core.checks import MEMORY
from doublecross.core.errors import InputError, argument
from doublecross.core.lock import locked
from doublecross.core.ranks import join_ranks
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board
from doublecross.envs.rules import Games

if TYPE_CHECKING:
    from doublecross.agents.network.custom import Networks

_SEQUENTIAL_LEG = 20  # games between looks at the evidence
_OPENINGS_AT_ONCE = 500
_AWAKE = 6  # users' players whose processes stay, while the others come to meet them in turn
_BYTES_TO_RATE_A_GAME = 150


def make_tournament(players: Contenders, **fields: Any) -> TournamentConfig:
    """Return a config. With no `board`, it takes that of the first path or loaded player."""
    return _config_of(enlist(players), fields)


def _config_of(listed: list[tuple[str, Any]], fields: dict[str, Any]) -> TournamentConfig:
    boards = (
        trained_board(who) if isinstance(who, str) else isinstance(who, Player) and who.board
        for _, who in listed
    )
    if "board" not in fields and (board := next(filter(None, boards), None)):
        fields = {"board": board.name, **board.rules, **fields}
    names = [name for name, _ in listed]
    return validate(TournamentConfig, {"players": names, **fields}, "these settings")


def tournament(
    players: Contenders | TournamentConfig,
    *,
    entries: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    network: "Networks" = None,
    on_progress: Callable[[int, int], None] | None = None,
    **fields: Any,
) -> Standings:
    """Play a tournament, and return its standings.

    Args:
        players: Names, paths, players or objects with `act`, in a list or in a mapping from names
            of your own. A `TournamentConfig` will also do.
        entries: A folder with more players, one in each sub-folder's `agent.py`.
        out: A folder for the journal, the games and the reports.
        resume: Whether to go on with the tournament in `out`.
        network: The class of any custom networks among the players, or several classes.
        on_progress: Gets how many games are done, and how many are due.
        **fields: The keys of a `TournamentConfig`, such as `board` and `games`.

    Raises:
        InputError: A player or a key is wrong, or `out` holds other work. No game has been played.
    """
    more = [] if entries is None else entries_in(entries)
    if isinstance(players, TournamentConfig):
        fields = players.model_dump() | spell_out(fields)
        fields["players"] = [*fields["players"], *more]
        config = validate(TournamentConfig, fields, "these settings")
        listed = enlist(config.players)
    else:
        listed = enlist(players) + enlist(more)
        config = _config_of(listed, fields)
    if resume and out is None:
        raise InputError(f"To resume, give the tournament's folder with {argument('out')}.")
    entrants, challengers = find_entrants(config, [who for _, who in listed])
    everyone = itertools.combinations(range(len(entrants)), 2)
    pairs = [(a, b) for a, b in everyone if not config.gauntlet or a < challengers <= b]
    _check_memory(config, len(pairs))

    with contextlib.ExitStack() as stack:
        ranks = stack.enter_context(join_ranks())
        field: list[Player] = []
        groups: dict[int, int] = {}  # for each player with a process that we may stop
        for number, who in enumerate(entrants.values()):
            field.append(stack.enter_context(_ready(who, config, network)))
            if isinstance(field[-1], Entry):
                field[-1].shared = ranks.count > 1
            if isinstance(who, str) and isinstance(field[-1], ProgramPlayer):
                groups[number] = len(groups) // _AWAKE
                if groups[number]:
                    field[-1].close()
        named = zip(entrants, field, strict=True)
        errors = {name: p.error for name, p in named if isinstance(p, Entry) and p.error}
        for name, error in errors.items():
            warnings.warn(f"{name} cannot start, and forfeits its games. {error}", stacklevel=2)
        folder = None if out is None else Path(out).expanduser()
        journal = folder and Journal(folder, config, field)
        plan = _plan(config, field, pairs)

        def begin() -> list[Leg]:
            if not (folder and journal):
                return []
            stack.enter_context(locked(folder))
            return journal.begin(resume, plan)

        played = {leg.key: leg for leg in ranks.from_leader(begin)}
        shared = ranks.from_leader(lambda: not journal or journal.version > 1)
        to_play = [key for key in plan if key not in played]
        if len(groups) > _AWAKE:
            to_play.sort(key=lambda key: (groups.get(key[0], 0), key[1]))
        waiting = iter(to_play)
        due = sum(plan.values())
        test = SequentialTest(config.elo, config.error) if config.sequential else None
        done = sum(plan[key] for key in played)
        legs = []
        points = np.zeros(0)

        # Legs are taken up in the order of the plan, however they were shared out or resumed.
        for key in plan:
            while key not in played:
                now = list(itertools.islice(waiting, ranks.count))
                mine = None
                if ranks.rank < len(now):
                    a, b, _ = own = now[ranks.rank]
                    for other, group in groups.items():
                        if group != groups.get(a, 0) and other != b:
                            field[other].close()
                    mine = _play(config, field, own, plan[own], shared)
                fresh = [leg for leg in ranks.gather(mine) if leg]
                played |= {leg.key: leg for leg in fresh}
                done += sum(plan[k] for k in now)
                if journal and ranks.leads:
                    journal.append(fresh)
                if on_progress and key not in played:
                    on_progress(done, due)
            legs.append(played[key])
            if on_progress:
                on_progress(done, due)
            if test:
                points = np.append(points, played[key].match.points)
                if test.verdict(points) != "undecided":
                    break

        standings = Standings(config, list(entrants), legs, shared, errors)
        if folder and ranks.leads:
            write_reports(standings, folder)
        return standings


@contextlib.contextmanager
def _ready(who: Contender, config: TournamentConfig, network: "Networks") -> Iterator[Player]:
    """Load a name, and close it afterwards. An object stays its owner's to close."""
    # In a list, a module is copied for each custom file, and left out of ours.
    networks: Any = network if isinstance(network, list | tuple | None) else [network]
    player = as_player(who, config.variant, network=networks, move_seconds=config.move_seconds)
    if player.board is not config.variant:
        raise InputError(f"{player.name} was loaded for {player.board}, not {config.variant}.")
    if not isinstance(who, str):
        yield player
        return
    with contextlib.closing(player):
        if not runs_code(who):  # compile now, so that it is not counted as thinking
            player.choose(Games.new(config.variant, 1))
            player.reseed(0)
        yield player


def _check_memory(config: TournamentConfig, pairs: int) -> None:
    """Every game is kept until the end, so refuse now what would not fit then."""
    columns = config.variant.line_count + _opening_length(config)
    games = pairs * config.games
    needed = games * (2 * columns + _BYTES_TO_RATE_A_GAME)
    if needed > MEMORY and not config.sequential:
        raise InputError(
            f"{games:,} games need about {needed >> 30:,} GiB of memory, and the machine has "
            f"{MEMORY >> 30}. Lower {argument('games')}, or enter fewer players."
        )


def _opening_length(config: TournamentConfig) -> int:
    return default_opening(config.variant) if config.opening is None else config.opening


def _plan(
    config: TournamentConfig, field: list[Player], pairs: list[tuple[int, int]]
) -> dict[Key, int]:
    """Return the number of games in each leg."""
    plan = {}
    for a, b in pairs:
        size = min(field[a].games_at_once, field[b].games_at_once)
        size = min(size, _SEQUENTIAL_LEG) if config.sequential else size
        for first in range(0, config.games, size):
            plan[a, b, first] = min(size, config.games - first)
    return plan


@functools.lru_cache(maxsize=4)
def _openings(board: Board, length: int, seed: int, block: int) -> Array:
    return make_openings(board, _OPENINGS_AT_ONCE, length, np.random.default_rng([seed, block]))


def _play(config: TournamentConfig, field: list[Player], key: Key, games: int, shared: bool) -> Leg:
    """Play a leg. Its games depend on the seed and the key alone.

    If the openings are `shared`, game k of every pair begins in the same way.
    """
    board = config.variant
    a, b, first = key
    for_openings, *seeds = np.random.SeedSequence([config.seed, *key]).spawn(3)
    for player, seed in zip((a, b), seeds, strict=True):
        field[player].reseed(seed)
    length = _opening_length(config)
    count = (games + 1) // 2
    if shared:
        blocks, rows = np.divmod(first // 2 + np.arange(count), _OPENINGS_AT_ONCE)
        made = (_openings(board, length, config.seed, int(block)) for block in blocks)
        openings = np.array([block[row] for block, row in zip(made, rows, strict=True)])
    else:
        openings = make_openings(board, count, length, np.random.default_rng(for_openings))
    match = play_match(field[a], field[b], games, openings)
    for player, seed in zip((a, b), seeds, strict=True):
        field[player].reseed(seed)  # which frees a search's table until its next leg
    counts = [[0, 0], [0, 0]]
    if config.mistakes:
        solver = Solver(board)
        counts = [[c.total() for c in mistakes(match, s, solver, JUDGING_NODES)] for s in (0, 1)]
    return Leg(*key, match, counts, [_written(field[a]), _written(field[b])])


def _written(player: Player) -> list[str]:
    if not isinstance(player, Entry):
        return []
    player.note_writes()
    return sorted(player.written)
