"""Which of the teacher's sources a run has."""

from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.source import Source
from doublecross.train.teacher.hard_examples import HardExamples
from doublecross.train.teacher.labeller import Labeller
from doublecross.train.teacher.scripted import ScriptedPositions
from doublecross.train.teacher.weaknesses import Weaknesses


def teachers_sources(config: TrainConfig) -> dict[str, type[Source]]:
    """Return those that the config asks for, by the names of their state in a checkpoint."""
    table = {
        "labels": (Labeller, config.supervision.strings),
        "hard_examples": (HardExamples, config.hard_examples.count),
        "scripted_positions": (ScriptedPositions, config.scripted_positions.games),
        "weaknesses": (Weaknesses, config.best_response.rounds),
    }
    wanted = {name: kind for name, (kind, amount) in table.items() if amount}
    return wanted if config.supervision.weight else {}
