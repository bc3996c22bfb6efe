"""The rate of `VectorEnv.step`."""

import time

import numpy as np

from koikoi.bench.workloads import require
from koikoi.vector_env import VectorEnv


def steps_per_second(games: int = 1024, steps: int = 500) -> float:
    """Self-play with random legal actions, observations included. The time to choose the actions is left out."""
    env, rng, seconds, matches = VectorEnv(games, seed=1), np.random.default_rng(1), 0.0, 0
    step = env.step(env.reset().action_mask.argmax(axis=1))  # this compiles
    for _ in range(steps):
        actions = (rng.random(step.action_mask.shape, np.float32) * step.action_mask + step.action_mask).argmax(axis=1)
        began = time.perf_counter()
        step = env.step(actions)
        seconds += time.perf_counter() - began
        matches += int(step.terminated.sum())
    cards = step.observation[:, : 7 * 48].sum(axis=1)  # the first seven planes share out the deck
    require(matches >= games and (cards == 48).all(), "steps")
    return games * steps / seconds
