"""A run explains itself: its health, its pictures, its best checkpoint and its plots."""

import json
import re
import shutil
import signal
import time

import numpy as np
import pytest
import torch
from paths import STORED
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data
from torch.utils.tensorboard import SummaryWriter
from training import OWN, TINY, Table

from doublecross.agents import load
from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.sampling import Sampling
from doublecross.agents.search.player import SearchPlayer
from doublecross.analysis import analyse
from doublecross.arena import play_match
from doublecross.arena.series import best_of
from doublecross.core import plots
from doublecross.envs import DoublecrossError, Position, make_board
from doublecross.train import PPO, periodic_figures, train
from doublecross.train.run import plot, run
from doublecross.train.run.curves import read_curves
from doublecross.train.run.evaluation import PeriodicEvaluation
from doublecross.train.run.health import HEALTHY

SMALL = {"board": "3x3", "steps": 40_000, "rollout": {"games": 96}, "report": {"games": 0}}


@pytest.mark.parametrize("logit", [-1e12, 1e38, np.inf, -np.inf, np.nan])
def test_a_masked_line_is_never_chosen_whatever_the_logits(logit):
    class Wild(Table):
        def forward(self, x):
            return torch.full(x.mask.shape, logit), torch.zeros(len(x.mask))

    board, sampling = make_board("2x2"), Sampling(narrow=False, temperature=1)
    for player in (
        NetworkPlayer(board, Wild(), sampling),
        SearchPlayer(board, Wild(), sampling, 4),
    ):
        assert play_match(player, load("random", board, 0), 20).adds_up()


def test_a_run_ends_with_a_sentence_on_its_health(command, tmp_path):
    def ending(name, *keys):
        _, out, err = command("train", "selfplay", *small, *keys, "--out", tmp_path / name)
        return out, err

    small = "board=3x3", "steps=105000", "rollout.games=256", "report.games=0"
    out, _ = ending("usual")
    assert (HEALTHY in out, "Next: " in out) == (True, True)
    out, err = ending("still", "optim={learning_rate: 1e-7, muon_rate: 1e-7}")
    assert re.search("Warning: At step [0-9,]+, losses/explained_variance .* learnt nothing", err)
    assert ("not healthy" in out, "Next: " in out) == (True, False)


def test_a_step_that_overshoots_is_named_once_and_remembered(tmp_path):
    with pytest.warns(UserWarning, match="value_loss .* overshot. Lower optim.learning_rate"):
        first = train(SMALL, tmp_path, ["optim.learning_rate=0.3", "rollout.games=512"])
    assert first.health.count("overshot") == 1
    assert train(tmp_path, tmp_path, ["steps=50000"], resume=True).health == first.health


@pytest.mark.slow
def test_finding_the_double_deal_is_no_sign_of_ill_health(tmp_path):
    keys = ["board=3x3", "steps=400000", "seed=1", "report.games=0"]
    assert train("selfplay", tmp_path, keys).health == HEALTHY
    # The policy did move fast meanwhile. Seeds and processors give from 0.11 to 0.19.
    assert np.median(read_curves(tmp_path)["losses/approx_kl"][1, 60:100]) > 0.07


def test_a_run_that_diverges_stops_and_says_when(tmp_path):
    with pytest.raises(
        DoublecrossError, match=r"at step \d.*value loss.*diverged. Lower optim.lea"
    ):
        train(SMALL, tmp_path, ["optim={learning_rate: 0.9, muon_rate: 0.9}"])


def test_what_a_network_thinks(command, tmp_path):
    moves = (
        "a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2 d2-d3 d3-d4 a3-b3 b3-c3 a4-b4 b4-c4 c4-d4 a1-a2 b1-b2"
    )
    options = "analyse", "--board=3x3", "--moves", moves, "--seconds=1"
    opinion = json.loads(command(*options, "--player=hard", "--json")[1])["player"]
    assert sum(opinion["policy"].values()) == pytest.approx(1)
    assert opinion["policy"]["d1-d2"] > 0.9 and opinion["value"] > 0.5  # the double-deal
    assert (opinion["margins"]["d1-d2"], opinion["margins"]["c1-c2"]) == (5, -3)
    assert re.search(r"d1-d2 +[\d.]+% +\+5", command(*options, "--player=hard")[1])
    assert "player" not in json.loads(command(*options, "--json")[1])
    assert command(*options, "--player=greedy")[0] == 2
    command(*options, "--player=hard", "--out", tmp_path / "page.html")
    assert "best margin" in (tmp_path / "page.html").read_text("utf-8")
    assert "best margin +5" in analyse(Position("3x3", moves), 0.1, "hard")._repr_svg_()


def test_tensorboard_gets_the_config_the_given_keys_and_the_policys_pictures(trained):
    events = EventAccumulator(str(trained)).Reload()
    assert {"policy/double_deal", "policy/fight_for_control"} <= {*events.Tags()["images"]}
    assert b"steps: 60000" in events.Tensors("config/text_summary")[0].tensor_proto.string_val[0]
    (content,) = events.PluginTagToContent("hparams").values()
    given = parse_session_start_info_plugin_data(content).hparams
    assert {*given} == {"board", "steps", "teacher", "seed", "report.games", "checkpoints.keep"}
    assert given["report.games"].number_value == 20


def test_an_earlier_runs_elo_keeps_its_meaning(tmp_path):
    shutil.copytree(next(STORED.glob("0.4.0/*/checkpoints")), tmp_path / "checkpoints")
    with SummaryWriter(tmp_path) as writer:
        writer.add_scalar("rating/elo", 900, 5)
    assert {tag: x.tolist() for tag, x in read_curves(tmp_path).items()} == {
        "rating/elo_above_random": [[5], [900]]
    }


def test_every_evaluation_is_saved_first_and_the_best_outlast_thinning(tmp_path, monkeypatch):
    elos, saved = iter([0, 1, 2, 70, 3, 90, 4, 80, *range(5, 60)]), []

    def play(*_):
        saved.append(checkpoint_steps(checkpoints(tmp_path)[-1]))
        yield {"rating/elo": next(elos)}

    monkeypatch.setattr(PeriodicEvaluation, "play", play)
    keys = "report={games: 2, steps: 400}", "checkpoints={seconds: 999, keep: 6}"
    status = train("quick", tmp_path, [*TINY, "steps=9000", *keys])
    assert len(saved) > 11 and saved[-1] == status.steps
    assert [*map(checkpoint_steps, checkpoints(tmp_path))][:3] == saved[3:8:2]


def test_the_best_checkpoint_and_how_surely():
    rows = [
        {"steps": k, "elo": x, "elo_low": x - 98, "elo_high": x + 98} for k, x in enumerate([0, 71])
    ]
    assert best_of(rows) == {"steps": 1, "chance": pytest.approx(0.84, abs=0.02)}  # one sigma


@pytest.mark.parametrize("stopped", [False, True])
def test_a_slow_evaluation_shows_progress_and_is_cut_short(stopped, tmp_path, monkeypatch):
    now, skipped, shown = time.monotonic, [0], []

    def play(self, player, rng, tick):
        yield {"score/doublecross": 0.25}
        for _ in range(99):
            skipped[0] += 1.5
            tick()

    def show(status):
        shown.extend([status.describe()] * bool(status.evaluating))
        if stopped and status.evaluating:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(PeriodicEvaluation, "play", play)
    monkeypatch.setattr(run.time, "monotonic", lambda: now() + skipped[0])
    try:
        train("quick", tmp_path, [*TINY, "steps=1", "report.games=2"], on_progress=show)
    except KeyboardInterrupt:
        assert stopped
    assert "evaluating for" in shown[0]
    assert skipped == [3 if stopped else 6]
    assert read_curves(tmp_path)["score/doublecross"][1].tolist() == [0.25]


def test_a_plot_takes_other_programs_events_and_names_what_differs(tmp_path, command):
    for name, clip, seed, steps in [("a", 0.1, 0, 900), ("b", 0.1, 1, 900), ("c", 0.4, 0, 900)]:
        keys = f"ppo.clip={clip}", f"seed={seed}", f"steps={steps}"
        train("quick", tmp_path / "ours" / name, [*OWN, *keys], algorithm=PPO)
    with SummaryWriter(tmp_path / "theirs" / "loop") as writer:
        for tag, value in periodic_figures("greedy", "2x2", games=4).items():
            writer.add_scalar(tag, value, 500)
    folders = tmp_path / "ours", tmp_path / "theirs"
    names = [name.replace("\\", "/") for name in plot._groups(folders)]
    assert names == ["ppo.clip=0.1", "ppo.clip=0.4", "theirs/loop"]
    options = (
        "--label=Ours",
        "--label=Theirs",
        "--smooth=0.6",
        "--log-x",
        "--out",
        tmp_path / "a.svg",
    )
    assert command("plot", *folders, *options)[0] == 0
    text = (tmp_path / "a.svg").read_text("utf-8")
    assert all(x in text for x in ("Ours ppo.clip=0.4", "Theirs", "charts/resigned", "rating/elo"))
    assert command("plot", *folders, "--label=One", "--out", tmp_path / "b.svg")[0] == 2


def test_a_legend_names_the_runs_length_only_if_nothing_else_differs(tmp_path):
    for name, keys in {"a": ["steps=300"], "b": ["steps=600", "ppo.clip=0.1"]}.items():
        train(SMALL, tmp_path / name, keys)
    assert [*plot._groups([tmp_path])] == ["ppo.clip=0.3", "ppo.clip=0.1"]


def test_smoothing_colours_and_a_wild_line():
    _, smooth = plot._curve({"y": np.array([[1, 2, 3], [4.0, 1, 1]])}, "y", "steps", 0.5)
    assert smooth == pytest.approx([4, 2, 2.5 / 1.75])
    styles = plots._styles({"a": "one", "b": "two"})
    assert plots._styles({"other name": "two", "a": "one"}) == {
        "a": styles["a"],
        "other name": styles["b"],
    }
    calm, wild = (plots.Line(*[np.array(y)] * 4) for y in ([1.0, 2, 1], [1.0, 3, 9e13]))
    assert (plots._tame_range([calm]), plots._tame_range([calm, wild])[1]) == (
        None,
        pytest.approx(3.15),
    )
