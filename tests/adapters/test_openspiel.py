"""OpenSpiel's bots among our players, and ours among its bots."""

import json

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
from reference import random_position

from doublecross.adapters import openspiel
from doublecross.arena import tournament
from doublecross.envs import InputError, Position
from doublecross.envs.history import some_history


@pytest.mark.parametrize("board", ["1x2", "2x3", "5x5"])
def test_a_history_is_found_with_the_same_boxes_and_mover(board, rng):
    for _ in range(60):
        open_lines = rng.integers(1, Position(board).board.line_count + 1)
        game = random_position(board, open_lines, rng, tidy=rng.random()).games
        again = Position(board, some_history(game)).games
        assert all((again.arrays()[name] == x).all() for name, x in game.arrays().items())


def test_a_bot_in_a_tournament_is_shown_each_games_own_history():
    class Witness:
        def step(self, state):
            seen.add((state.current_player(), *state.history()))
            return state.legal_actions()[0]

    seen = set()
    players = {"bot": openspiel.OpenSpielPlayer("2x3", Witness()), "other": "careless"}
    asked = set()
    for record in tournament(players, games=12).records():
        movers, seat = record.replay().history().to_play, record.players.index("bot")
        asked |= {(seat, *record.moves[:k]) for k in range(2, 17) if movers[k] == seat}
    assert seen == asked


def test_its_search_enters_by_name_and_beats_random():
    name = "python:doublecross.adapters.openspiel.MCTS:simulations=200"
    summary = tournament([name, "random"], board="2x3", games=20).summary
    assert (summary["forfeits"], summary["pairs"][0]["score"] > 0.85) == ([], True)


def test_our_players_are_its_bots(rng):
    game = openspiel.load_game("2x3")
    for seat in (0, 1):
        bots = [pyspiel.make_uniform_random_bot(number, 0) for number in (0, 1)]
        bots[seat] = openspiel.Bot(game, "doublecross", seed=0)
        returns = [evaluate_bots(game.new_initial_state(), bots, rng)[seat] for _ in range(10)]
        assert np.mean(returns) > 0.7
    assert pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)[1] >= 0


def test_what_openspiel_cannot_play_is_refused():
    with pytest.raises(InputError, match="only empty rectangles"):
        openspiel.MCTS("tri3")
    with pytest.raises(InputError, match="not tic_tac_toe"):
        openspiel.Bot(pyspiel.load_game("tic_tac_toe"), "random")


def test_a_bot_that_keeps_its_own_state_is_informed_of_each_action():
    class Keeper(pyspiel.Bot):
        def restart(self):
            self.history = []

        def inform_action(self, state, player, action):
            assert (state.history(), state.current_player()) == (self.history, player)
            self.history.append(action)

        def step(self, state):
            self.history.append(action := min({*range(12)} - {*self.history}))
            return action

    players = [openspiel.OpenSpielPlayer("2x2", Keeper()), "careless"]
    assert tournament(players, games=6).summary["forfeits"] == []


@pytest.mark.parametrize("verb", ["exploit", "evaluate"])
def test_its_search_can_be_judged_by_name(verb, command):
    name = "python:doublecross.adapters.openspiel.MCTS:simulations=10"
    status, out, error = command(verb, name, "--board=1x2", "--games=4", "--json")
    assert status == 0, error
    assert not json.loads(out).get("exact")
