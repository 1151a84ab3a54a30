import numpy as np
import pytest
from reference import line_values

from doublecross.envs import Position, make_board
from doublecross.train.supervision.dataset import DRAWN, make_dataset


@pytest.mark.parametrize("flags", [[], ["--misere"], ["--no-extra-turn", "--start", "icelandic"]])
def test_every_line_has_its_exact_value(command, tmp_path, flags):
    out = tmp_path / "set.npz"
    arguments = "dataset", "--board", "2x3", "--count", 25, "--largest", 7, *flags, "--out", out
    assert command(*arguments)[0] == 0
    data = np.load(out)  # which refuses pickles
    rules = {rule: data[rule].item() for rule in ("misere", "extra_turn", "start")}
    board = make_board(str(data["board"]), **rules)
    assert data["margins"].shape == (25, 17)
    assert (data["margins"][~data["mask"]] == DRAWN).all()
    for drawn, lead, margins in zip(data["drawn"], data["lead"], data["margins"], strict=True):
        position = Position(board, np.flatnonzero(drawn > board.start_drawn).tolist())
        shift = board.sign * (lead - position.games.positions().lead[0])
        expected = {line: value + shift for line, value in line_values(position).items()}
        assert {line: margins[line] for line in position.legal} == expected
    status, _, err = command(*arguments)
    assert (status, "--force" in err) == (2, True)


def test_no_two_positions_are_alike_and_a_seed_repeats_them():
    data, again, other = (make_dataset("3x3", 400, largest=8, seed=seed) for seed in (1, 1, 2))
    images = [{image.tobytes() for image in row[data["symmetries"]]} for row in data["drawn"]]
    assert len(set().union(*images)) == sum(map(len, images))
    assert (data["margins"] == again["margins"]).all()
    assert (data["drawn"] != other["drawn"]).any()


def test_a_small_board_runs_out():
    with pytest.warns(UserWarning, match="Only 5 distinct"):
        make_dataset("1x1", 100, smallest=0)


@pytest.mark.parametrize(
    "arguments", ["--count 0", "--count 99999999999999", "--largest 31", "--smallest 9 --largest 8"]
)
def test_mistakes_are_refused(command, tmp_path, arguments):
    assert command("dataset", *arguments.split(), "--out", tmp_path / "set.npz")[0] == 2
    assert not list(tmp_path.iterdir())
