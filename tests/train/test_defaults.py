"""What a config of a few lines means, and which keys are refused."""

import psutil
import pytest
from paths import STORED
from training import BRIEF, Table, ending, learns_from

from doublecross.agents import Solver, load
from doublecross.agents.network import Network
from doublecross.arena import play_match
from doublecross.arena.habits import habits
from doublecross.core.settings import differences
from doublecross.envs import InputError, make_board
from doublecross.train import PPO, AlphaZero, TrainConfig, load_config, loop, train
from doublecross.train.config.boards import for_board
from doublecross.train.config.idle import idle_keys
from doublecross.train.config.sections import StartsConfig
from doublecross.train.run.curves import read_curves
from doublecross.train.run.plot import plot
from doublecross.train.selfplay.starts import make_starts

TWO_LINES = {"board": "5x5", "minutes": 5}
PARTS = {
    "rollout.prune": lambda c: c.rollout.prune,
    "solver.cutoff_share": lambda c: c.solver.cutoff_share,
    "supervision.weight": lambda c: c.supervision.weight,
    "scripted_positions.games": lambda c: c.scripted_positions.games,
    "hard_examples.count": lambda c: c.hard_examples.count,
    "alphazero.leaf_strings": lambda c: c.alphazero.leaf_strings,
}


def helps(*overrides, source=TWO_LINES):
    config = load_config(source, overrides)
    idle = idle_keys(config, config.algorithm)
    return {key for key, value in PARTS.items() if value(config) and key not in idle}


@pytest.mark.parametrize("algorithm", ["ppo", "alphazero"])
def test_by_default_a_run_is_self_play_alone_and_says_so(algorithm, tmp_path, monkeypatch, capsys):
    monkeypatch.delattr(Solver, "__init__")  # so that building one raises
    train(TWO_LINES, tmp_path, [f"algorithm={algorithm}", *BRIEF])
    (line,) = (x for x in capsys.readouterr().err.splitlines() if x.startswith("Learns from: "))
    assert line.endswith("no pruning; no solver.")
    assert "4x4" in line
    assert not load(tmp_path).sampling.narrow


def test_a_variants_smaller_board_is_not_solved_whole():
    """Without chain theory, that would take the first minutes of the run."""
    for misere, strings in ((False, 24), (True, 11)):
        config = load_config({"board": "4x4", "misere": misere, "teacher": "solver", "steps": 1})
        assert for_board(config, "3x3").supervision.strings == strings


@pytest.mark.parametrize("boards", [["3x3", "2x2"], ["4x4", "3x3"]])
def test_a_run_of_version_1_still_labels_its_small_boards_whole(boards):
    fields = {
        "boards": boards,
        "misere": True,
        "teacher": "solver",
        "supervision": {"strings": 11},
        "steps": 1,
    }
    assert for_board(load_config(fields), "3x3").supervision.strings == 11
    stored_again = load_config(fields | {"version": 1}).model_dump()
    assert for_board(load_config(stored_again), "3x3").supervision.strings == 24


@pytest.mark.parametrize("safe_only", [True, False])
def test_a_share_of_games_has_the_swedish_or_the_icelandic_start(safe_only, rng):
    starts = StartsConfig(share=0, border_share=0.5, safe_only=safe_only)
    games = make_starts(make_board("3x3"), starts, 2000, 1, rng)
    for start, share in (("empty", 0.5), ("swedish", 0.25), ("icelandic", 0.25)):
        alike = (games.drawn == make_board("3x3", start=start).start_drawn).all(1)
        assert alike.mean() == pytest.approx(share, abs=0.04)
    assert not make_starts(make_board("1x1"), starts, 50, 1, rng).over.any()


def test_the_teacher_turns_on_every_part_and_each_can_be_turned_off():
    everything = helps("teacher=solver", "algorithm=alphazero")
    assert everything == PARTS.keys()
    for key in PARTS:
        with_it = set()
        if key == "supervision.weight":
            with_it = {"scripted_positions.games", "hard_examples.count"}
        left = helps("teacher=solver", "algorithm=alphazero", f"{key}=0")
        assert left == everything - {key} - with_it
        assert helps(f"{key}=0") == set()


def test_a_switch_turns_on_its_own_part_and_no_teacher_turns_off_a_files():
    assert helps("rollout.prune=true") == {"rollout.prune"}
    assert helps("supervision.weight=1") == {"supervision.weight"}
    tuned = TWO_LINES | {"teacher": "solver", "solver": {"cutoff_share": 0.5, "cutoff_strings": 9}}
    assert load_config(tuned, ["teacher=none"]) == load_config(TWO_LINES)


@pytest.mark.parametrize("basis", [[], ["board=7x7", "teacher=solver"], ["algorithm=alphazero"]])
@pytest.mark.parametrize(
    "change",
    [
        *("observation=planes", "network_class=mine.Net", "network.width=64", "starts.share=0"),
        *("supervision.weight=0.5", "rollout.whole_games=true", "optim.muon_rate=0", "steps=9"),
        "pool={share: 0.3, players: [greedy]}",
    ],
)
def test_what_is_changed_is_all_that_changes(basis, change):
    found = differences(load_config(TWO_LINES, basis), load_config(TWO_LINES, [*basis, change]))
    assert len(found) == 1 + change.count(",")
    assert all(line.startswith(change.partition("=")[0]) for line in found)


def test_the_keys_own_defaults_are_those_of_a_default_run():
    assert differences(TrainConfig(**TWO_LINES), load_config(TWO_LINES), ("boards",)) == []
    assert Network().shape == load_config(TWO_LINES).network.model_dump()


class SamePPO(PPO):
    pass


class SameAlphaZero(AlphaZero):
    pass


class SameNetwork(Network):
    pass


class Passing(Network):
    def __init__(self):
        super().__init__()

    def forward(self, x):
        return super().forward(x)


@pytest.mark.parametrize(
    ("keys", "given"),
    [
        ([], {"algorithm": SamePPO, "network": SameNetwork}),
        (
            ["board=3x3", "teacher=solver", "network.hidden=32"],
            {"algorithm": SamePPO, "network": Passing},
        ),
        (["algorithm=alphazero"], {"algorithm": SameAlphaZero}),
    ],
)
def test_a_subclass_that_adds_nothing_trains_as_its_parent_does(keys, given, tmp_path):
    keys = [*keys, "steps=1500", "rollout.games=24", "report.games=0", "device=cpu"]
    train(TWO_LINES, tmp_path / "ours", keys)
    train(TWO_LINES, tmp_path / "theirs", keys, **given)
    assert ending(tmp_path / "ours") == ending(tmp_path / "theirs")
    configs = (load_config(tmp_path / name) for name in ("ours", "theirs"))
    assert differences(*configs, ("algorithm", "network_class")) == []


def test_a_key_that_a_network_cannot_follow_is_refused(tmp_path):
    class Narrow(Network):
        def __init__(self):
            super().__init__(width=16)

    for network, key, cause in [
        (Table, "network.width=64", "does not derive from Network"),
        (Narrow, "network.width=64", "sets it to 16"),
        (None, "observation=flat", r"this run has 7x7 and .* Add boards=\[\]"),
    ]:
        with pytest.raises(InputError, match=cause):
            train(TWO_LINES, tmp_path, ["board=7x7", key], network=network)


@pytest.mark.parametrize(
    "change", ["teacher=solver", "board=7x7", "init_from=hard", "algorithm=alphazero"]
)
def test_a_stored_config_keeps_only_what_was_chosen_when_its_basis_changes(change):
    typed = TWO_LINES | {"optim": {"epochs": 2}}
    stored = load_config(typed).model_dump(mode="json")
    assert load_config(stored, [change]) == load_config(typed, [change])


def test_a_files_own_rate_outlasts_an_override_of_init_from():
    config = load_config(TWO_LINES | {"optim": {"muon_rate": 0.02}}, ["init_from=hard"])
    assert (config.optim.muon_rate, config.optim.learning_rate) == (0.02, 5e-4)


def test_a_file_of_version_1_keeps_its_defaults():
    config = load_config({"version": 1, "steps": 1})
    assert (config.version, config.teacher, config.shares) == (3, "solver", {"5x5": 1})
    assert helps(source=config) == {"rollout.prune", "solver.cutoff_share", "supervision.weight"}
    assert (config.rollout.games, config.ppo.entropy, config.network.rounds) == (384, 0.01, 4)
    assert load_config(STORED / "0.3.0" / "alphazero").teacher == "none"


@pytest.mark.parametrize(
    ("overrides", "boards"),
    [
        (["board=3x3"], ["3x3"]),
        (["board=7x7"], ["7x7", "4x4", "5x5"]),
        (["board=tri6"], ["tri6", "tri4", "tri5"]),
        (["board=7x7", "boards=[]"], ["7x7"]),
        (["board=7x7", "init_from=hard"], ["7x7"]),
    ],
)
def test_a_large_board_gets_smaller_ones_unless_it_starts_from_trained_weights(overrides, boards):
    assert list(load_config(TWO_LINES, overrides).shares) == boards


def test_a_change_to_a_loaded_config_chooses_its_defaults_anew():
    changes = ["board=3x3", "algorithm=alphazero"]
    config = load_config(TWO_LINES)
    assert load_config(config, changes) == load_config(TWO_LINES, changes)
    assert load_config(TrainConfig(**TWO_LINES)) == load_config(config.model_dump()) == config


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["algorithm=alphazero", "ppo.entropy=0.5"], "ppo.entropy: .* the algorithm is alphazero"),
        (["alphazero.visits=4"], "the algorithm is ppo"),
        (["teacher=none", "hard_examples.count=4"], "no teacher: solver"),
        (["starts={share: 0, latest: 0.9}"], "starts.latest: .* starts.share is 0"),
        (["misere=true", "rollout.prune=true"], "classic rules"),
        (["pool.size=3"], "pool.share is 0"),
        (["solver.cutoff_strings=10"], "solver.cutoff_strings: .* no teacher: solver"),
        (["supervision={weight: 1, strings: 9}"], "supervision.strings: .* no teacher: solver"),
        (["board=2x2", "best_response.rounds=2"], "best_response.rounds: .* no teacher: solver"),
        (["rollout={whole_games: true, length: 4}"], "whole games are played"),
    ],
)
def test_a_key_that_cannot_affect_the_run_is_refused(overrides, cause):
    with pytest.raises(InputError, match=cause):
        load_config(TWO_LINES, overrides)


def test_an_override_may_leave_a_files_keys_idle_but_the_file_may_not():
    source = TWO_LINES | {"ppo": {"clip": 0.1}}
    assert load_config(source, ["algorithm=alphazero"]).ppo.clip == 0.3
    with pytest.raises(InputError, match=r"ppo\.clip: this has no effect"):
        load_config(source | {"algorithm": "alphazero"})
    assert load_config(source | {"algorithm": "alphazero"}, ["algorithm=mine.A"]).ppo.clip == 0.1


def test_a_sweep_over_an_idle_key_is_refused(command, tmp_path):
    varied = "--vary", "ppo.entropy=0,0.5", "--out", tmp_path / "study"
    status, _, err = command("sweep", "selfplay", "algorithm=alphazero", *varied)
    assert (status, "ppo.entropy: this has no effect" in err) == (2, True)


def test_all_that_a_run_learns_from_is_said():
    keys = "init_from=hard", "pool={share: 0.25, players: [greedy]}", "starts.share=0"
    assert learns_from(load_config("quick", keys)) == (
        "PPO self-play on 3x3; the weights of hard; 25% of games against greedy, its past selves, "
        "by prioritised sampling; no late starts; a reward of 0.03 for each box; pruning by a "
        "script; the solver, which ends games, labels positions."
    )


def test_decisions_leave_out_the_scripts_moves_and_can_be_a_plots_axis(tmp_path):
    status = train("quick", tmp_path, ["steps=3000", "rollout.games=16", "report.games=0"])
    assert status.decisions == 16 * 8 * status.updates < status.steps
    assert read_curves(tmp_path)["charts/decisions"][1, -1] == status.decisions
    plot([tmp_path], tmp_path / "a.svg", ["losses/value_loss"], "decisions")
    assert "decisions" in (tmp_path / "a.svg").read_text("utf-8")


def test_an_extended_run_is_the_longer_run(tmp_path):
    keys = "rollout={games: 16, overlap_after: 3}", "report.games=0", "minutes=null", "device=cpu"
    train(TWO_LINES, tmp_path / "long", ["steps=1200", *keys])
    train(TWO_LINES, tmp_path / "short", ["steps=600", *keys])
    train(tmp_path / "short", tmp_path / "short", ["steps=1200"], resume=True)
    assert ending(tmp_path / "short") == ending(tmp_path / "long")


@pytest.mark.parametrize("collectors", [1, 3])
def test_a_run_is_the_same_in_forks_in_a_thread_and_on_one_core(collectors, tmp_path, monkeypatch):
    keys = "rollout={games: 16, overlap_after: 3}", "report.games=0", "steps=1200", "device=cpu"
    keys += (f"rollout.collectors={collectors}",)
    helpers = []

    def run(name, threads):
        def count(_):
            helpers.append(len(psutil.Process().children()) - before)

        before = len(psutil.Process().children())
        train(TWO_LINES, tmp_path / name, [*keys, f"threads={threads}"], callbacks=[count])
        assert len(psutil.Process().children()) == before
        return ending(tmp_path / name), helpers[-1]

    (alone, none), (forked, one) = run("alone", 1), run("forked", 2)
    assert (forked, none, one) == (alone, 0, int(loop.CAN_FORK))
    assert run("many", 16) == (alone, collectors * loop.CAN_FORK)
    train(TWO_LINES, tmp_path / "resumed", [*keys, "steps=700", "threads=3"])
    train(tmp_path / "resumed", tmp_path / "resumed", ["steps=1200"], resume=True)
    assert ending(tmp_path / "resumed") == alone
    monkeypatch.setattr(loop, "CAN_FORK", False)
    assert run("threaded", 2) == (alone, 0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_the_default_recipe_finds_the_double_deal(seed, tmp_path):
    train(TWO_LINES, tmp_path, ["steps=300000", f"seed={seed}", "report.games=0"])
    match = play_match(load(tmp_path, seed=0), load("greedy", seed=1), 200)
    assert habits(match, 0, Solver("5x5"))["double_deals"] > 0.6
