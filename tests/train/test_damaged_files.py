"""Files that were replaced, damaged or left half done."""

import os
import shutil
import signal
import zipfile

import pytest
from paths import STORED
from training import OWN, TINY, Table, ending, interrupted

from doublecross.agents import load, names
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import read_weights
from doublecross.core.interrupts import Terminated
from doublecross.envs import InputError, make_board
from doublecross.train import export, train
from doublecross.train.tiers import write

RELEASED_TIER = STORED / "0.1.0" / "easy.safetensors"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_refused_resume_changes_nothing(tmp_path):
    before = contents(
        interrupted(tmp_path, "network={width: 32, rounds: 4, hidden: 128, cycles: false}")
    )["config.yaml"]
    with pytest.raises(InputError, match="has network_class=None"):
        train("quick", tmp_path, [*OWN, "steps=9999"], resume=True, network=Table())
    assert contents(tmp_path)["config.yaml"] == before


def test_sigterm_saves_a_checkpoint(tmp_path):
    def terminate(status):
        steps.append(status.steps)
        if status.updates == 12:
            signal.raise_signal(signal.SIGTERM)

    steps = []
    with pytest.raises(Terminated) as stopped:
        train(
            "quick",
            tmp_path,
            [*TINY, "steps=1e6", "checkpoints.seconds=999"],
            on_progress=terminate,
        )
    assert (stopped.value.code, len(steps), ending(tmp_path)[0]) == (143, 13, steps[-1])


@pytest.mark.slow
def test_ctrl_c_in_an_export_leaves_all_the_old_tiers_or_all_the_new(
    trained, tmp_path, monkeypatch
):
    def again(seed):
        export(checkpoints(trained)[-1], tmp_path, games=10, seed=seed, force=True)

    def interrupt_at_hard(_, header):
        if header.card["tier"] == "hard":
            raise KeyboardInterrupt

    def replace_and_interrupt(*paths, replace=os.replace):
        replace(*paths)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(write, "to_graph", lambda *_: None)
    monkeypatch.setattr(write, "with_header", lambda *_: None)
    again(0)
    old = contents(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(write, "with_header", interrupt_at_hard)
        with pytest.raises(KeyboardInterrupt):
            again(1)
    assert contents(tmp_path) == old
    monkeypatch.setattr(os, "replace", replace_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        again(1)
    assert [contents(tmp_path)[name] != data for name, data in old.items()] == [True] * 14


@pytest.mark.parametrize("age", ["released", "new"])
def test_a_changed_type_is_noticed(age, trained, tmp_path):
    data = (RELEASED_TIER if age == "released" else checkpoints(trained)[0]).read_bytes()
    (tmp_path / "bad").write_bytes(data.replace(b'"F32"', b'"I32"', 1))
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path / "bad")


def test_the_checksum_covers_names_and_shapes(trained, tmp_path):
    data = checkpoints(trained)[0].read_bytes()
    for old, new in ((b"[64,32]", b"[32,64]"), (b"value.weight", b"value.weighu")):
        assert old in data
        (tmp_path / "bad").write_bytes(data.replace(old, new, 1))
        with pytest.raises(InputError, match="checksum"):
            load(tmp_path / "bad")


def test_a_missing_file_and_a_zip_are_not_called_damaged(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("data", "{}")
    with pytest.raises(InputError, match="a zip archive, such as Stable-Baselines3"):
        load(tmp_path / "model.zip")
    with pytest.raises(InputError, match="There is no file"):
        read_weights(tmp_path / "gone.safetensors")


def test_stray_files_among_the_tiers_do_no_harm(tmp_path, monkeypatch):
    monkeypatch.setattr(names, "SHIPPED", shutil.copytree(names.SHIPPED, tmp_path / "tiers"))
    (names.SHIPPED / ".DS_Store").write_bytes(b"\0")
    assert load("hard").board is make_board("5x5")


def test_resuming_overwrites_no_config_and_deletes_no_file_of_the_users(tmp_path):
    own = {"config.yaml": b"# mine\nsteps: 1\n", ".notes.1st.partial": b"mine"}
    own[f".draft.{os.getppid()}.partial"] = b"still being written"
    for name, content in own.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"a config\.yaml of your own"):
        train(tmp_path, tmp_path, resume=True)
    assert own.items() <= contents(tmp_path).items()
