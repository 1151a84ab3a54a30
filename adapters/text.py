"""The game as a text task for language models: a prompt, an exact reward, and a player."""

import copy
import re
import time
import warnings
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
_READ = 4000  # characters of a reply, around its last "answer:" or box
_PAUSES = (0, 1)  # seconds before each further try, when `ask` raises an error
_EXAMPLE = re.compile(r"row like this:\s{0,9}answer: \S{0,9}")  # in a prompt that is echoed
_MARKUP = re.compile(r"```\w*|\\(?!boxed)[a-z]+|[*_`\"$\\]")
_GROUP = re.compile(r"(?<!boxed)\{([^{}]*)\}")
_FINAL = re.compile(r"answer ?:\s*(?P<row>(?!boxed)[^.!\n]*)|boxed\{(?P<box>[^{}]*)\}")
_DOT = r"([a-z]{1,2}[0-9]{1,2})"
_LINE = re.compile(
    rf"[\s(\[]*{_DOT}(?:[ {DASHES}>→,]{{0,5}}| to ){_DOT}(?![a-z0-9])(.*)", re.DOTALL
)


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
    ]
    if board.triangular:
        rules.append("A letter holds for the dots down to its left.")
    elif not board.rectangular:
        rules.append(f"{3 * NO_BOX} is no part of the board.")
    return (
        f"{' '.join(rules)}\n\n{diagram(unmarked)}\n\n"
        f"You are {NAMES[position.to_play]}. Choose the best open line, and end your reply with a "
        f"row like this:\nAnswer: {names[0]}\n\n"
        f"Open lines: {' '.join(names[line] for line in position.legal)}\n"
    )


def _prompts_for(games: Games) -> Iterator[str]:
    position = Position(games.board)
    for game in range(len(games)):
        position.games = games.select([game])
        yield prompt(position)


def final_answer(reply: Any) -> frozenset[str] | None:
    """Return the two dots that a reply gives as its answer, if that is clear.

    Only the last "Answer:" or \\boxed{} after any thinking counts, and its sentence or its box must
    begin with the one line that it names. Of a list of messages, the last is the reply.
    """
    while isinstance(reply, Mapping | list | tuple) and reply:
        reply = reply.get("content", reply.get("text")) if isinstance(reply, Mapping) else reply[-1]
    text = reply.lower().rpartition("</think>")[2] if isinstance(reply, str) else ""
    if "<think>" in text:  # it was cut off while it thought
        return None
    text = _EXAMPLE.sub("", text)
    last = max(text.rfind("answer:"), text.rfind("answer**:"), text.rfind("boxed{"))
    text = _MARKUP.sub("", text[max(0, last - _READ) : last + _READ] if last >= 0 else "")
    text = _GROUP.sub(r"\1", _GROUP.sub(r"\1", text))
    *_, final = None, *_FINAL.finditer(text.replace("boxed{", "\nboxed{"))
    line = final and _LINE.match(final["box"] or final["row"] or "")
    return frozenset(line.group(1, 2)) if line and not re.search(_DOT, line[3]) else None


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

    A reply that is unreadable or illegal loses its game, and is counted in `replies`. So does an
    error from `ask` that three tries repeat, unless it has never answered: then that is raised.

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
        self.replies = Counter[str]()  # how many were `legal`, `illegal`, `unreadable`, `errors`

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        self.check(games)
        names = line_names(self.board)
        lines, faults = np.full(len(games), WAIT), {}
        prompts, size = [*_prompts_for(games)], self.batch or 1
        parts = (prompts[first : first + size] for first in range(0, len(prompts), size))
        for game, reply in enumerate(reply for part in parts for reply in self._replies(part)):
            line = _place(answer := final_answer(reply), names)
            if isinstance(reply, Exception):
                faults[game], kind = f"raised {reply!r}", "errors"
            elif line is not None and not games.drawn[game, line]:
                lines[game], kind = line, "legal"
            elif answer:
                faults[game], kind = f"{ILLEGAL} {'-'.join(sorted(answer))!r}", "illegal"
            else:
                faults[game], kind = UNREADABLE, "unreadable"
            self.replies[kind] += 1
        return lines, faults

    def _replies(self, prompts: list[str], pauses: Sequence[float] = _PAUSES) -> Sequence[Any]:
        try:
            replies = self.ask(prompts) if self.batch else [self.ask(prompts[0])]
        except Exception as error:
            if pauses:
                time.sleep(pauses[0])
                return self._replies(prompts, pauses[1:])
            if not self.replies:
                raise
            warnings.warn(f"ask raised {error!r}. That counts as failing to move.", stacklevel=1)
            return [error] * len(prompts)
        if isinstance(replies, str) or len(replies) != len(prompts):
            raise InputError(f"ask got {len(prompts)} prompts, and must return a list of as many.")
        return list(replies)

    def choose(self, games: Games) -> Array:
        lines, faults = self.attempt(games)
        if faults:
            raise PlayerFaultError(f"{self.name} {next(iter(faults.values()))}.")
        return lines

    def second_choice(self, games: Games, allowed: Array) -> Array:
        raise PlayerFaultError(f"{self.name} drew a line outside the mask that it was given.")
