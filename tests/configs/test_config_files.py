import pytest

from doublecross.agents import load
from doublecross.arena import load_tournament
from doublecross.configs.base import shipped
from doublecross.core.plugins import construct
from doublecross.core.settings import as_yaml
from doublecross.envs import InputError
from doublecross.train import load_config

CLEAN = "board: 3x3\nmisere: true\nsteps: 2000000\noptim:\n  learning_rate: 0.0003\n"
MESSY = (
    "# Zoë's run\nBoard: 4 × 4 Dots\nMisère: Yes\nSTEPS: 2e6\noptim:\n\tlearning-rate:\xa03e-4\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, encoding, newline):
    (tmp_path / "clean.yaml").write_text(CLEAN)
    (tmp_path / "messy.yaml").write_text(MESSY, encoding, newline=newline)
    assert load_config(tmp_path / "messy.yaml") == load_config(tmp_path / "clean.yaml")


def test_overrides():
    config = load_config(
        "Quick", ["ppo.clip=0.1", "steps=null", "minutes=2", "rollout.games=1_024"]
    )
    assert (config.ppo.clip, config.steps, config.minutes) == (0.1, None, 2)
    assert (config.rollout.games, config.board) == (1024, "3x3")
    assert load_config("quick", ["starts={share: 0.1}"]).starts.latest == 0.4


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("step=1", "step: unknown key. Did you mean 'steps'"),
        ("ppo.clipp=1", "Did you mean 'ppo.clip'"),
        ("learning_rate=1", "Did you mean 'optim.learning_rate'"),
        ("steps=many", "steps: input should be a valid integer"),
        ("steps=1.5", "steps: input should be a valid integer"),
        ("ppo.clip=2", "ppo.clip: input should be less than or equal to 1, not '2'"),
        ("ppo.entropy=nan", "ppo.entropy: input should be"),
        ("ppo.clip=", "ppo.clip: this needs a value"),
        ("ppo=3", "ppo: this is a section"),
        ("board=5x0", "board: Board '5x0' is out of range"),
        ("ppo.learning_rate=0.1", "Did you mean 'optim.learning_rate'"),
        ("drills.games=1", "drills: unknown key"),
        ("steps=none", "The run has no end"),
        ("seed=-1", "seed: A seed is"),
        ("pool.players=[doublecross]", "doublecross is held out"),
        ("pool.players=[greedy]", "pool.share is 0"),
        ("version=4", "Upgrade doublecross"),
        ("seed", "key=value"),
        ("pool.players=['Solver:nodes=9']", "held out.*pool.allow_held_out=true"),
        ("report.opponents='python:os.getpid'", "would run code"),
        ("observation=pixels", "observation: input should be 'graph', 'flat' or 'planes'"),
    ],
)
def test_mistakes_are_named_by_key(override, message):
    with pytest.raises(InputError, match=message):
        load_config("quick", [override])


@pytest.mark.parametrize("key", ["rollout.games", "scripted_positions.games"])
def test_too_large_for_memory(key):
    with pytest.raises(InputError, match=f"GiB of memory.*Lower {key}"):
        load_config("quick", [f"{key}=1e11"]).check_memory()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"seed: 1\nSeed: 2", "seed is set twice"),
        (b"seed: 1\nseed: 2", "line 2: .*duplicate key"),
        (b"seed: 0x_", "not valid YAML"),
        (b"seed: [1\nsteps: 2", "line 2: not valid YAML"),
        (b"version: 1\nppo: {epochs: 1}\noptim: {epochs: 2}", "both optim.epochs and its old name"),
        (b"- 1", "key: value"),
        (b"seed: !!python/object/apply:os.getpid []", "constructor for the tag"),
        (b"a: &a [1]\nb: *a", "in place of an alias"),
        pytest.param(b"a: " + b"[" * 50_000, "nested deeper", id="deep"),
        pytest.param(b"#" * 2**21, "larger than the limit", id="large"),
        ("init_from: 走り、二".encode("shift_jis"), "not text in UTF-8.*Save it as UTF-8"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "bad.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "bad.yaml")


def test_arguments_have_the_types_that_yaml_gives_them(tmp_path):
    text = "steps: 1\ninit_from: 2026-12-30\nalgorithm_arguments: {a: 3e-4, b: '007', c: [true]}"
    (tmp_path / "a.yaml").write_text(text)
    config = load_config(tmp_path / "a.yaml")
    assert config.algorithm_arguments == {"a": 0.0003, "b": "007", "c": [True]}
    assert config.init_from == "2026-12-30"


def test_a_windows_comment_does_no_harm(tmp_path):
    (tmp_path / "ansi.yaml").write_bytes("# café\r\nsteps: 5 # déjà vu\r\n".encode("cp1252"))
    assert load_config(tmp_path / "ansi.yaml").steps == 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["run #2 café/x", "Zoë", "é", "Ångström – “naïve” €"])
def test_a_name_is_read_right(tmp_path, encoding, name):
    (tmp_path / "a.yaml").write_text(f'steps: 5\ninit_from: "{name}"', encoding)
    assert load_config(tmp_path / "a.yaml").init_from == name


def test_utf_8_is_never_taken_for_another_encoding(tmp_path, rng):
    letters = [*"éëüßñçøÅÃ©«»×–€ЖяΩ张伟ひ한😀", *"abcXYZ 019/_-." * 2]
    for _ in range(300):
        name = "".join(rng.choice(letters, rng.integers(1, 12)))
        (tmp_path / "a.yaml").write_text(
            f'# coding: cp1252\nsteps: 5\ninit_from: "{name}"', "utf-8"
        )
        assert load_config(tmp_path / "a.yaml").init_from == name


def test_shipped_files_load():
    assert " ".join(shipped("train")) == "5x5 exploiter large quick raw selfplay unexploitable"
    boards = {name: str(load_config(name).variant) for name in shipped("train", "tiers")}
    assert (boards["misere"], boards["quick"]) == ("4x4, misère", "3x3")
    assert all(len(load_tournament(name).players) > 2 for name in shipped("tournament"))


@pytest.mark.parametrize("name", ["python:os.getpid", " Program: true"])
def test_a_config_cannot_name_code(tmp_path, name):
    (tmp_path / "t.yaml").write_text(f"players: [greedy, '{name}']")
    with pytest.raises(InputError, match="on the command line"):
        load_tournament(tmp_path / "t.yaml")


def test_a_dot_that_may_set_off_thousands_is_refused_in_a_whole_number(tmp_path):
    for key in ("steps: 400.000", "steps: '400.000'", "steps: 9\nreport: {games: 1.000}"):
        (tmp_path / "mine.yaml").write_text(key)
        with pytest.raises(
            InputError, match=r"000 is ambiguous. Write (400000 or 400|1000 or 1)\."
        ):
            load_config(tmp_path / "mine.yaml")
    with pytest.raises(InputError, match="ambiguous"):
        load_tournament("ladder", ["games=1.000"])
    with pytest.raises(InputError, match="ambiguous"):
        load("solver:nodes=60.000")
    config = load_config("selfplay", ["steps=400.0", "minutes=1.500"])
    assert (config.steps, config.minutes) == (400, 1.5)


def test_a_users_own_arguments_stay_as_they_were_typed(tmp_path):
    wanted = {"numHeads": 4, "reduction": "none", "scale": None, "inner": {"Dim-1": "None"}}
    typed = """{numHeads: 4, reduction: "none", scale: None, inner: {Dim-1: 'None'}}"""
    (tmp_path / "a.yaml").write_text(f"steps: 1\nAlgorithm-Arguments: {typed}")
    config = load_config(tmp_path / "a.yaml")
    (tmp_path / "b.yaml").write_text(as_yaml(config.model_dump(mode="json")))
    assert (
        load_config(tmp_path / "b.yaml").algorithm_arguments == config.algorithm_arguments == wanted
    )
    keys = "network_arguments.numHeads=4", 'network_arguments.reduction="none"'
    assert load_config("quick", keys).network_arguments == {"numHeads": 4, "reduction": "none"}
    assert construct(lambda numHeads, top_k: numHeads + top_k, {"numheads": 1, "Top-K": 2}) == 3


@pytest.mark.parametrize(
    ("text", "cause"), [("<<: {seed: 1}\nseed: 2\nseed: 3", "merge"), ("board: 0x3", "0x3")]
)
def test_yaml_that_would_be_misread_is_refused(text, cause, tmp_path):
    (tmp_path / "a.yaml").write_text(f"steps: 1\n{text}")
    with pytest.raises(InputError, match=cause):
        load_config(tmp_path / "a.yaml")
