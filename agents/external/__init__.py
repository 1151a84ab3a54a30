"""Users' own players, each in a process of its own."""

from doublecross.agents.external.players import Entry, ProgramPlayer, PythonPlayer
from doublecross.agents.external.process import PlayerFaultError

__all__ = ["Entry", "PlayerFaultError", "ProgramPlayer", "PythonPlayer"]
