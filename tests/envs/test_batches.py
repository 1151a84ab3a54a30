"""`VectorEnv` against a slow twin, and its threads and `TensorEnv` against it."""

import copy
import itertools
import pickle

import numpy as np
import pytest
import torch
from reference import VARIANTS, SlowGame

from doublecross.agents.player import random_lines
from doublecross.envs import IllegalLineError, InputError, VectorEnv
from doublecross.envs.referee import PATIENCE
from doublecross.envs.tensor import TensorEnv

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


def flattened(answer):
    for part in answer:
        for array in part.values() if isinstance(part, dict) else [part]:
            yield array.cpu().numpy() if isinstance(array, torch.Tensor) else array


def play_alike(ours, twin, rng, steps, step=None, slips=0.0, options=None):
    """Give both the same lines, and return how many games ended."""
    answers = ours.reset(options=options), twin.reset(options=options)
    ended = 0
    for _ in range(steps):
        for a, b in zip(*map(flattened, answers), strict=True):
            np.testing.assert_array_equal(a, b, strict=True)
        lines = random_lines(rng, answers[0][0]["action_mask"])
        wild = rng.integers(-2, ours.board.line_count + 2, len(lines))
        lines = np.where(rng.random(len(lines)) < slips, wild, lines)
        answers = ours.step(lines), (step or twin.step)(lines)
        ended += (answers[0][2] | answers[0][3]).sum()
    return ended


@pytest.mark.parametrize("illegal", ["retry", "forfeit"])
@pytest.mark.parametrize("board", VARIANTS[::5], ids=str)
def test_a_batch_follows_the_slow_rules_through_illegal_lines(board, illegal, rng):
    batch = VectorEnv(20, board, reward="margin", illegal=illegal)
    observation, _ = batch.reset()
    games, totals = [SlowGame(board) for _ in range(20)], np.zeros(20)
    for _ in range(80):
        slips = rng.random(20) < 0.05
        lines = np.where(slips, -1, random_lines(rng, observation["action_mask"]))
        observation, rewards, terminated, _, info = batch.step(lines)
        totals += rewards[:, 0]
        assert (info["illegal"] == slips).all()
        for k, game in enumerate(games):
            if not slips[k]:
                game.draw(lines[k])
            forfeits = slips[k] and illegal == "forfeit"
            lost = board.cell_count * (1 if game.to_play else -1)
            assert totals[k] == (lost if forfeits else game.margin)
            assert terminated[k] == (forfeits or not game.open)
            if terminated[k]:
                games[k], totals[k] = SlowGame(board), 0
            assert set(np.flatnonzero(observation["action_mask"][k])) == games[k].open
            assert info["to_play"][k] == games[k].to_play


@pytest.mark.parametrize(
    ("count", "layout"), [(1, "flat"), (2001, "flat"), (33, "planes"), (33, "chains")]
)
def test_threads_play_the_same_games(count, layout, rng):
    one, two = (VectorEnv(count, "3x3", observation=layout, threads=n) for n in (1, 2))
    assert play_alike(one, two, rng, 300, options={"moves": [0, 3, 12, 13]}) >= 10 * count


def test_more_threads_than_cores_play_the_same_games(rng, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 5)
    one, five = (VectorEnv(3001, "2x2", threads=n) for n in (1, 5))
    for _ in range(20):
        moves = rng.random((3001, 12)).argsort(1).T
        # With no pause the helpers stay, while the arrays of earlier steps are freed.
        ours, theirs = (
            [env.step(m)[0]["observation"].copy() for m in moves] for env in (one, five)
        )
        assert np.array_equal(ours, theirs)


def test_with_threads_an_illegal_line_changes_no_game():
    games = VectorEnv(5000, "2x2", threads=2)
    games.reset(options={"moves": [3]})
    for game in range(0, 5000, 99):
        with pytest.raises(IllegalLineError, match=f"Game {game}: Line 3 "):
            games.step(np.where(np.arange(5000) == game, 3, 4))
    assert games.games.drawn.sum() == 5000


def test_an_env_with_threads_can_be_copied():
    games = VectorEnv(4, "2x2", threads=2)
    games.step([0] * 4)
    for twin in (copy.deepcopy(games), pickle.loads(pickle.dumps(games))):
        assert twin.step([1] * 4)[0]["action_mask"].sum() == 40
    assert games.games.drawn.sum() == 4


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("board", VARIANTS, ids=str)
def test_tensors_play_the_same_games(board, device, rng):
    layouts = itertools.cycle(["flat"] if board.triangular else ["flat", "planes"])
    opening = {"moves": np.flatnonzero(board.start_drawn == 0)[:5]}
    for reward, illegal in itertools.product(["win", "margin"], ["retry", "forfeit"]):
        settings = {"reward": reward, "illegal": illegal, "observation": next(layouts)}
        envs = VectorEnv(16, board, **settings), TensorEnv(16, board, device=device, **settings)
        options = opening if reward == "margin" else None
        assert play_alike(*envs, rng, 30, slips=0.05, options=options) >= 8


def test_tensors_truncate_a_game_that_stalls():
    games = TensorEnv(1, "1x2")
    games.reset()
    ends = [games.step([7])[1:4] for _ in range(PATIENCE)]
    assert not any(truncated for *_, truncated in ends[:-1])
    assert [x.tolist() for x in ends[-1]] == [[[-1, 1]], [False], [True]]


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
def test_a_step_reads_nothing_back_and_compiles_whole(device, rng):
    dataless = TensorEnv(4, "3x3", device="meta", observation="planes")
    assert dataless.step(torch.zeros(4, dtype=torch.long, device="meta"))[1].shape == (4, 2)
    games, twin = TensorEnv(8, "2x2", device=device), VectorEnv(8, "2x2", illegal="retry")
    how = {"mode": "reduce-overhead"} if device == "cuda" else {"backend": "aot_eager"}
    compiled = torch.compile(games.step, fullgraph=True, **how)

    def step(lines):
        return compiled(torch.tensor(lines, device=device))

    for options in (None, {"moves": [0, 5]}):  # a captured graph must see the new start
        assert play_alike(twin, games, rng, 30, step, 0.05, options) >= 8


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (lambda: VectorEnv(2, threads=0), "threads must be"),
        (lambda: TensorEnv(2, device="abacus"), "cannot use the device 'abacus'"),
        (lambda: TensorEnv(2, observation="chains"), "Choose from: flat, planes"),
        (lambda: TensorEnv(10**13), "do not fit"),
        (lambda: TensorEnv(2).step(torch.zeros(2)), "integers, not torch.float32"),
        (lambda: TensorEnv(2).step([1, 2, 3]), "each of 2 games"),
        (lambda: TensorEnv(2).step(None), "Expected a tensor"),
        (lambda: TensorEnv(2, illegal="raise").step([1, 60]), "Game 1: There is no line 60"),
    ],
)
def test_mistakes_are_named(wrong, words):
    with pytest.raises(InputError, match=words):
        wrong()
