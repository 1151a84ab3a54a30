"""Refusing, before a sweep trains anything, what would stop one of its runs at the start."""

import contextlib
from collections.abc import Sequence

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import load
from doublecross.core.errors import InputError
from doublecross.core.ranks import Ranks
from doublecross.envs.board import make_board
from doublecross.train.data.recorded import read_data
from doublecross.train.run.networks import initialise, make_network
from doublecross.train.run.process import check_device
from doublecross.train.sweeps.folder import Run


def check_runs(runs: Sequence[Run], ranks: Ranks, resume: bool) -> None:
    """Check one run of each setting that has any yet to start. Any rank may be given it."""
    waiting = {run.setting.name: run for run in runs if not (resume and checkpoints(run.path))}
    errors = []
    for name, run in waiting.items():
        try:
            _check(run)
        except InputError as refusal:
            errors.append(f"{name}: {refusal}")
    if errors := [error for theirs in ranks.gather(errors) for error in theirs]:
        raise InputError(errors[0])


def _check(run: Run) -> None:
    config = run.config
    config.check_memory()
    check_device(config.device)
    custom = [config.network_class] if config.network_class else []
    for name in (*config.pool.players, *config.report.opponents):
        for board in config.shares:
            load(name, make_board(board, **config.variant.rules), network=custom)
    if config.data:
        read_data(config)
    network = None
    with contextlib.suppress(InputError):  # a user's class that fails for one setting fails one run
        network, _ = make_network(config.network_class, config)
    if config.init_from and network is not None:
        initialise(network, config.init_from, config.variant)
