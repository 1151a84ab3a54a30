"""The import paths of earlier releases whose modules have moved. They all still work."""

import functools
import importlib
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old module, and those that now hold its names. The ones that became sub-packages, such as
# `agents.solver`, need no entry.
MOVED = {
    "agents.chainsearch": ["agents.solver.chainsearch", "agents.solver.search"],
    "agents.coach": ["analysis.coach"],
    "agents.duel": ["adapters.duel", "adapters.duels"],
    "agents.endgame": ["agents.solver.endgame"],
    "agents.expert": ["agents.search.expert"],
    "agents.host": ["agents.external.host"],
    "agents.linesearch": ["agents.solver.linesearch"],
    "agents.neural": ["agents.network.player"],
    "agents.skeleton": ["agents.solver.skeleton"],
    "agents.solver.allowance": ["agents.solver.budget"],
    "agents.solution": ["agents.solver.solution"],
    "agents.table": ["agents.solver.table"],
    "agents.tree": ["agents.search.tree"],
    "agents.weights": ["agents.network.weights", "agents.checkpoints"],
    "arena.lock": ["core.lock"],
    "arena.ranks": ["core.ranks"],
    "arena.review": ["arena.habits", "analysis.review"],
    "arena.settings": ["core.settings", "configs.base"],
    "envs.drawing": ["envs.render.drawing"],
    "envs.errors": ["core.errors"],
    "envs.files": ["core.files"],
    "envs.jit": ["core.jit", "core.types"],
    "envs.record": ["envs.records.record"],
    "envs.screen": ["envs.render.screen"],
    "envs.text": ["envs.render.text"],
    "train.algorithms.protocol": ["train.algorithms.base"],
    "train.calibrate": ["train.tiers.calibrate"],
    "train.data": ["train.released"],
    "train.data.batch": ["train.released"],
    "train.data.dataset": ["train.supervision.dataset"],
    "train.data.minibatch": ["train.released"],
    "train.data.replay": ["train.replay"],
    "train.data.rollout": ["train.algorithms.released"],
    "train.data.selfplay": ["train.released"],
    "train.muon": ["train.algorithms.muon"],
    "train.onnx_export": ["train.tiers.onnx"],
    "train.pool": ["train.selfplay.pool"],
    "train.ppo": ["train.algorithms.learner"],
    "train.returns": ["train.algorithms.ppo"],
    "train.rollout": ["train.released"],
    "train.starts": ["train.selfplay.starts"],
    "train.teacher": ["train.supervision.labels"],
}


def _new_homes(module: str) -> list[str]:
    package, _, rest = module.partition(".")
    return [f"{package}.{home}" for home in MOVED.get(rest, [])] if package == "doublecross" else []


def _has_moved_modules(package: str) -> bool:
    return any(old.startswith(f"{package}.") for old in MOVED)


class OldPaths(MetaPathFinder, Loader):
    """Answers the import of an old module with the names of its new homes."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        parent = _has_moved_modules(fullname.removeprefix("doublecross."))
        return ModuleSpec(fullname, self, is_package=parent) if _new_homes(fullname) else None

    def exec_module(self, module: ModuleType) -> None:
        for home in _new_homes(module.__name__):
            names = vars(importlib.import_module(home))
            kept = (name for name in names if name == "__all__" or not name.startswith("__"))
            vars(module).update({name: names[name] for name in kept})


def _old_attribute(package: str, name: str) -> ModuleType:
    if not _new_homes(f"{package}.{name}"):
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return importlib.import_module(f"{package}.{name}")


class Root(ModuleType):
    """The package `doublecross`. Python sets each sub-package on it, once that is imported.

    Importing `doublecross.envs` used to import `doublecross.envs.errors` too, so a program may
    reach that as an attribute, with no import of its own.
    """

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(value, ModuleType) and _has_moved_modules(name):
            vars(value)["__getattr__"] = functools.partial(_old_attribute, value.__name__)
        super().__setattr__(name, value)
