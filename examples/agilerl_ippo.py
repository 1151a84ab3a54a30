"""AgileRL's IPPO, with both seats learning by self-play."""

import torch
from agilerl.algorithms import IPPO
from agilerl.training.train_multi_agent_on_policy import train_multi_agent_on_policy
from agilerl.utils.utils import make_multi_agent_vect_envs

from doublecross.arena import tournament
from doublecross.envs import parallel_env


def train(steps: int = 200_000) -> IPPO:
    torch.manual_seed(0)
    games = make_multi_agent_vect_envs(
        parallel_env, 4, board="3x3", reward="margin", trainer="agilerl"
    )
    agent = IPPO(
        [games.single_observation_space(seat) for seat in games.agents],
        [games.single_action_space(seat) for seat in games.agents],
        games.agents,
        net_config={"encoder_config": {"hidden_size": [128]}, "latent_dim": 128},
        lr=1e-3,
        batch_size=256,
        gae_lambda=0.5,
    )
    (agent,), _ = train_multi_agent_on_policy(
        games, "dots", "IPPO", [agent], max_steps=steps, evo_steps=steps, verbose=False
    )
    return agent


class Trained:
    def __init__(self, agent: IPPO) -> None:
        self.actor = agent.actors["player"]  # the two seats share it

    def act(self, observation):
        view = torch.tensor(observation["observation"])[None].float()
        return self.actor(view, action_mask=observation["action_mask"][None])[0]


if __name__ == "__main__":
    standings = tournament(
        {"agilerl": Trained(train()), "random": "random"}, board="3x3", games=400
    )
    print(f"Score against random: {standings.summary['pairs'][0]['score']:.3f}")
