"""A replay from Kaggle's game arena: JSON around OpenSpiel's action numbers."""

from typing import Any

from doublecross.core.errors import InputError
from doublecross.core.files import parse_json
from doublecross.envs.records.openspiel import board_of
from doublecross.envs.records.transcript import MAX_MOVES, Move, Transcript


def matches(text: str) -> bool:
    plain = text.replace('\\"', "")  # a name in another format may quote anything
    return '"actionHistory"' in plain or '"openSpielGameParameters"' in plain


def _part(fields: Any, path: str, kind: type) -> Any:
    for key in path.split("."):
        fields = fields.get(key) if isinstance(fields, dict) else None
    if not isinstance(fields, kind):
        raise InputError(f"It looks like a replay from Kaggle, but has no {path}.")
    return fields


def read(text: str) -> Transcript:
    fields = parse_json(text, "The text")
    parameters = _part(fields, "configuration.openSpielGameParameters", dict)
    game = fields["configuration"].get("openSpielGameName", "dots_and_boxes")
    actions = _part(fields, "info.actionHistory", list)[: MAX_MOVES + 1]
    rewards = fields.get("rewards")
    lost = [reward == -1 for reward in rewards] if isinstance(rewards, list) else []
    winner = {(False, True): 0, (True, False): 1}.get(tuple(lost))
    moves = [Move(str(action)) for action in actions]
    return Transcript(moves, board_of(game, parameters), winner=winner, early_end="forfeited")
