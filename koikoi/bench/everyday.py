"""What users' own code does, each as a rate a second.

benchmarks/everyday.py runs this file under the first release too, so it imports only what that has.
"""

import math
import random
from pathlib import Path

from koikoi.bench import timing
from koikoi.bench.workloads import require
from koikoi.engine.encoding import encode
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.pettingzoo import env

_BOTS = Path(__file__).with_name("bots.py")
_MOST_GROWTH = 30


def matches_between(*players: str, seconds: float = 1.5) -> float:
    """Stored matches on one worker with the limits on, in a run that lasts at least so many seconds."""
    pairs = 2
    while (spent := timing.timed_tournament(players, 2 * pairs, 1)[1]) < seconds:
        pairs = math.ceil(pairs * min(1.5 * seconds / spent, _MOST_GROWTH))
    return 2 * pairs / spent


def grabber_matches() -> float:
    return matches_between(f"{_BOTS}:Grabber", "greedy")


def planner_matches() -> float:
    return matches_between(f"{_BOTS}:Planner", "greedy")


def two_bot_matches() -> float:
    return matches_between(f"a={_BOTS}:Grabber", f"b={_BOTS}:Grabber")


def copies_and_moves() -> float:
    """Every position three decisions deep, as a search in Python visits them."""

    def visit(position: Round, depth: int) -> int:
        visited = 0
        for action in position.legal_actions:
            child = position.copy()
            child.apply(action)
            visited += 1 + (visit(child, depth - 1) if depth > 1 else 0)
        return visited

    def search() -> int:
        visited = visit(root, 3)
        require(visited > 200 and not root.history, "search")
        return visited

    root = Round.deal(seed=1)
    return timing.rate(search)


def encodings() -> float:
    match, seen = Match(seed=1), list[Observation]()
    while not match.is_over:
        seen.append(match.observe())
        match.apply(match.legal_actions[0])

    def encode_all() -> int:
        encoded = [encode(obs) for obs in seen]
        require(encoded[0]["observation"][:96].sum() == 16, "encoding")
        return len(encoded)

    return timing.rate(encode_all)


def pettingzoo_steps() -> float:
    """PettingZoo's usual loop, with random legal actions. It needs the extra `pettingzoo`."""

    def play() -> int:
        game.reset()
        steps = 0
        for _ in game.agent_iter():
            observation, _, terminated, _, _ = game.last()
            game.step(None if terminated else rng.choice(observation["action_mask"].nonzero()[0].tolist()))
            steps += 1
        require(len(game.unwrapped.match.rounds) == 12, "episode")
        return steps

    game, rng = env(), random.Random(1)
    game.reset(seed=1)
    return timing.rate(play)
