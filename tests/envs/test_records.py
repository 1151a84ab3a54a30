"""Line names, game records and pictures."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor
from reference import VARIANTS, random_position

from doublecross.envs import InputError, Position, Record, drawing, line_name, line_number
from doublecross.envs.render import diagram


@pytest.mark.parametrize("board", ["3x4", "tri5", "32x32"])
def test_every_name_leads_back_to_its_line(board):
    lines = Position(board).legal
    assert [line_number(board, line_name(board, line)) for line in lines] == lines


def test_names_as_people_type_them():
    assert Position("2x2", "A1-B1, b2 - a2;c2c3  7").moves == [0, 2, 11, 7]
    with pytest.raises(InputError, match="no line 'a1-b2'"):
        Position("2x2", "a1-b2")
    with pytest.raises(InputError, match="Move 2: Line 3"):
        Position("2x2", [3, 3])


@pytest.mark.parametrize("board", VARIANTS[::5], ids=str)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_records_replay(board, encoding, rng, tmp_path):
    record = Record.of(random_position(board, 2, rng), ("Zoë", "hard"))
    record.save(path := tmp_path / "game.json")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1), encoding, newline="\r\n")
    assert Record.load(path) == record


@pytest.mark.parametrize("padding", ["", " "])  # an even length could pass for UTF-16
def test_a_name_in_a_legacy_encoding_is_never_garbled(padding, tmp_path):
    text = f'{{"board": "1x1", "moves": [], "players": ["{(name := "张伟")}", "Bo"]}}{padding}'
    (path := tmp_path / "game.json").write_text(text.replace(name, "Zoë"), "cp1252")
    assert Record.load(path).players[0] == "Zoë"
    path.write_text(text, "gbk")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        Record.load(path)
    path.write_text(text, "utf-8")
    assert Record.load(path).players[0] == name


def test_a_version_1_record_opens():
    text = """{"version": 1, "board": "1x1", "misere": true, "extra_turn": true, "start": "empty",
        "players": ["x", "y"], "moves": ["a1-b1", "a2-b2", "a1-a2", "b1-b2"], "forfeit": null}"""
    assert Record.from_json(text).replay().winner == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 3, "board": "2x2", "moves": []}', "Upgrade"),
        ('{"board": "2x2", "moves": [0, 0]}', "Move 2"),
        ('{"board": "2x2", "moves": 3}', "list of lines"),
        ('{"board": "2x2", "moves": [], "misery": true}', "Did you mean 'misere'"),
        ('{"board": "2x2", "mov', "not valid JSON"),
        ("[1]", "not a game record"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_records_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Record.from_json(text)


def test_diagram():
    assert diagram(Position("1x2", [0, 2, 4, 5])).splitlines() == [
        "     a   b   c",
        " 1   +---+   +",
        "     | B #",
        " 2   +---+   +",
        "A 0 : 1 B, B to play",
    ]


def test_pictures_show_the_owner_and_the_last_line(tmp_path):
    position = Position("1x2", [0, 2, 4, 5])
    colours = {tuple(pixel) for pixel in np.array(drawing.picture(position)).reshape(-1, 3)}
    shown = [ImageColor.getrgb(c) in colours for c in (*drawing.SEAT_FILL, drawing.LAST)]
    assert shown == [False, True, True]
    texts = list(ElementTree.fromstring(drawing.svg(position, ("Ann", "zed<&"))).itertext())
    assert "Z" in texts
    assert "Ann 0 : 1 zed<&, zed<& to play" in texts
    drawing.save_gif(position, tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 5
