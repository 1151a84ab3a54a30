"""PPO self-play in one file, to read and to copy. It uses the environment and nothing else of ours.

python ppo_selfplay.py --out runs/baseline
doublecross watch
doublecross tournament python:ppo_selfplay.Agent:path=runs/baseline/agent.pt greedy --board 3x3

One network plays both seats. Three things differ from PPO for one agent:
- Lines that are already drawn are masked out of the policy.
- Every value is for the player who is to move, so it changes sign when the turn passes.
- Closing a box earns another turn, so that sign does not simply alternate.
"""

import argparse
import dataclasses
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical
from torch.utils.tensorboard import SummaryWriter

from doublecross.envs import VectorEnv


@dataclasses.dataclass
class Args:
    out: str = "runs/baseline"
    board: str = "3x3"
    seed: int = 0
    total_timesteps: int = 14_000_000
    num_envs: int = 512
    num_steps: int = 12  # in each game, for one update
    num_minibatches: int = 8
    update_epochs: int = 1
    learning_rate: float = 2e-3  # it falls to zero over the run, as do the two bonuses
    gamma: float = 1.0
    gae_lambda: float = 0.7
    box_reward: float = 0.2  # for each box, beside 1 for a win and -1 for a loss
    clip_coef: float = 0.2
    ent_coef: float = 0.1
    vf_coef: float = 0.5
    max_grad_norm: float = 0.5
    hidden: int = 192


class Network(nn.Module):
    def __init__(self, inputs, hidden, lines):
        super().__init__()
        self.trunk = nn.Sequential(
            *(nn.Linear(inputs, hidden), nn.ReLU()),
            *(nn.Linear(hidden, hidden), nn.ReLU()),
            *(nn.Linear(hidden, hidden), nn.ReLU()),
        )
        self.actor = nn.Linear(hidden, lines)
        self.critic = nn.Linear(hidden, 1)
        self.actor.weight.data *= 0.01

    def forward(self, observations, masks):
        hidden = self.trunk(observations)
        # A finite number, since minus infinity would make the entropy NaN.
        logits = self.actor(hidden).masked_fill(~masks, -1e9)
        return Categorical(logits=logits, validate_args=False), self.critic(hidden)[..., 0]


class Agent:
    """A trained network as a player. Any object with `act` can enter a tournament."""

    def __init__(self, path):
        saved = torch.load(path, weights_only=True)
        self.network = Network(*saved["sizes"])
        self.network.load_state_dict(saved["weights"])

    @torch.no_grad()
    def act(self, observation):
        policy, _ = self.network(*as_tensors(observation))
        return int(policy.logits.argmax())


def as_tensors(observation):
    """Return the network's input and the mask.

    An observation holds the drawn lines, my boxes, their boxes and the seat. Only the lines and the
    lead matter to the game, and leaving out the rest lets each seat learn from the other's games.
    """
    seen = torch.tensor(observation["observation"], dtype=torch.float32)
    mask = torch.tensor(observation["action_mask"], dtype=torch.bool)
    mine, theirs = seen[..., mask.shape[-1] : -2].chunk(2, -1)
    lead = (mine - theirs).sum(-1, keepdim=True)
    return torch.cat([1 - 2 * mask, lead / 2], -1), mask


def gae(rewards, values, next_value, signs, gamma, gae_lambda):
    """Advantages [steps, envs], each for the player who moved.

    `signs` is 1 where the same player moves again, -1 where the turn passes, and 0 at a game's end.
    """
    advantages = torch.zeros_like(rewards)
    next_advantage = 0
    for t in reversed(range(len(rewards))):
        td_error = rewards[t] + gamma * signs[t] * next_value - values[t]
        advantages[t] = td_error + gamma * gae_lambda * signs[t] * next_advantage
        next_value, next_advantage = values[t], advantages[t]
    return advantages


def train(args):
    out = Path(args.out)
    if out.exists():
        raise SystemExit(f"{out} exists. Choose another folder with --out.")
    torch.manual_seed(args.seed)
    envs = VectorEnv(args.num_envs, args.board)
    lines = int(envs.single_action_space.n)
    sizes = lines + 1, args.hidden, lines
    network = Network(*sizes)
    optimizer = torch.optim.Adam(network.parameters(), args.learning_rate, eps=1e-5)
    writer = SummaryWriter(out)

    shape = args.num_steps, args.num_envs
    observations = torch.zeros(*shape, lines + 1)
    masks = torch.zeros(*shape, lines, dtype=torch.bool)
    actions = torch.zeros(shape, dtype=torch.long)
    log_probs, values, rewards, signs = torch.zeros(4, *shape)

    batch_size = args.num_steps * args.num_envs
    updates = max(1, args.total_timesteps // batch_size)
    games = np.arange(args.num_envs)
    observation, info = envs.reset(seed=args.seed)
    start = time.monotonic()
    for update in range(updates):
        remaining = 1 - update / updates
        optimizer.param_groups[0]["lr"] = remaining * args.learning_rate

        # Collect. A game that ends starts again within the same step.
        for t in range(args.num_steps):
            observations[t], masks[t] = as_tensors(observation)
            with torch.no_grad():
                policy, values[t] = network(observations[t], masks[t])
                actions[t] = policy.sample()
                log_probs[t] = policy.log_prob(actions[t])
            movers = info["to_play"]
            boxes_before = envs.games.score[games, movers]
            observation, by_seat, terminated, _, info = envs.step(actions[t].numpy())
            boxes = info["score"][games, movers] - boxes_before
            rewards[t] = torch.from_numpy(
                by_seat[games, movers] + remaining * args.box_reward * boxes
            )
            signs[t] = torch.from_numpy(np.where(info["to_play"] == movers, 1, -1) * ~terminated)

        # Targets.
        with torch.no_grad():
            _, next_value = network(*as_tensors(observation))
        advantages = gae(rewards, values, next_value, signs, args.gamma, args.gae_lambda)
        returns = advantages + values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        batch = [
            x.flatten(0, 1) for x in (observations, masks, actions, log_probs, advantages, returns)
        ]

        # Update.
        for _ in range(args.update_epochs):
            for rows in torch.randperm(batch_size).chunk(args.num_minibatches):
                seen, mask, action, old_log_prob, advantage, target = (x[rows] for x in batch)
                policy, value = network(seen, mask)
                log_ratio = policy.log_prob(action) - old_log_prob
                ratio = log_ratio.exp()
                clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
                policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
                value_loss = ((value - target) ** 2).mean()
                entropy = policy.entropy().mean()
                loss = policy_loss + args.vf_coef * value_loss - remaining * args.ent_coef * entropy
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), args.max_grad_norm)
                optimizer.step()

        steps = (update + 1) * batch_size
        metrics = {
            "losses/policy_loss": policy_loss.item(),
            "losses/value_loss": value_loss.item(),
            "losses/entropy": entropy.item(),
            "losses/approx_kl": (ratio - 1 - log_ratio).mean().item(),
            "losses/clipfrac": (ratio != clipped).float().mean().item(),
            "losses/explained_variance": 1 - ((returns - values).var() / returns.var()).item(),
            "charts/SPS": steps / (time.monotonic() - start),
        }
        for tag, metric in metrics.items():
            writer.add_scalar(tag, metric, steps)
        if update % 20 == 0:
            print(
                f"{1 - remaining:4.0%} {steps:,} steps, {metrics['charts/SPS']:,.0f}/s", flush=True
            )

    writer.close()
    torch.save({"sizes": sizes, "weights": network.state_dict()}, out / "agent.pt")
    print(f"Wrote {out / 'agent.pt'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for field in dataclasses.fields(Args):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=field.type, default=field.default, help="%(default)s")
    train(Args(**vars(parser.parse_args())))
