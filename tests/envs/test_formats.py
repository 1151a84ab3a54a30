"""Other programs' records, typed move lists and typed boards."""

import json
import time
from dataclasses import replace

import numpy as np
import pytest
from paths import RECORDS
from reference import random_position

from doublecross.envs import InputError, Position, Record, line_name, make_board
from doublecross.envs.render import diagram
from doublecross.envs.snapshot import Snapshot

ON_2X2 = (3, 9, 8, 2, 5, 4, 11, 6, 0, 10, 7, 1)
ON_1X2 = (1, 4, 0, 2, 5, 6, 3)
GAMES = {
    "littlegolem.txt": ("2x2", ON_2X2, (0, 4)),
    "openspiel.txt": ("2x2", ON_2X2, (0, 4)),
    "ksquares.dbl": ("1x2", ON_1X2, (1, 1)),
    "amdw.pos": ("1x2", ON_1X2, (1, 1)),
    "championship.txt": ("5x5", (55, 54, 3, 5), (16, 9)),
}


def sample(name):
    return (RECORDS / name).read_text()


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("change", [str, str.upper, lambda text: f"\n\n{text}  \n\n"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_samples_read_by_their_content(name, change, encoding, newline, tmp_path):
    (path := tmp_path / "game").write_text(change(sample(name)), encoding, newline=newline)
    board, moves, score = GAMES[name]
    position = Record.load(path).replay()
    assert (position.board.name, position.score, position.over) == (board, score, True)
    assert tuple(position.moves[: len(moves)]) == moves


def as_others_write(position):
    """The game in each format that we only read, from the formats' own arithmetic."""
    rows, columns = position.board.rows, position.board.columns
    across = (rows + 1) * columns
    texts = [f"{columns},{rows}\n", f"{columns} {rows}\n", f"(num_rows={rows},num_cols={columns})"]
    for seat, line in zip(position.history().to_play, position.moves, strict=False):
        down = line >= across
        y, x = divmod(line - across, columns + 1) if down else divmod(line, columns)
        texts[0] += f"({x + (not down)}, {y + down}) - ({x}, {y})  # a comment\n"
        box = f"{x - 1} {y} Right" if x == columns else f"{x} {y - 1} b" if y == rows else None
        texts[1] += (box or f"{x} {y} {'tl'[down]}") + "\n"
        texts[2] += f"'P{seat + 1}({'hv'[down]},{y},{x})', "
    names = (f"{k}. {line_name(position.board, line)}" for k, line in enumerate(position.moves, 1))
    return [*texts, f"Ann against Bo, {rows}x{columns}\n" + " ".join(names)]


@pytest.mark.filterwarnings("ignore:.*may be Dabble")
def test_random_games_read_back_in_every_format(rng):
    for _ in range(30):
        board = make_board(f"{rng.integers(1, 8)}x{rng.integers(1, 8)}")
        position = random_position(board, rng.integers(board.line_count), rng, rng.random())
        for text in as_others_write(position):
            assert Record.from_text(text) == Record.of(position)


@pytest.mark.parametrize("form", ["littlegolem", "championship", "json"])
@pytest.mark.parametrize("players", [("张伟", "Zoë"), ('a"] ;b[haa] \\', '"game": P1(h,0,0)')])
def test_written_records_round_trip(form, players, rng, tmp_path):
    for left in (0, 23, 59 if form == "littlegolem" else 60):
        record = Record.of(random_position("5x5", left, rng, 0.5), players)
        record.save(tmp_path / "game.txt", form)
        assert Record.load(tmp_path / "game.txt") == record


def test_samples_are_written_as_they_were_read():
    assert Record.load(RECORDS / "littlegolem.txt").to_text("littlegolem") == sample(
        "littlegolem.txt"
    )
    written = json.loads(Record.load(RECORDS / "championship.txt").to_text("championship"))
    assert written == json.loads(sample("championship.txt")) | {"Date": "", "Event": ""}


@pytest.mark.parametrize(
    ("form", "board", "rules"),
    [
        ("littlegolem", "2x3", {}),
        ("littlegolem", "2x2", {}),
        ("championship", "4x4", {}),
        ("littlegolem", "5x5", {"misere": True}),
    ],
)
def test_a_format_refuses_a_game_that_it_cannot_hold(form, board, rules):
    with pytest.raises(InputError, match="format"):
        Record.of(Position(board, **rules)).to_text(form)


@pytest.mark.parametrize(
    ("name", "old", "new", "encoding"),
    [
        ("championship.txt", '"A"', '"张伟"', "gbk"),
        ("littlegolem.txt", '"A"', '"Müller"', "cp1252"),
    ],
)
def test_names_in_the_encodings_of_their_programs(name, old, new, encoding, tmp_path):
    (path := tmp_path / "点格棋.txt").write_text(sample(name).replace(old, new), encoding)
    assert Record.load(path).players[0] == new.strip('"')


def test_a_download_of_many_games():
    text = f'[Event "x"]\n[Size "3"]\n\n[Event "y"]\n{sample("littlegolem.txt")} 0-1\n'
    text += '[Red "C"]\n;b[haa];r[resign]'
    games = [Record.from_text(text, game) for game in (1, 2, 3)]
    assert [(g.board.name, g.moves) for g in games] == [("3x3", ()), ("2x2", ON_2X2), ("5x5", (0,))]
    assert games[2].players == ("A", "C")
    with pytest.raises(InputError, match="no game 4: it holds 3"):
        Record.from_text(text, 4)


@pytest.mark.parametrize(
    ("text", "board", "moves"),
    [
        ("1. a1-b1 2. b2-c2", "5x5", (0, 6)),
        ("1.A1 - B1!\n2) c2b2? {why not} # a note", "5x5", (0, 6)),
        ("3x3: a1-b1, b2-c2", "3x3", (0, 4)),
        ("Board: 4x4 dots\nAnn vs Bo, 2 May 2020\n\n1: a1-b1 (first)\n0:0", "3x3", (0,)),
        ('[Event "Club"]\nBob [1850] v Ann\n1. a1-b1', "5x5", (0,)),
        ("3, 17, 20", "5x5", (3, 17, 20)),
        ("1. 3\n2. 17", "5x5", (3, 17)),
        (" ".join(line_name("1x2", line) for line in ON_1X2) + " 1:1", "1x2", ON_1X2),
        ("2 1\n0 0 t\n\n# again\n0 0 TOP\n0 0 r\n1 0 l", "1x2", (0, 5)),
        ("P1(h,0,0)", "2x2", (0,)),
        (";b[haa]", "5x5", (0,)),
    ],
)
def test_lists_as_people_type_them(text, board, moves):
    record = Record.from_text(text)
    assert (record.board.name, record.moves) == (board, moves)


def test_the_user_says_only_what_the_file_does_not():
    record = Record.from_text("P1(h,1,0)", board="4x4", misere=True)
    assert (record.board, record.moves) == (make_board("4x4", misere=True), (4,))
    for text, options in [
        (sample("amdw.pos"), {"board": "3x3"}),
        (Record.of(Position("2x2")).to_json(), {"misere": True}),
    ]:
        with pytest.raises(InputError, match="has its own board"):
            Record.from_text(text, **options)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("littlegolem.txt", ";b[vac]", ";r[vac]", "Move 3, 'vac': It is the first player's"),
        ("littlegolem.txt", "vbbvab", "vbb];b[vab", "Move 11, 'vab': It is the second player's"),
        ("littlegolem.txt", "[vac]", "[vad]", "Move 3, 'vad': That is no line on 2x2"),
        ("littlegolem.txt", "vbbvabhab]", "vbbva", "Move 10.*written like"),
        ("littlegolem.txt", '"2"', '"big"', "Size must be"),
        ("championship.txt", "r(d6,h)", "b(d6,h)", "Move 3.*first player's"),
        ("championship.txt", "r(d6,h)", "r(d6,v)", "Move 3.*no line"),
        ("championship.txt", '"RScore": 16', '"RScore": 15', "move 60 the score is 16:9.*15:9"),
        ("championship.txt", '"winner": "R"', '"winner": "B"', "move 60.*wrong winner"),
        ("openspiel.txt", "P2(v,1,0)", "P1(v,1,0)", "Move 2.*second player's"),
        ("ksquares.dbl", "(0, 0) - (0, 1)", "(0, 0) - (1, 1)", "Move 2.*no line"),
        ("ksquares.dbl", "(0, 0) - (0, 1)", "(2, 0) - (1, 0)", "Move 2.*already drawn"),
        ("amdw.pos", "2 1\n", "2 1 3 3\n", "2 separate boards"),
        ("amdw.pos", "0 0 l", "2 0 l", "Move 2.*no box 2 0"),
    ],
)
def test_what_the_rules_contradict_is_refused_by_move(name, old, new, cause):
    assert old in sample(name)
    with pytest.raises(InputError, match=cause):
        Record.from_text(sample(name).replace(old, new, 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. a1-b\n2. b2-c2", "Move 1, 'a1-b'"),
        ("a1-b1 g1-h1", "Move 2.*no line 'g1-h1' on 5x5"),
        ("a1-b1 1:0", "score is 0:0"),
        (" \n", "is empty"),
        ("Dear Bo,", "not a game record"),
        ('[Size "3"]\n[Yellow "A"]', "not a game record: it has no moves"),
        ("3, 17", "not a game record.*two moves, add format='list'"),
        ("3 2\n", "not a game record"),
        ("3x3\n1.", "not a game record"),
        ("move,line\n", "not a game record"),
        ("https://trmph.com/dnb/board#5,", "not a game record"),
        (sample("diagram.txt"), "--position"),
    ],
)
def test_a_bad_list_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Record.from_text(text)


@pytest.mark.parametrize(
    ("text", "board", "moves"),
    [
        ("1 a2-b2\n2 a3-b3", "5x5", (5, 10)),
        ("move,line\r\n1,a2-b2\r\n2,a3-b3\r\n", "5x5", (5, 10)),
        ("1\ta2-b2\n2\ta3-b3", "5x5", (5, 10)),
        ("1 a1-b1 b1-c1\n2 c1-d1", "5x5", (0, 1, 2)),
        ("1 5\n2 10\n3 7", "5x5", (5, 10, 7)),
        ("1. a1—b1\n2. b1−c1", "5x5", (0, 1)),
        ("(a1-b1) (b1-c1)", "5x5", (0, 1)),
        ("1. (a1-b1) 2. (b1-c1)", "5x5", (0, 1)),
        ("(1) a1-b1 (b1-c1 was better) (2) c1-d1", "5x5", (0, 2)),
        ("{a comment\nover a1-a2 rows}\na1-b1", "5x5", (0,)),
        ('# mine\n// too\n{"board": "2x2", "moves": [3]}', "2x2", (3,)),
        ("Game #1 on 3x3\n1. a2-b2", "3x3", (3,)),
        ("0 5\n1 9\n2 11", "5x5", (5, 9, 11)),
        ("Ann, Bo\n1. a1-b1, b1-c1\n2. c1-d1, d1-e1", "5x5", (0, 1, 2, 3)),
        ("move,Ann,Bo\n1,a1-b1,b1-c1\n2,c1-d1,d1-e1", "5x5", (0, 1, 2, 3)),
        ("3 by 3\nStart: Swedish\nb2-c2", "3x3, Swedish start", (4,)),
        ("3*3 Icelandic misère\nb2-c2", "3x3, misère, Icelandic start", (4,)),
        ("Board: 3x3\nwithout the extra turn\nb2-c2", "3x3, no extra turn", (4,)),
        ("extra_turn = off\nMisere? No\nRules: classic\n5", "5x5, no extra turn", (5,)),
        ("Extra turns are not allowed\nStart: 10:30\n5", "5x5, no extra turn", (5,)),
        ("https://trmph.com/dnb/board#2,b1a2", "2x2", (0, 6)),
        ("See <HTTP://www.trmph.com/dnb/board#7%2Cn15o14d3>.", "7x7", (55, 111, 8)),
        ("Look at https://trmph.com/dnb/board#2,b1a2.", "2x2", (0, 6)),
        ("3x3 misere\n1. a2-b2", "3x3, misère", (3,)),
        ("3x3, not misère, no extra turn\n1. a2-b2", "3x3, no extra turn", (3,)),
        ("Swedish Open, 2020-05-02\nAl-Bo\n1. a2-b2", "5x5", (5,)),
        ("P1 (Ann) vs P2 (Bo)\n1. a2-b2", "5x5", (5,)),
        ("P1 (Ann) vs P2 (Bo)\nPlayer 0 chose P1(h,1,0), and so on", "2x2", (2,)),
        (";b[haa];r[hab](;b[vaa];r[vab])(;b[hdc];r[hda])", "5x5", (0, 1, 30, 31)),
        ("(;FF[4]SZ[3];b[haa]C[not ;r[vab\\] (or so)];r[hab])", "3x3", (0, 1)),
        ("2 1\n0 0 0 t\n1 0 l\nu 1 0 l\n0 1 0 R", "1x2", (0, 6)),
        ('{"game": "r(a6,h);B(A5,V);"}', "5x5", (0, 30)),
    ],
)
def test_what_was_once_misread(text, board, moves):
    record = Record.from_text(text)
    assert (str(record.board), record.moves) == (board, moves)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. al-b1\n2. b1-c1", "Move 1, 'al-b1'"),
        *(
            (f"{x}\nb1-c1", "Move 1")
            for x in ("a1=b1", "a1 to b1", "a1 -> b1", "a1/b1", "a1b", "a1")
        ),
        ("1o\n4, 5", "Move 1, '1o'"),
        *((f"{x}\n1. a1-b1", "Its heading has") for x in ("size: 3", "three by three", "4 dots")),
        *((f"{x}\n1. a1-b1", "Its heading has") for x in ("start: danish", "no bonus move")),
        ("misere\nnot misere\n1. a1-b1", "two values of misere"),
        ("n,stroke,seat\n1,5,0\n2,9,1\n3,4,0", "which column"),
        ("move,best\na1-b1,b1-c1\nc1-d1,d1-e1", "which column"),
        ("move,line\n2,5\n1,9", "not in the order"),
        ("line,note\n5,good\n9,not good, 11", "more cells than the header"),
        ("line,note\n5,good\n,none\n9,", "Move 2"),
        ("trmph.com/dnb/board#2,b1b2", "Move 2, 'b2': That is a box"),
        ("trmph.com/dnb/board#2,b1f1", "Move 2.*no line on 2x2"),
        ("trmph.com/dnb/board#2,b1a", "Move 2, 'a'"),
        ("al-b1\nb1-c1", "Move 1, 'al-b1'"),
        ("a1-bl\nb1-c1", "Move 1, 'a1-bl'"),
        ("1. e4\n2. b1-c1", "Move 1, 'e4'"),
        ("3, 17, 2o\n4, 5", "Move 3, '2o'"),
        ("1 a2-b2\n3 a3-b3", "Move 2, '3': Among named lines"),
        ("1,a2-b2,0,0", "Move 2, '0'"),
        ("a1-b1 (b1-c1) c1-d1", "may be a move or a comment"),
        ("3x3 or 4x4\na1-b1", "two boards"),
        ('My game\n{"board": "2x2", "moves": ["a1-b1"]}', "not a game record"),
        (";b[haa];r hab];b[vaa]", "Move 2, ';r hab"),
        (";b[haa];x[hab]", "Move 2"),
        ("(;AB[haa];b[hab])", "Move 1"),
        ("P1(h,0,0) P2 v,1,0) P1(h,1,1)", "Move 2"),
        ("P1(h,0,0) (v,1,0)", "Move 2"),
        ("[Game]\ntic_tac_toe()\n[State]\n4\n0", "a game of 'tic_tac_toe'"),
        ("2 1 3 3\n1 0 0 t", "2 separate boards"),
        ("2 1\n1 0 0 t", "on board 1"),
        ("2 1\nu 0 0 t", "not drawn"),
    ],
)
def test_what_is_not_understood_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Record.from_text(text)


@pytest.mark.parametrize(
    "text",
    [
        ",line\n0,5\n1,9\n2,11\n",
        ",0\n0,5\n1,9\n2,11\n",
        '"","Action"\r\n"1","5"\r\n"2","9"\r\n"3","11"\r\n',
        '"line"\n"a2-b2"\n"e2-f2"\n"b3-c3"',
        "move,line\n1,5\n#N/A,9\n3,11",
        "line,move\n5,1\n9,2\n11,3",
        "Move;Seat\n5;0\n9;1\n11;0",
        "#\tedge\tbest\n1\ta2-b2\ta1-b1\n2\te2-f2\t\n3\tb3-c3\tb3-c3",
        'remark,move\n"not a1-b1, 3x3",a2-b2\n"two\nrows",e2-f2\n,b3-c3\n,\n',
        "Ann against Bo\n# a note\nn,stroke,by\n1,a2-b2,Ann\n2,e2-f2,Bo\n3,b3-c3,Ann",
        "from,to\na2,b2\nf2,e2\nb3,c3",
    ],
)
def test_a_table_is_read_by_its_header(text):
    assert Record.from_text(text) == Record(make_board("5x5"), (5, 9, 11))


def test_a_table_may_state_its_rules_and_hold_several_games():
    text = "game,board,misere,line\n7,2x2,False,5\n7,2x2,False,9\n8,3x3,True,5\n"
    assert Record.from_text(text) == Record(make_board("2x2"), (5, 9))
    assert Record.from_text(text, 2) == Record(make_board("3x3", misere=True), (5,))


def test_a_picture_is_not_a_game_record():
    for data in ((RECORDS.parents[2] / "docs/images/numbering.png").read_bytes(), b"\0\0a1-b1"):
        with pytest.raises(InputError, match="not a game record"):
            Record.from_bytes(data)


def test_a_link_may_stand_in_place_of_a_file(command):
    out = command("analyse", "https://trmph.com/dnb/board#2,b1a2", "--json", "--seconds=1")[1]
    assert [move["line"] for move in json.loads(out)["moves"]] == [0, 6]


def test_a_damaged_file_does_not_fall_through_to_a_list():
    with pytest.raises(InputError, match="written like 0 1 t"):
        Record.from_text("2 1\n0 3\n", source="game.pos")


def test_openspiels_own_serialisation_and_kaggles_replays():
    import pyspiel

    game = pyspiel.load_game("dots_and_boxes(num_rows=3,num_cols=4)")
    state = game.new_initial_state()
    for line in (4, 0, 30):
        state.apply_action(line)
    wanted = Record(make_board("3x4"), (4, 0, 30))
    assert Record.from_text(pyspiel.serialize_game_and_state(game, state)) == wanted
    assert Record.from_text("[Game]\ndots_and_boxes(num_cols=3)\n[State]\n").board.name == "2x3"
    replay = {
        "configuration": {"openSpielGameParameters": {"num_rows": 3, "num_cols": 4}},
        "steps": [{"game": "x" * 2**21}],
        "info": {"actionHistory": ["4", "0", "30"]},
        "rewards": [1, -1],
    }
    assert Record.from_text(json.dumps(replay)) == replace(wanted, forfeit="B forfeited")


def test_dabbles_files_go_by_their_name_or_the_format_and_otherwise_get_a_warning(
    command, tmp_path
):
    text = "3,3\n(1, 0) - (1, 1)\n(1, 1) - (1, 2)\n(0, 1) - (1, 1)\n(1, 1) - (2, 1)\n"
    for options in ({"source": "Game.Dabble.dbl"}, {"format": "Dabble"}):
        position = Record.from_text(text, **options).replay()
        assert (position.board.name, position.moves, position.score) == (
            "2x2",
            [0, 2, 6, 7],
            (0, 1),
        )
    with pytest.warns(UserWarning, match="may be Dabble's. If so, add format='dabble'"):
        assert Record.from_text(text).board.name == "3x3"
    (tmp_path / "a.dbl").write_text(text)
    out = command("solve", "--record", tmp_path / "a.dbl", "--format=dabble", "--json")[1]
    assert json.loads(out)["board"] == "2x2"


@pytest.mark.parametrize("name", ["张伟", "王芳", "孙", "Li李", "黃"])
def test_a_name_in_an_unclear_encoding_is_refused_not_garbled(name):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        Record.from_bytes(sample("littlegolem.txt").replace("A", f"{name}伟").encode("gb18030"))


def test_half_a_surrogate_pair_cannot_break_a_page():
    text = '{"board": "1x1", "moves": [], "players": ["A\\ud800", "B"], "forfeit": "\\udc00"}'
    assert Record.from_text(text) == Record(make_board("1x1"), (), ("A?", "B"), "?")


def damaged(text, rng):
    characters = list(text)
    for _ in range(rng.integers(1, 4)):
        place = rng.integers(len(characters))
        source = text if rng.random() < 0.7 else '\0\n\t"[]{}()-+|09²٣éİ\ud800'
        noise = [source[rng.integers(len(source))]] * rng.choice([0, 1, 1, 12])
        characters[place : place + rng.integers(3)] = noise
    return "".join(characters)


@pytest.mark.parametrize("name", [*GAMES, "diagram.txt", "list", "triangles"])
def test_damage_gives_a_game_or_a_clear_error(name, rng):
    others = {
        "list": "2x2\n1. a1-b1 2. b2-c2 0:0",
        "triangles": diagram(Position("tri2", [0, 3, 4])),
    }
    text = others.get(name) or sample(name)
    read = Snapshot.read if name in ("diagram.txt", "triangles") else Record.from_text
    refused = 0
    for _ in range(400):
        try:
            read(damaged(text, rng))
        except InputError:
            refused += 1
    assert 40 < refused < 400


@pytest.mark.parametrize(
    "piece",
    [
        '[a "',
        "b[",
        "C[",
        "P1(",
        "1 ",
        "a1 ",
        "{",
        "(",
        "\\",
        " ",
        "+ ",
        "-",
        "#\n",
        "a1-b1 ",
        '",',
        "no ",
    ],
)
def test_long_runs_take_no_quadratic_time(piece):
    start = time.process_time()
    for read in (Record.from_text, Snapshot.read):
        for lead in (
            "",
            "a1-b1 ",
            ";b[haa]",
            "P1(h,0,0)",
            "2 1\n",
            ",line\n0,",
            "trmph.com/dnb/#2,",
        ):
            try:
                read(lead + piece * (99_000 // len(piece)) + "x")
            except InputError as error:
                assert len(str(error)) < 400
    assert time.process_time() - start < 10  # quadratic time would take minutes


def test_a_long_game_is_refused_at_its_first_bad_move():
    moves = iter([0, 0, 1, 2])
    with pytest.raises(InputError, match="Move 2"):
        Position("2x2", moves)
    assert list(moves) == [1, 2]
    with pytest.raises(InputError, match="at most 1,048,576 characters"):
        Record.from_text("a1-b1 " * 200_000)


@pytest.mark.parametrize(
    "text",
    [
        sample("diagram.txt"),
        "+---+---+\n| * : * |\n+---+ . +\n: * : * :\n+ . + . +",
        ".-.-.\n|   |\n.-. .\n\n. . .",
        "o--o--o\r\n|     |\r\n|     |\r\no--o  o\r\no  o  o\r\n",
        "My game\n  * - * - *\n  |       |\n  * - *   *\n\n  *   *   *\nWho wins?",
        "+-+-+# PRsBoxes\n|   | # a note\n+-+ +  <- here\n\n+ + + B to move\n* a bullet",
        "o--o--o oops\n|     |\no--o  o\no  o  o only three",
        "┌───┬───┐\n│       │\n├───┼╴ ╶┤\n         \n└╴ ╶┴╴ ╶┘",
    ],
)
def test_typed_boards(text):
    position = Snapshot.read(text)
    assert np.flatnonzero(position.drawn).tolist() == [0, 1, 2, 6, 8]
    assert (position.board.name, position.score, position.to_play) == ("2x2", (0, 0), 1)


@pytest.mark.parametrize("board", ["1x1", "3x4", "11x2", "2x28", "tri1", "tri4", "tri16"])
def test_our_own_diagram_reads_back(board, rng):
    for names in (("A", "B"), ("zed", "Ann Lee"), ("hard", "human")):
        position = random_position(board, rng.integers(1, make_board(board).line_count), rng, 0)
        labels = {line: f"{rng.integers(-12, 13):+}" for line in position.legal}
        for text in (diagram(position, names=names), diagram(position, labels, names)):
            read = Snapshot.read(text)
            assert read.names == names
            for name, array in position.games.arrays().items():
                assert np.array_equal(read.games.arrays()[name], array), text


def test_a_triangle_keeps_a_top_that_has_a_note():
    top, *rest = diagram(Position("tri3")).splitlines()[:-1]
    assert Snapshot.read("\n".join([f"{top} my note", *rest])).board.name == "tri3"


def test_owners_give_the_score_but_not_the_mover():
    text = "+-+-+-+\n|Y|x|Y\n+-+-+ +"
    with pytest.raises(InputError, match="Only a closed box"):
        Snapshot.read(text.replace("|Y\n", "|Y|\n"))
    text = text.replace("|Y\n", "|\n")
    with pytest.raises(InputError, match="to_play="):
        Snapshot.read(text)
    position = Snapshot.read(text, to_play="y")
    assert (position.owners.tolist(), position.to_play) == ([1, 0, -1], 1)
    assert not Snapshot.read(text.replace("x", " ")).score_known


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("+ + +\n\n+ +", "Row 2 has 2 dots"),
        ("+   +\n  |\n+   +", "line 2 of the board, '|' at column 3"),
        ("hello", "rows of dots"),
        ("top +-+-+\n    +-+ +\n    + + +", "Line 1 looks like a part of the board"),
        ("|   |\n+-+ +\n\n+ + +", "Line 1 looks like"),
        ("+ " * 60_000, "at most 100,000"),
    ],
    ids=range(6),
)
def test_bad_boards_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause.replace("|", r"\|")):
        Snapshot.read(text)


def test_merged_cells_and_other_names_for_a_tables_columns():
    for game in ("game", "Game_ID", "Match no."):
        text = f"{game},line\n1,a1-b1\n,b1-c1\n2,a1-a2"
        assert [len(Record.from_text(text, k).moves) for k in (1, 2)] == [2, 1]
        with pytest.raises(InputError, match="it holds 2"):
            Record.from_text(text, 3)
    text = "Line,Misère,Extra turn,Board size\na1-b1,yes,n,3x3"
    assert Record.from_text(text).board is make_board("3x3", misere=True, extra_turn=False)
    for wrong in (text.replace("yes", "falsch"), text.replace("3x3", "3")):
        with pytest.raises(InputError):
            Record.from_text(wrong)


@pytest.mark.parametrize("header", ["move,line", "move,drawn", "Move no.,line", ",line", "N,edge"])
@pytest.mark.parametrize("numbers", [(3, 2, 1), (1, 10, 2), (1, 2, 4), (2, 3, 4)])
def test_a_table_whose_numbers_are_out_of_order_or_skip_is_refused(header, numbers):
    def table(numbers):
        return "\n".join([header, *map("{},{}".format, numbers, ["a1-b1", "b1-c1", "a1-a2"])])

    assert len(Record.from_text(table((1, 2, 3))).moves) == 3
    with pytest.raises(InputError, match=r"not in the order|skip number"):
        Record.from_text(table(numbers))


def test_a_heading_opens_as_it_was_meant_or_not_at_all():
    text, meant = "3×3 misère\n1. a1-b1", make_board("3x3", misere=True)
    for data in (text.encode("cp1252"), text.replace("è", "e\u0300").encode()):
        assert Record.from_bytes(data).board is meant
    stray = b"Andr\xe9\n" + text.encode()
    for data in (stray, b"\xef\xbb\xbf" + stray, text.encode("ascii", "replace")):
        with pytest.raises(InputError, match=r"garbled|Move 1"):
            Record.from_bytes(data)


@pytest.mark.parametrize(("last", "winner"), [(";r[resign]", 0), (";b[resign]", 1), ("", None)])
def test_a_resigned_game_has_a_winner(last, winner):
    record = Record.from_text(f'[Yellow "Al"]\n[Red "Al B"]\n;b[haa]{last}')
    assert record.winner == Record.from_json(record.to_json()).winner == winner
