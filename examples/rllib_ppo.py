"""RLlib's PPO against a bot, with the masking module that RLlib ships."""

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModule, RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

from doublecross.arena import tournament

GAME = {"board": "3x3", "opponent": "random", "reward": "margin", "trainer": "rllib"}


def train(updates: int = 30) -> RLModule:
    config = (
        PPOConfig()
        .environment("doublecross.envs:DotsAndBoxes-v0", env_config=GAME)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule))
        .training(lr=1e-3, lambda_=0.6, num_epochs=4, minibatch_size=250, vf_clip_param=100)
        .debugging(seed=0)
    )
    algorithm = config.build_algo()
    for _ in range(updates):
        algorithm.train()
    return algorithm.get_module()


class Trained:
    def __init__(self, module: RLModule) -> None:
        self.module = module

    def act(self, observation):
        view = torch.tensor(observation["observation"])[None].float()
        mask = torch.tensor(observation["action_mask"])[None].float()
        out = self.module.forward_inference({"obs": {"observations": view, "action_mask": mask}})
        return out["action_dist_inputs"].argmax()


if __name__ == "__main__":
    standings = tournament({"rllib": Trained(train()), "random": "random"}, board="3x3", games=400)
    print(f"Score against random: {standings.summary['pairs'][0]['score']:.3f}")
