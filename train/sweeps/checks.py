"""Refusing, before a sweep trains anything, what would stop one of its runs at the start."""

from collections.abc import Sequence

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import load
from doublecross.core.errors import InputError
from doublecross.core.ranks import Ranks
from doublecross.envs.board import make_board
from doublecross.train.algorithms.table import find_algorithm, make_algorithm
from doublecross.train.config.boards import lazy_solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.recorded import read_data
from doublecross.train.run.networks import check_fit, initialise, make_network
from doublecross.train.run.process import check_device
from doublecross.train.sweeps.folder import Run


def check_runs(runs: Sequence[Run], ranks: Ranks, resume: bool) -> None:
    """Check one run of each setting that has any yet to start. Any rank may be given it."""
    waiting = {run.setting.name: run for run in runs if not (resume and checkpoints(run.path))}
    errors, failures = [], []
    for name, run in waiting.items():
        try:
            failures.append(_check(run.config))
        except InputError as refusal:
            errors.append(f"{name}: {refusal}")
    # A user's class that fails in some settings fails only those runs.
    if all(failures) and len(failures) == len({run.setting.name for run in runs}):
        errors += failures
    if errors := [error for theirs in ranks.gather(errors) for error in theirs]:
        raise InputError(errors[0])


def _check(config: TrainConfig) -> str:
    """Refuse what is wrong with the keys, and return why its classes cannot be made, if so."""
    config.check_memory()
    check_device(config.device)
    custom = [config.network_class] if config.network_class else []
    for name in (*config.pool.players, *config.report.opponents):
        for board in config.shares:
            load(name, make_board(board, **config.variant.rules), network=custom)
    if config.data:
        read_data(config)
    try:
        network = make_network(config.network_class, config)
        algorithm = find_algorithm(config.algorithm, config)
        make_algorithm(algorithm, config, network, lazy_solvers(config))
    except InputError as failure:
        return str(failure)
    check_fit(network, config)
    initialise(network, config)
    return ""
