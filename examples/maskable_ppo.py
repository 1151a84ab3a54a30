"""Train sb3-contrib's MaskablePPO against a bot. It finds the action masks by itself."""

import gymnasium
from sb3_contrib import MaskablePPO


def train(steps: int = 100_000, n_steps: int = 2048) -> MaskablePPO:
    game = gymnasium.make("doublecross.envs:DotsAndBoxes-v0", board="3x3", opponent="careless")
    return MaskablePPO("MultiInputPolicy", game, n_steps=n_steps, verbose=1).learn(steps)


if __name__ == "__main__":
    train().save("maskable_ppo")
