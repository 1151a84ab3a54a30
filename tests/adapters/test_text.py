"""The text task: its prompts, its dataset, its reward and its player."""

import json
import time

import numpy as np
import pytest
from reference import line_values, random_position

from doublecross.adapters.text import TextPlayer, final_answer, prompt, reward
from doublecross.agents import load
from doublecross.agents.external.process import PlayerFaultError
from doublecross.arena import best_response, evaluate, tournament
from doublecross.arena.solved import solved_positions
from doublecross.core.lock import claiming
from doublecross.envs import InputError, Position, line_name, make_board
from doublecross.envs.snapshot import Snapshot
from doublecross.train import train
from doublecross.train.run.curves import read_curves

ROW = {"lines": [["a1-b1", "b1-c1", "a1-a2", "b1-b2"]], "margins": [[4, 2, 0, -4]]}


def first_open(question):
    return "Answer: " + question.rpartition("Open lines: ")[2].split()[0]


@pytest.mark.parametrize(
    "board",
    [
        make_board("3x3"),
        make_board("2x28", extra_turn=False),
        make_board("tri4", misere=True),
        make_board("shape-111-101-110", start="swedish"),
    ],
    ids=str,
)
def test_a_prompt_states_the_rules_and_reads_back(board, rng):
    for open_lines in (1, 5, 8):
        position = random_position(board, open_lines, rng, 0.5)
        text = prompt(position)
        read = Snapshot.read(text, **board.rules)
        assert read.board is board
        assert all((read.games.arrays()[k] == x).all() for k, x in position.games.arrays().items())
        assert text.endswith(
            "Open lines: " + " ".join(line_name(board, x) for x in position.legal) + "\n"
        )
        assert final_answer(text) is None  # an echo of the prompt does not play its example
        assert final_answer(text + "Answer: b1-b2") == {"b1", "b2"}
        assert ("fewer" in text, "move again" in text) == (board.misere, board.extra_turn)


def test_the_rewards_by_hand():
    replies = [f"Answer: {line}" for line in (*ROW["lines"][0], "c1-c2", "none")]
    rewards = reward(
        prompts=[""] * 6, completions=replies, more=None, **{k: x * 6 for k, x in ROW.items()}
    )
    assert rewards == pytest.approx([1, 2 / 3, 1 / 10, 1 / 18, -1, -1])
    with pytest.raises(InputError, match="lines and margins"):
        reward([""], ["a1-b1"])


@pytest.mark.parametrize(
    "reply",
    [
        "**Answer:** **A1-B1**",
        "**Final answer**: `b1 – a1`.",
        "b1-c1 gives a box away, and so does a1-a2.\nAnswer: a1 to b1",
        "Answer: a1-b1\nThis answer is better than b1-c1.",
        "Answer: a1-b1. I hope this answer is helpful!",
        "Answer: b1-c1\nNo, wait.\nANSWER:\n\n*a1*-*b1*\nI hope that this answer helps.",
        "<think>Answer: b1-c1</think>\nAnswer: a1b1",
        r"\boxed{a_1-b_{1}} beats b1-c1",
        r"Answer: $\boxed{a1-b1}$",
        "Answer:\n```text\na1-b1\n```",
        "```\nAnswer: a1-b1\n```",
        r"So: $\boxed{\text{a1-b1}}$",
        [{"role": "assistant", "content": "Answer: a1-b1"}],
        [{"role": "assistant", "content": [{"type": "text", "text": "Answer: a1-b1"}]}],
    ],
)
def test_an_answer_is_read_as_models_write_it(reply):
    assert reward(completions=[reply], **ROW) == [1]


@pytest.mark.parametrize(
    "reply",
    [
        *("", None, [], "a1-b1 or b1-c1", "a1-b1 looks good.\nAnswer: I resign", "Answer: a1-b11"),
        *("<think>Let me try a1-b1", "<think>Answer: a1-b1", "Do not play a1-b1.", "I play a1-b1."),
        *("Answer: a1-b1 or b1-c1", "Answer: not a1-b1", r"\boxed{a1-b1, b1-c1}", r"\boxed{a1-b1"),
    ],
)
def test_what_is_no_clear_answer_scores_least(reply):
    assert reward(completions=[reply], **ROW) == [-1]


@pytest.mark.parametrize("piece", ["answer: ", "b1-c1 ", "a1", " ", "*", "\n", "a1 - "])
def test_a_huge_reply_is_read_at_once(piece):
    junk, start = piece * (2**20 // len(piece)), time.process_time()
    assert reward(completions=[junk + "\nAnswer: a1-b1"], **ROW) == [1]
    assert reward(completions=[f"Answer: a1-b1\n{junk}"], **ROW) == [1] or "answer" in piece
    assert time.process_time() - start < 2  # quadratic time would take hours


@pytest.mark.filterwarnings("ignore:Only")
def test_the_dataset_is_exact_and_leaves_out_the_test_set(command, tmp_path):
    options = "--board=2x2", "--count=2000", "--smallest=2", "--out", tmp_path / "d.jsonl"
    assert command("dataset", *options)[0] == 0
    rows = [json.loads(row) for row in (tmp_path / "d.jsonl").read_text().splitlines()]
    board = make_board("2x2")
    held = {
        x.tobytes()
        for x in solved_positions(board).games(board).drawn[:, board.symmetries].reshape(-1, 12)
    }
    assert len(rows) > 200
    for row in rows:
        position = Position(board, row["moves"])
        assert position.drawn.tobytes() not in held
        assert row["prompt"] == prompt(Position(board, row["moves"]))
    for row in rows[::20]:
        values = line_values(Position(board, row["moves"]))
        assert dict(zip(row["lines"], row["margins"], strict=True)) == {
            line_name(board, k): x for k, x in values.items()
        }
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    assert set(reward(completions=columns["completion"], **columns)) == {1}


def test_a_player_can_be_asked_one_by_one_or_in_batches():
    sizes = []

    def in_batches(prompts):
        sizes.append(len(prompts))
        return [*map(first_open, prompts)]

    one, many = TextPlayer("2x2", first_open), TextPlayer("2x2", in_batches, batch=4)
    first, second = ([*tournament([x, "random"], games=10).records()] for x in (one, many))
    assert (first, max(sizes), set(one.replies)) == (second, 4, {"legal"})


def test_failures_are_counted_apart_and_lose():
    def sloppy(question):
        count = len(question.rpartition("Open lines: ")[2].split())
        return {4: "Hmm.", 5: "Answer: a1-c3"}.get(count) or first_open(question)

    player = TextPlayer("2x2", sloppy)
    report = evaluate(player, games=2)
    open_lines = (solved_positions("2x2").moves < 0).sum(1)
    assert (report["unreadable_replies"], report["illegal_moves"]) == tuple(
        np.bincount(open_lines)[4:6]
    )
    assert report["legal_moves"]["positions"] == 90 - report["failed_moves"]
    with pytest.raises(PlayerFaultError, match="unreadable"):
        player.choose(Position("2x2", range(8)).games)


def test_a_player_that_never_answers_is_wholly_exploitable(tmp_path):
    response = best_response(mute := TextPlayer("1x2", lambda _: ""))
    assert (response.scores, response.exploitability_boxes) == ((1, 1), 4)
    keys = {"board": "1x2", "steps": 3000, "starts": {"share": 0}, "report": {"games": 0}}
    train(keys | {"pool": {"share": 1, "size": 0}}, tmp_path, opponents=[mute])
    assert read_curves(tmp_path)["pool/score"][1, -1] > 0.95


def test_by_name_an_unreadable_reply_keeps_its_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "from doublecross.adapters.text import TextPlayer\n"
        "def mute(board):\n    return TextPlayer(board, lambda prompt: 'Hmm.')\n"
    )
    player = load("python:mine.mute", "1x2")
    process, (_, faults) = player._process, player.attempt(Position("1x2").games)
    assert (faults, player._process) == ({0: "gave an unreadable reply"}, process)


def test_an_error_from_ask_is_tried_again_and_then_costs_one_move(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    calls = iter(range(10**6))

    def ask(question):
        if next(calls) in (10, 80, 81, 82):
            raise TimeoutError
        return first_open(question)

    with pytest.warns(UserWarning, match="ask raised TimeoutError"):
        assert evaluate(player := TextPlayer("2x2", ask), games=2)["failed_moves"] == 1
    assert player.replies["errors"] == 1
    with pytest.raises(ZeroDivisionError):  # a fault that no call escapes is the caller's to mend
        evaluate(TextPlayer("2x2", lambda _: 1 / 0), games=2)


def test_a_dataset_splits_and_two_commands_cannot_share_its_file(command, tmp_path):
    options = "dataset", "--board=3x3", "--count=50", "--largest=8", "--out", tmp_path / "d.jsonl"
    with claiming([tmp_path / "d.jsonl"], force=False):
        status, _, err = command(*options)
        assert (status, "Another process is using" in err) == (2, True)
    assert command(*options, "--validation=0.2")[0] == 0
    training, validation = ({*path.read_text().splitlines()} for path in sorted(tmp_path.iterdir()))
    assert (len(training), len(validation), training & validation) == (40, 10, set())
