"""An algorithm's further outputs and optimisers, and how it says that its network plays."""

from typing import NamedTuple

import pytest
import torch
from training import OWN, Table, ending

from doublecross.agents import load
from doublecross.agents.network.weights import latest_header
from doublecross.arena import best_response
from doublecross.envs import InputError
from doublecross.train import PPO, train
from doublecross.train.run.curves import read_curves
from doublecross.train.tiers.calibrate import Candidate


class Named(NamedTuple):
    logits: torch.Tensor
    values: torch.Tensor
    pair: torch.Tensor


class WithPair(Table):
    def __init__(self, form="dict"):
        super().__init__()
        self.pair = torch.nn.Parameter(torch.zeros(2))
        self.form = form

    def forward(self, x):
        logits, values = super().forward(x)
        pair = self.pair.expand(len(values), 2)
        return {
            "dict": (logits, values, values, {"pair": pair}),
            "named": Named(logits, values, pair),
            "all": {"pair": pair, "values": values, "logits": logits},
            "bare": (logits, values, values, pair),
        }[self.form]


class Pulling(PPO):
    """It pulls a further output to 1, and a weight of its own to -1, with optimisers of its own."""

    def __init__(self, config):
        super().__init__(config)
        self.own = torch.nn.Parameter(torch.zeros(1))

    def optimisers(self, network):
        return [torch.optim.SGD(network.parameters(), 0.1, 0.5), torch.optim.Adam([self.own], 0.1)]

    def loss(self, network, batch, progress):
        loss, metrics = super().loss(network, batch, progress)
        assert batch.outputs.pair.shape == (len(batch), 2)
        pulls = ((batch.outputs.pair - 1) ** 2).mean() + ((self.own + 1) ** 2).sum()
        return loss + pulls, metrics | {"own": self.own.sum()}

    def state_dict(self):
        return {"own": self.own.data}

    def load_state_dict(self, state):
        self.own.data.copy_(state["own"])


@pytest.mark.parametrize("form", ["dict", "named", "all"])
def test_a_loss_reaches_a_further_output_and_its_own_optimisers_resume(form, tmp_path):
    given = {"network": WithPair, "algorithm": Pulling}
    keys = [*OWN, f"network_arguments.form={form}"]
    train("quick", tmp_path / "whole", keys, **given)
    assert load(tmp_path / "whole", network=WithPair).network.pair.tolist() == pytest.approx(
        [1, 1], abs=0.05
    )
    assert read_curves(tmp_path / "whole")["losses/own"][1, -1] == pytest.approx(-1, abs=0.1)
    train(
        "quick",
        run := tmp_path / "cut",
        keys,
        callbacks=[lambda x: x.updates == 5 and x.stop()],
        **given,
    )
    train(run, run, resume=True, **given)
    assert ending(run) == ending(tmp_path / "whole")


def test_a_further_output_needs_a_name(tmp_path):
    with pytest.raises(InputError, match="by name, in a dict"):
        train("quick", tmp_path, ["network_arguments.form=bare"], network=WithPair)


def test_evaluation_loading_and_export_follow_how_the_algorithm_plays(tmp_path, capsys):
    class Mixed(PPO):
        plays = "sampling"

    measures = {"games": 2, "measures": ["exploitability", "exploitability_boxes"]}
    train({"board": "2x2", "steps": 3000, "report": measures}, tmp_path, algorithm=Mixed)
    assert "played by sampling its policy" in capsys.readouterr().err
    response, curves = best_response(tmp_path), read_curves(tmp_path)
    for name in measures["measures"]:
        assert curves[f"evaluate/{name}"][1, -1] == pytest.approx(getattr(response, name), abs=1e-4)
    assert response.scores != best_response(f"{tmp_path}:temperature=0").scores

    header = latest_header(tmp_path)
    for plays, heat in (("sampling", 3), ("q_values", 0.06), ("best", 2)):
        said = header.model_copy(update={"config": {"plays": plays}})
        assert (
            Candidate(said, None, header.sampling).sampled(temperature=2).sampling.temperature
            == heat
        )
