"""A mixture keeps one member for a whole game, wherever it plays."""

import gymnasium
import numpy as np
import pytest

from doublecross.agents import Mixture, Player, load
from doublecross.arena import best_response, play_match
from doublecross.arena.exploits import play_out
from doublecross.envs import InputError, Position
from doublecross.envs.rules import Games


class End(Player):
    """It draws the first open line, or the last."""

    def __init__(self, end):
        super().__init__("2x2")
        self.end = end

    def choose(self, games):
        return np.array([np.flatnonzero(drawn == 0)[self.end] for drawn in games.drawn])


@pytest.fixture
def mixture():
    return Mixture({End(0): 3, End(-1): 1}, seed=0)


def ends_taken(moves, seat):
    """Which ends a seat took in a game, wherever the two differed."""
    history = Position("2x2", moves).history()
    own = (k for k in range(11) if history.to_play[k] == seat)
    return {bool(moves[k] == history.drawn[k].argmin()) for k in own}


def check(games_and_seats, slack):
    ends = [ends_taken(list(moves), seat) for moves, seat in games_and_seats]
    assert {len(each) for each in ends} == {1}
    assert np.mean([each.pop() for each in ends]) == pytest.approx(0.75, abs=slack)


def test_in_a_match(mixture):
    match = play_match(mixture, load("random", "2x2", 0), 400)
    check(zip(match.moves, match.seats, strict=True), 0.07)


def test_as_an_environments_opponent(mixture, rng):
    env = gymnasium.make("doublecross.envs:DotsAndBoxes-v0", board="2x2", opponent=mixture, seat=0)
    games = []
    for seed in range(60):
        env.reset(seed=seed)
        while not env.step(rng.choice(env.unwrapped.position.legal))[2]:
            pass
        games.append((env.unwrapped.position.moves, 1))
    check(games, 0.17)


def test_when_it_is_only_asked_to_choose(mixture):
    games = []
    for _ in range(60):
        position, other = Position("2x2"), load("random", "2x2", len(games))
        while not position.over:
            position.draw((other if position.to_play else mixture).choose(position.games)[0])
        games.append((position.moves, 0))
    check(games, 0.17)
    batch, moves = Games.new(mixture.board, 50), []
    while not batch.over.any():
        moves.append(mixture.choose(batch))
        batch.draw(moves[-1])
    check(((game, 0) for game in np.transpose(moves)), 0.2)


def test_a_response_to_it_says_that_it_is_a_lower_bound():
    mixture = Mixture({"greedy": 0.7, Mixture(["random", "careless"], "2x2"): 0.3})
    assert mixture.weights.tolist() == pytest.approx([0.7, 0.15, 0.15])
    response = best_response(mixture)
    said = play_out(response, mixture, 100, 0).in_words()
    assert (response.exact, response.lower_bound, "at least" in said) == (False, True, True)
    alone = [best_response(member).exploitability for member in mixture.members]
    assert 0.3 < response.exploitability < mixture.weights @ alone + 0.04


@pytest.mark.parametrize("members", [{}, {"greedy": -1, "random": 2}, {"greedy": "a"}, "greedy"])
def test_wrong_weights_are_refused(members):
    with pytest.raises(InputError, match="weight"):
        Mixture(members)
