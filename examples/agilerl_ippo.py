"""AgileRL's IPPO, with both seats learning by self-play."""

import torch
from agilerl.algorithms import IPPO
from agilerl.training.train_multi_agent_on_policy import train_multi_agent_on_policy

from doublecross.arena import tournament
from doublecross.envs import parallel_env


def train(steps: int = 60_000) -> IPPO:
    torch.manual_seed(0)
    game = parallel_env(board="3x3", reward="margin", trainer="agilerl")
    agent = IPPO(
        [game.observation_space(seat) for seat in game.possible_agents],
        [game.action_space(seat) for seat in game.possible_agents],
        game.possible_agents,
        net_config={"encoder_config": {"hidden_size": [128]}, "latent_dim": 128},
        lr=1e-3,
        batch_size=256,
        learn_step=1024,
        gamma=0.5,
        gae_lambda=0.5,
        clip_coef=1.0,  # its update leaves out the mask, so its ratios start far below 1
    )
    (agent,), _ = train_multi_agent_on_policy(
        game, "dots", "IPPO", [agent], max_steps=steps, evo_steps=steps, verbose=False
    )
    return agent


class Trained:
    def __init__(self, agent: IPPO) -> None:
        self.actors = agent.actors

    def act(self, observation):
        view = torch.tensor(observation["observation"])[None].float()
        actor = self.actors["second" if view[0, -1] else "first"]
        return actor(view, action_mask=observation["action_mask"][None])[0]


if __name__ == "__main__":
    standings = tournament(
        {"agilerl": Trained(train()), "random": "random"}, board="3x3", games=400
    )
    print(f"Score against random: {standings.summary['pairs'][0]['score']:.3f}")
