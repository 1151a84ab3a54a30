"""sb3-contrib's MaskablePPO on a batch of games against a bot. It finds the masks by itself.

python maskable_ppo.py
doublecross tournament python:maskable_ppo.Trained:path=maskable_ppo.zip greedy --board 3x3
"""

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from doublecross.adapters.sb3 import VecDuelEnv
from doublecross.arena import tournament

GAMES = 32


def train(steps: int = 100_000, n_steps: int = 2048) -> MaskablePPO:
    """Learn from `n_steps` moves at a time, over all the games."""
    count = min(GAMES, max(1, n_steps // 64))
    games = VecMonitor(VecDuelEnv(count, "3x3", "careless", reward="margin", observation="chains"))
    tuning = {
        "n_epochs": 4,
        "batch_size": min(n_steps, 256),
        "learning_rate": 1e-3,
        "gae_lambda": 0.5,
    }
    model = MaskablePPO("MultiInputPolicy", games, n_steps=n_steps // count, seed=0, **tuning)
    return model.learn(steps)


class Trained:
    observation_layout = "chains"

    def __init__(self, path: str) -> None:
        self.model = MaskablePPO.load(path)

    def act(self, observation):
        mask = observation["action_mask"]
        return self.model.predict(observation, action_masks=mask, deterministic=True)[0]


if __name__ == "__main__":
    train().save("maskable_ppo.zip")
    player = Trained("maskable_ppo.zip")
    standings = tournament({"sb3": player, "random": "random"}, board="3x3", games=400)
    print(f"Score against random: {standings.summary['pairs'][0]['score']:.3f}")
