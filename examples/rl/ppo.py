"""PPO in PyTorch on `VectorEnv`, and the bot that plays what it learned. It needs `pip install torch`.

python examples/rl/ppo.py ppo.pt --minutes 6
koikoi tournament examples/rl/ppo.py:weights=ppo.pt greedy --matches 2000
"""

import argparse
import time
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from koikoi import Batch, BatchStrategy, Step, VectorEnv

PLANES, NUMBERS, ACTIONS = 8, 28, 52  # of the layout koikoi_v0
WIDTH = 32  # of the layer that reads a month
STEPS, MINIBATCHES = 16, 16  # in each batch of experience
LEARNING_RATE, LAMBDA, CLIP, VALUE_WEIGHT = 3e-3, 0.6, 0.2, 0.5
ENTROPY_WEIGHT = 0.05  # at 0.01 it gives up calling koi-koi before it has learned when to
TYPICAL_POINTS = 10

torch.set_num_threads(1)


class ActorCritic(nn.Module):
    """Cards match within a month, so one small layer reads each month's cards, and has a say in their logits."""

    def __init__(self) -> None:
        super().__init__()
        self.month, self.month_bias = nn.Linear(PLANES * 4, WIDTH), nn.Parameter(torch.zeros(12, WIDTH))
        self.cards, self.body = nn.Linear(WIDTH, 4), nn.Linear(12 * WIDTH + NUMBERS, 96)
        self.actor, self.critic = nn.Linear(96, ACTIONS), nn.Linear(96, 1)

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, and the lead that is expected from this round."""
        planes, numbers = observation.split([PLANES * 48, NUMBERS], dim=-1)
        by_month = planes.unflatten(-1, (PLANES, 12, 4)).transpose(-3, -2).flatten(-2)
        months = (self.month(by_month) + self.month_bias).relu()
        hidden = self.body(torch.cat([months.flatten(-2), numbers], dim=-1)).relu()
        logits = self.actor(hidden) + nn.functional.pad(self.cards(months).flatten(-2), (0, ACTIONS - 48))
        return logits.masked_fill(~mask, -1e9), self.critic(hidden).squeeze(-1)


@torch.no_grad()
def collect(model: ActorCritic, env: VectorEnv, step: Step) -> tuple[list[Tensor], Step]:
    """Play, and estimate each action's advantage (GAE). An episode is a round, and its reward is the lead in points."""
    rows, outcomes = [], []
    for _ in range(STEPS):
        observation, mask = torch.from_numpy(step.observation), torch.from_numpy(step.action_mask)
        logits, value = model(observation, mask)
        policy = Categorical(logits=logits, validate_args=False)
        action = policy.sample()
        step = env.step(action.numpy())
        points, terminated = torch.from_numpy(step.points), torch.from_numpy(step.terminated)
        rows.append([observation, mask, action, policy.log_prob(action)])
        outcomes.append((value, (points[:, 0] - points[:, 1]) / TYPICAL_POINTS, ~(points.any(1) | terminated)))

    _, next_value = model(torch.from_numpy(step.observation), torch.from_numpy(step.action_mask))
    advantage = torch.zeros(env.num_envs)
    for row, (value, reward, goes_on) in zip(reversed(rows), reversed(outcomes), strict=True):
        advantage = reward + goes_on * (next_value + LAMBDA * advantage) - value
        row += [advantage, value + advantage]
        next_value = value
    return [torch.cat(column) for column in zip(*rows, strict=True)], step


def update(model: ActorCritic, optimizer: torch.optim.Optimizer, batch: list[Tensor]) -> None:
    """One pass of PPO's clipped objective. New games cost less than a second pass would."""
    for chosen in torch.randperm(len(batch[0])).chunk(MINIBATCHES):
        observation, mask, action, old_log_prob, advantage, target = (column[chosen] for column in batch)
        logits, value = model(observation, mask)
        policy = Categorical(logits=logits, validate_args=False)
        ratio = (policy.log_prob(action) - old_log_prob).exp()
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        loss = VALUE_WEIGHT * (value - target).square() - gain - ENTROPY_WEIGHT * policy.entropy()
        optimizer.zero_grad()
        loss.mean().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()


def train(weights: Path, minutes: float, games: int = 1024, opponent: str = "greedy", seed: int = 1) -> None:
    """Train for so many minutes of processor time, over which the learning rate falls to 0. Each update is saved."""
    torch.manual_seed(seed)
    model, env = ActorCritic(), VectorEnv(games, opponent=opponent, seed=seed)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    step, decisions, began = env.reset(), 0, time.process_time()
    while (spent := (time.process_time() - began) / 60) < minutes:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - spent / minutes)
        batch, step = collect(model, env, step)
        update(model, optimizer, batch)
        decisions += STEPS * games
        torch.save(model.state_dict(), weights)
        value = TYPICAL_POINTS * batch[-1].mean()
        print(f"\r{spent:.1f} min, {decisions:,} decisions, a mean value of {value:+.2f} points", end="", flush=True)
    print(f"\nSaved {weights}")


class PPO(BatchStrategy):
    """One instance plays all of a process's matches, and is asked about many at once."""

    def __init__(self, weights: Path) -> None:
        self.model = ActorCritic().requires_grad_(False)
        self.model.load_state_dict(torch.load(weights, weights_only=True))

    def act_many(self, batch: Batch) -> Tensor:
        logits, _ = self.model(torch.from_numpy(batch.observation), torch.from_numpy(batch.action_mask))
        return logits.argmax(dim=-1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a policy against a compiled player.")
    parser.add_argument("weights", type=Path, help="the file to write")
    parser.add_argument("--minutes", type=float, default=6)
    parser.add_argument("--games", type=int, default=1024, help="played at once")
    parser.add_argument("--opponent", default="greedy")
    train(**vars(parser.parse_args()))
