"""The game as a text task for language models: a prompt, an exact reward, and a player."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from doublecross.agents.external.process import PlayerFaultError
from doublecross.agents.player import ILLEGAL, UNREADABLE, Player
from doublecross.core.checks import as_whole
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.notation import DASHES, line_names
from doublecross.envs.position import Position
from doublecross.envs.render.text import NAMES, NO_BOX, diagram
from doublecross.envs.rules import WAIT, Games

VERSION = 1
FAILED = -1.0  # the reward of a reply that is unreadable, or names no open line
_READ = 2000  # characters of a reply: from its last "answer", or else at its end
_DOT = r"([a-z]{1,2}[0-9]{1,2})"
_LINE = re.compile(
    rf"(?<![a-z0-9]){_DOT}(?:[\s*_`$\\{{}}{DASHES}>→,]{{0,9}}| to ){_DOT}(?![a-z0-9])"
)
_MARK = re.compile(r"(?<!/)answer[*_`\"' ]{0,9}(?::|=|>|is\b)|\\boxed")


def prompt(position: Position) -> str:
    """Return the question for an unfinished game: its rules, board, score, mover and open lines."""
    board, names = position.board, line_names(position.board)
    if position.over:
        raise InputError("The game is over, so there is no line to ask for.")
    unmarked = copy.copy(position)  # a diagram would double the last line
    unmarked.moves = []
    box = "triangle" if board.triangular else "box"
    rules = [
        "This is dots and boxes. A and B take turns to draw a line between two neighbouring dots.",
        f"Whoever completes a {box} owns it, and "
        + ("must move again." if board.extra_turn else "the turn still passes."),
        f"Whoever owns {'fewer' if board.misere else 'more'} at the end wins.",
        "A dot (+) is named by its letter and its row's number.",
        "A letter holds for the dots down to its left." * board.triangular,
        f"{3 * NO_BOX} is no part of the board." * (not board.rectangular and not board.triangular),
    ]
    return (
        f"{' '.join(filter(None, rules))}\n\n{diagram(unmarked)}\n\n"
        f"You are {NAMES[position.to_play]}. Choose the best open line, and end your reply with a "
        f"row like this:\nAnswer: {names[0]}\n\n"
        f"Open lines: {' '.join(names[line] for line in position.legal)}"
    )


def _prompts_for(games: Games) -> Iterator[str]:
    position = Position(games.board)
    for game in range(len(games)):
        position.games = games.select([game])
        yield prompt(position)


def final_answer(reply: Any) -> frozenset[str] | None:
    """Return the two dots that a reply gives as its answer, if that is clear.

    It is the first line after the last "Answer:". A reply without that word may end with a row that
    names just one line. A reply may also be a list of messages, of which the last counts.
    """
    while isinstance(reply, Mapping | list | tuple) and reply:
        reply = reply.get("content", reply.get("text")) if isinstance(reply, Mapping) else reply[-1]
    text = reply.lower().rpartition("</think>")[2] if isinstance(reply, str) else ""
    start = max(0, min(len(text) - _READ, text.rfind("answer:") % (len(text) + 1)))
    if marks := list(_MARK.finditer(text, start, start + 2 * _READ)):
        rows = re.findall(r"(?m)^.*\w.*", text[marks[-1].end() :][:_READ])
        found = _LINE.search(rows[0]) if rows else None
        return frozenset(found.groups()) if found else None
    rows = re.findall(r"(?m)^.*\w.*", text[-_READ:])
    named = {frozenset(dots) for dots in _LINE.findall(rows[-1])} if rows else set()
    return named.pop() if len(named) == 1 else None


def _place(answer: frozenset[str] | None, names: Sequence[str]) -> int | None:
    return next((k for k, name in enumerate(names) if frozenset(name.split("-")) == answer), None)


def reward(prompts: Any = None, completions: Sequence[Any] = (), **columns: Any) -> list[float]:
    """Return a reward for each completion, as TRL's `GRPOTrainer` asks for it.

    A best line gets 1. One that keeps the result gets over 0.5, and one that gives it up from 0 to
    0.25: in both cases more, the fewer boxes it loses. An illegal or unreadable reply gets -1.

    Args:
        prompts: They are not needed.
        completions: Each is text, or a list of messages.
        **columns: The dataset's other fields, as lists. It needs `lines` and `margins`.
    """
    if not {"lines", "margins"} <= columns.keys():
        raise InputError("reward needs the dataset's columns lines and margins. Keep them.")
    rewards = []
    for reply, lines, margins in zip(
        completions, columns["lines"], columns["margins"], strict=True
    ):
        if (place := _place(final_answer(reply), lines)) is None:
            rewards.append(FAILED)
            continue
        best, made = int(max(margins)), int(margins[place])
        nearness = 1 / (1 + best - made)
        rewards.append((1 + nearness) / 2 if np.sign(made) == np.sign(best) else nearness / 2)
    return rewards


def text_rows(games: Games, moves: Array, margins: Array) -> Iterator[dict[str, Any]]:
    """Yield a dataset's rows, from N games, the `moves` [N, L] to them and their lines' margins."""
    board, names = games.board, np.array(line_names(games.board))
    rng = np.random.default_rng(0)  # so that no line is the answer more often for its place
    for question, drawn, so_far, own in zip(
        _prompts_for(games), games.drawn, moves, margins, strict=True
    ):
        lines, values = names[drawn == 0], own[drawn == 0]
        answer = str(rng.choice(lines[values == values.max()]))
        yield {
            "prompt": question,
            "completion": f"Answer: {answer}",
            "answer": answer,
            "moves": names[so_far[so_far != WAIT]].tolist(),
            "lines": lines.tolist(),
            "margins": values.tolist(),
            "board": board.name,
            **board.rules,
            "version": VERSION,
        }


class TextPlayer(Player):
    """A player made of a function from a prompt to a reply, such as a language model.

    A reply that is unreadable or illegal loses its game, and is counted in `replies`.

    Args:
        board: The board, or its name.
        ask: It gets a prompt, and returns the reply.
        batch: With this, `ask` gets a list of up to so many prompts, and returns a list.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
    """

    games_at_once = 100

    def __init__(
        self,
        board: str | Board,
        ask: Callable[[Any], Any],
        *,
        batch: int | None = None,
        **rules: Unpack[Rules],
    ) -> None:
        super().__init__(make_board(board, **rules))
        if not callable(ask):
            raise InputError("ask is a function from a prompt to a reply.")
        self.name = "text player"
        self.ask = ask
        self.batch = batch and as_whole("batch", batch, 1)
        self.replies = Counter[str]()  # how many were `legal`, `illegal` and `unreadable`

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        self.check(games)
        names = line_names(self.board)
        lines, faults = np.full(len(games), WAIT), {}
        for game, answer in enumerate(map(final_answer, self._replies([*_prompts_for(games)]))):
            line = _place(answer, names)
            if line is not None and not games.drawn[game, line]:
                lines[game] = line
                self.replies["legal"] += 1
            else:
                faults[game] = f"{ILLEGAL} {'-'.join(sorted(answer))!r}" if answer else UNREADABLE
                self.replies["illegal" if answer else "unreadable"] += 1
        return lines, faults

    def _replies(self, prompts: list[str]) -> Iterator[Any]:
        if not self.batch:
            yield from map(self.ask, prompts)
            return
        for first in range(0, len(prompts), self.batch):
            replies = self.ask(some := prompts[first : first + self.batch])
            if isinstance(replies, str) or len(replies) != len(some):
                raise InputError(f"ask got {len(some)} prompts, and must return a list of as many.")
            yield from replies

    def choose(self, games: Games) -> Array:
        lines, faults = self.attempt(games)
        if faults:
            raise PlayerFaultError(f"{self.name} {next(iter(faults.values()))}.")
        return lines

    def second_choice(self, games: Games, allowed: Array) -> Array:
        raise PlayerFaultError(f"{self.name} drew a line outside the mask that it was given.")
