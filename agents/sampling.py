"""How a network's logits become a line. It needs no torch, so other runtimes can use it too."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from pydantic import Field

from doublecross.agents.player import evenly, random_lines, weighted_lines
from doublecross.core.errors import one_of
from doublecross.core.settings import Section
from doublecross.core.types import Array
from doublecross.envs.chains import line_facts
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions

# Variety fades out over a third of the lines, counting at most this many: a larger board needs no
# more to be unrepeatable, and would pay for it.
_VARIED_BOARD = 60
VARIETY = 2.25  # of exported tiers by default: enough to foil a memoriser of the classic ones
_COLDEST = 1e-4  # at temperature 0, ties still fall at random
_WILDEST = 1e30
Plays = Literal["best", "sampling", "q_values"]
Q_SCALE = 0.03  # a gap between Q-values that matters about as much as a gap of 1 between logits
Logits = Callable[[Positions, Array], Array]  # from N positions and their mask to [N, L]


def within(mask: Array, logits: Array) -> Array:
    """Return logits whose softmax is 0 outside the mask, however wild they were."""
    return np.where(mask, np.fmin(np.fmax(logits, -_WILDEST), _WILDEST), -np.inf)


def sample(rng: np.random.Generator, logits: Array, temperature: float | Array = 1) -> Array:
    """[N] a line drawn from each row's softmax."""
    return weighted_lines(rng, _weights(logits, temperature))


def _weights(logits: Array, temperature: float | Array) -> Array:
    divisor = np.maximum(temperature, _COLDEST).astype(logits.dtype)
    return np.asarray(np.exp((logits - logits.max(1, keepdims=True)) / divisor))


class Sampling(Section):
    """How logits become a line."""

    narrow: bool = True  # whether to prune. Tier files and the JavaScript have this name for it.
    temperature: float = Field(0, ge=0, le=1000)  # 0 takes the best logit
    greed: float = Field(0, ge=0, le=1000)  # added to the logit of a capture or a safe line
    lapse: float = Field(0, ge=0, le=1)  # the chance of any open line instead
    variety: float = Field(0, ge=0, le=1000)  # the least temperature at the start
    caution: float = Field(0, ge=0, le=1000)  # added to the logit of a safe line

    def choose(
        self, games: Games, logits: Logits, rng: np.random.Generator, allowed: Array | None = None
    ) -> Array:
        """[N] a line in each game, within `allowed`. `logits` is asked only about choices."""
        allowed = 1 - games.drawn if allowed is None else allowed
        mask = choices(games.board, games.drawn, self.narrow) & allowed
        mask = np.where(mask.any(1, keepdims=True), mask, allowed)
        lines = mask.argmax(1)
        undecided = np.flatnonzero(mask.sum(1) > 1)
        positions = games.positions(undecided)
        if len(undecided):
            lines[undecided] = sample(rng, *self._shaped(positions, logits, mask[undecided]))
        if self.lapse:
            lapses = rng.random(len(games)) < self.lapse
            lines[lapses] = random_lines(rng, allowed[lapses])
        return np.asarray(lines)

    def chances(self, games: Games, logits: Logits) -> Array:
        """[N, L] how likely `choose` is to pick each line."""
        mask = choices(games.board, games.drawn, self.narrow)
        weights = mask.astype(np.float64)
        if len(undecided := np.flatnonzero(mask.sum(1) > 1)):
            positions = games.positions(undecided)
            weights[undecided] *= _weights(*self._shaped(positions, logits, mask[undecided]))
        chances = evenly(weights)
        return (
            (1 - self.lapse) * chances + self.lapse * evenly(games.drawn == 0)
            if self.lapse
            else chances
        )

    def _shaped(self, positions: Positions, ask: Logits, mask: Array) -> tuple[Array, Array]:
        """Return the logits with their bonuses [N, L], and the temperatures [N, 1]."""
        board, logits = positions.board, within(mask, ask(positions, mask))
        assert board
        if self.greed or self.caution:
            facts = line_facts(board, positions.drawn)
            bonus = self.greed * (facts.safe | (facts.closes > 0)) + self.caution * facts.safe
            logits = (logits + bonus).astype(logits.dtype)
        return logits, self.temperatures(positions)[:, None]

    def temperatures(self, positions: Positions) -> Array:
        """[N] the temperature in each position."""
        assert positions.board
        at_start = positions.board.move_count
        faded = 3 * (at_start - positions.open_lines) / min(at_start, _VARIED_BOARD)
        return np.asarray(np.maximum(self.temperature, self.variety * (1 - faded)))


def sampling_for(plays: Plays, prune: bool) -> Sampling:
    """How a network plays when it is evaluated or loaded. The best Q-value is the best logit."""
    samples = one_of("way to play", plays, get_args(Plays)) == "sampling"
    return Sampling(narrow=prune, temperature=float(samples))
