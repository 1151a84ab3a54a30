"""TorchRL's PPO on a batch of games against a bot."""

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from doublecross.arena import tournament


def train(updates: int = 150) -> torch.nn.Module:
    torch.manual_seed(0)
    games = gymnasium.make_vec(
        "doublecross.envs:DotsAndBoxes-v0",
        128,
        board="3x3",
        opponent="random",
        reward="margin",
        trainer="torchrl",
    )
    env = GymWrapper(games, categorical_action_encoding=True)
    env.set_seed(0)
    (size,) = games.single_observation_space["observation"].shape
    policy = MLP(size, int(games.single_action_space.n), num_cells=[128, 128])
    actor = ProbabilisticActor(
        TensorDictModule(policy, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        default_interaction_type="random",
    )
    critic = ValueOperator(MLP(size, 1, num_cells=[128, 128]), ["observation"])
    advantage = GAE(gamma=1, lmbda=0.6, value_network=critic, average_gae=True)
    loss = ClipPPOLoss(actor, critic)
    optimiser = torch.optim.Adam(loss.parameters(), 2e-3)
    for _ in range(updates):
        with torch.no_grad():
            batch = advantage(env.rollout(24, actor, break_when_any_done=False)).flatten()
        for rows in torch.randperm(len(batch)).split(384):
            parts = loss(batch[rows])
            optimiser.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimiser.step()
    return policy


class Trained:
    def __init__(self, policy: torch.nn.Module) -> None:
        self.policy = policy

    def act(self, observation):
        logits = self.policy(torch.tensor(observation["observation"]).float())
        return logits.masked_fill(torch.tensor(observation["action_mask"]) == 0, -1e9).argmax()


if __name__ == "__main__":
    standings = tournament(
        {"torchrl": Trained(train()), "random": "random"}, board="3x3", games=400
    )
    print(f"Score against random: {standings.summary['pairs'][0]['score']:.3f}")
