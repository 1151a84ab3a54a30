"""The network, and its kernels against their twins in torch."""

import itertools
import warnings

import numpy as np
import pytest
import torch
from reference import random_position, stack
from torch.nn.functional import dropout
from torch.nn.utils import parametrizations, prune

from doublecross.agents.network import Network, fused, predict
from doublecross.agents.network.cycles import count_cycles, trace_cycles
from doublecross.agents.network.inputs import to_tensors
from doublecross.agents.network.model import Round, evaluate
from doublecross.agents.network.simd import add_product
from doublecross.agents.sampling import sample
from doublecross.core.parallel import sharing_among
from doublecross.envs import Position, line_number, make_board
from doublecross.envs.features import encode, pack
from doublecross.envs.notation import line_names


def outputs(network, positions):
    games = stack(positions)
    return predict(network, games.board, games.positions(), 1 - games.drawn)


def test_a_game_gets_the_same_answer_alone_as_in_a_batch(rng):
    network, positions = (
        Network(cycles=True),
        [random_position("4x4", k, rng, 0.8) for k in (1, 9, 25, 40)],
    )
    logits, values = outputs(network, positions)
    for game, position in enumerate(positions):
        alone = outputs(network, [position])
        np.testing.assert_allclose(alone[0][0], logits[game], atol=1e-4)
        np.testing.assert_allclose(alone[1][0], values[game], atol=1e-4)


def test_mirror_images_get_mirrored_answers(rng):
    board, network = make_board("4x4"), Network(cycles=True)
    flip = str.maketrans("abcde", "edcba")
    mirror = np.array([line_number(board, name.translate(flip)) for name in line_names(board)])
    for _ in range(10):
        position = random_position(board, 20, rng, 0.8)
        logits, values = outputs(network, [position, Position(board, mirror[position.moves])])
        np.testing.assert_allclose(logits[0], logits[1, mirror], atol=1e-4)
        assert values[0] == pytest.approx(values[1], abs=1e-4)


def test_sampling_follows_the_softmax_and_the_mask(rng):
    logits = np.tile(np.array([0, -1e9, np.log(3)], np.float32), (4000, 1))
    assert np.bincount(sample(rng, logits)) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.03)
    assert set(sample(rng, logits, temperature=0)) == {2}
    assert set(sample(rng, logits, temperature=1000)) == {0, 2}


def features_of(board, rng, count=12):
    lines = make_board(board).line_count
    games = stack(
        [random_position(board, rng.integers(1, lines + 1), rng, 0.8) for _ in range(count)]
    )
    return encode(games.board, games.positions())


@pytest.mark.parametrize(
    "shape", [(0, 3, 16), (1, 1, 16), (7, 300, 48), (48, 0, 32), (13, 129, 32), (19, 5, 80)]
)
def test_the_product_of_matrices(shape, rng):
    rows, depth, columns = shape
    a, b, out = (
        rng.normal(size=size).astype(np.float32)
        for size in ((rows, depth), (depth, columns), (rows, columns))
    )
    for laid_out in (a, np.asfortranarray(a)):
        wanted = out + a @ b
        add_product(out, laid_out, b)
        np.testing.assert_allclose(out, wanted, atol=1e-3)


def results(network, x, weights, fused):
    outputs = evaluate(network, x) if fused else network.heads(x)
    outputs = outputs._replace(logits=outputs.logits.where(x.mask, 0))
    loss = sum((output * weight).sum() for output, weight in zip(outputs, weights, strict=True))
    return *outputs, *torch.autograd.grad(loss, list(network.parameters()))


def assert_as_torch(network, x):
    weights = [torch.randn(output.shape) for output in network.heads(x)]
    ours, theirs = (results(network, x, weights, fused) for fused in (True, False))
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("shape", [(16, 3, 32, True), (48, 1, 16, False), (32, 2, 48, True)])
@pytest.mark.parametrize("board", ["1x1", "5x5", "tri5"])
def test_the_kernels_give_the_outputs_and_gradients_of_torch(shape, board, rng, monkeypatch):
    monkeypatch.setattr(fused, "_STRINGS_A_PAIR", 600)  # on 5x5, parts of several blocks
    network, x = Network(*shape), to_tensors(features_of(board, rng, 40), "cpu")
    assert evaluate(network, x).values.grad_fn.name() == "FusedBackward"
    with sharing_among(2):
        assert_as_torch(network, x)
    with torch.no_grad():
        torch.testing.assert_close(evaluate(network, x)[1:], network.heads(x)[1:])


@pytest.mark.parametrize(
    "change",
    [
        lambda network: prune.l1_unstructured(network.rounds[0].reply, "weight", 0.5),
        lambda network: prune.remove(prune.identity(network.answer, "weight"), "weight"),
        lambda network: parametrizations.spectral_norm(network.rounds[1].update),
        lambda network: network.rounds[0].register_forward_hook(lambda _, __, out: 2 * out),
        lambda network: network.trunk.__setitem__(1, torch.nn.GELU()),
    ],
)
def test_a_network_that_has_been_changed_runs_as_torch_would_run_it(change, rng):
    network, x = Network(16, 2, 16).eval(), to_tensors(features_of("4x4", rng), "cpu")
    evaluate(network, x)  # it agrees with the kernels until then
    change(network)
    with warnings.catch_warnings(action="ignore"):
        assert_as_torch(network, x)


def gated(self, *inputs, plain=Round.forward):
    return plain(self, *inputs) + self.gate  # which starts at 0, and so changes nothing yet


@pytest.mark.parametrize(
    "edited",
    [
        lambda self, *inputs, plain=Round.forward: plain(self, *inputs) * 1.01,
        lambda self, strings, *rest, plain=Round.forward: plain(self, strings.detach(), *rest),
        lambda self, *inputs, plain=Round.forward: dropout(
            plain(self, *inputs), 0.1, self.training
        ),
        gated,
    ],
)
def test_an_edit_of_the_source_is_run_in_torch_and_that_is_said(edited, rng, monkeypatch):
    monkeypatch.setattr(Round, "forward", edited)
    network, x = Network(16, 2, 16), to_tensors(features_of("4x4", rng), "cpu")
    for layer in network.rounds if edited is gated else ():
        layer.gate = torch.nn.Parameter(torch.zeros(16))
    with pytest.warns(UserWarning, match="Network runs in torch.*other answers"):
        assert evaluate(network, x).values.grad_fn.name() != "FusedBackward"


def test_a_fault_in_the_source_is_raised(rng, monkeypatch):
    monkeypatch.setattr(Round, "forward", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        outputs(Network(), [Position("2x2")])


def test_a_subclass_adds_heads_and_keeps_the_kernels(rng):
    class Own(Network):
        def __init__(self):
            super().__init__(16, 2, 32)
            self.by_line, self.by_position = torch.nn.Linear(16, 4), torch.nn.Linear(32, 3)

        def further_outputs(self, x, strings, whole):
            by_line = self.by_line(strings).flatten()[x.slots] * x.mask
            return {"both": torch.cat([by_line, self.by_position(whole)], 1)}

    network, x = Own(), to_tensors(features_of("5x5", rng, 40), "cpu")
    ours, theirs = evaluate(network, x), network.heads(x)
    assert ours.values.grad_fn.name() == "FusedBackward" != theirs.values.grad_fn.name()
    found = (
        torch.autograd.grad(y.both.square().sum(), [*network.parameters()], materialize_grads=True)
        for y in (ours, theirs)
    )
    torch.testing.assert_close(*found, atol=1e-2, rtol=1e-3)


def test_a_gradient_can_have_a_gradient(rng):
    def second(run):
        loss = run(x).values.square().sum()
        (first,) = torch.autograd.grad(loss, network.length, create_graph=True)
        return torch.autograd.grad(first.square().sum(), network.context.weight)

    network, x = Network(16, 2, 16), to_tensors(features_of("3x3", rng), "cpu")
    torch.testing.assert_close(second(lambda x: evaluate(network, x)), second(network.heads))


def slow_cycles(ends):
    """Try every set of up to four strings."""
    counts = np.zeros((len(ends), 4))
    inner = np.flatnonzero(ends.all(1))
    for size in range(1, 5):
        for chosen in map(list, itertools.combinations(inner, size)):
            pairs = {frozenset(pair) for pair in ends[chosen].tolist()}
            twice_each = set(np.unique(ends[chosen], return_counts=True)[1]) == {2}
            in_one_piece = size == 1 or (all(len(p) == 2 for p in pairs) and len(pairs) != 2)
            counts[chosen, size - 1] += twice_each and in_one_piece
    return counts


def test_cycles_are_counted_right(rng):
    seen = np.zeros(4)
    for board, open_lines in itertools.product(("4x4", "tri5"), range(22, 32)):
        games = stack([random_position(board, open_lines, rng, 1) for _ in range(4)])
        for game in range(4):
            x = encode(games.board, games.positions([game]))
            wanted = slow_cycles(x.ends)
            assert trace_cycles(x.ends, len(x.junctions)).tolist() == wanted.tolist()
            seen += wanted.sum(0)
        x = encode(games.board, games.positions())
        by_walks = count_cycles(torch.from_numpy(x.ends), len(x.junctions))
        assert by_walks.tolist() == trace_cycles(x.ends, len(x.junctions)).tolist()
    assert seen.all()


def test_boards_packed_together_get_the_answers_that_they_get_apart(rng):
    network = Network(cycles=True)
    parts = [features_of(board, rng, 5) for board in ("2x3", "6x6", "tri4")]
    together = evaluate(network, to_tensors(pack(parts), "cpu"))
    for k, part in enumerate(parts):
        logits, values, margins = (output[5 * k : 5 * k + 5] for output in together)
        lines = part.mask.shape[1]
        alone = evaluate(network, to_tensors(part, "cpu"))
        torch.testing.assert_close((logits[:, :lines], values, margins), tuple(alone))
        assert (logits[:, lines:] < -1e8).all()


def test_weights_without_a_margin_head_load_and_say_nothing_of_margins(rng):
    old, network = Network(), Network()
    weights = {name: t for name, t in old.state_dict().items() if not name.startswith("margin.")}
    network.load_state_dict(weights)
    games = stack([random_position("3x3", 12, rng)])
    ours, theirs = (
        predict(n, games.board, games.positions(), 1 - games.drawn).outputs for n in (network, old)
    )
    assert (ours.values == theirs.values).all()
    assert ours.margins == 0 != theirs.margins
    assert len(network(to_tensors(features_of("3x3", rng), "cpu"))) == 2
