"""The calls that are timed on one core. Each workload checks its own result, and returns how much it did."""

import math
import random
from collections.abc import Callable
from functools import cache

import numpy as np

from koikoi.engine.cards import Cards
from koikoi.engine.decisions import encode
from koikoi.engine.machine.records import Array
from koikoi.engine.many_games import Deals, deal_many, playable_cards, random_rounds, yaku_totals
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import score_pile
from koikoi.pettingzoo import env as pettingzoo_env
from koikoi.strategies.search.toolkit import playout_values, tree_search
from koikoi.vector_env import VectorEnv

Workload = Callable[[], int]

_BATCH = 1 << 17
_SIMULATIONS, _PLAYOUTS = 10_000, 1024
_GAMES, _STEPS = 1024, 500


class WrongResultError(RuntimeError):
    """The timed work gave a wrong answer, so its speed means nothing."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise WrongResultError(f"the benchmark's {what} came out wrong")


def require_near(mean: float, expected: float, deviation: float, samples: int, what: str) -> None:
    require(abs(mean - expected) < 4 * deviation / math.sqrt(samples), what)


@cache
def _some_deals() -> Deals:
    return deal_many(_BATCH, seed=1)


@cache
def _first_decisions() -> list[Observation]:
    rounds = (Round.deal(seed=month, month=month) for month in range(1, 13))
    return [each.observe() for each in rounds if not each.is_over]


@cache
def decisions(matches: int) -> list[Observation]:
    """Every decision of some random matches."""
    rng, seen = random.Random(1), []
    for seed in range(matches):
        match = Match(seed=seed)
        while not match.is_over:
            seen.append(match.observe())
            match.apply(rng.choice(match.legal_actions))
    return seen


@cache
def _random_actions() -> list[Array]:
    """Chosen beforehand, since choosing takes longer than stepping."""
    env, rng, actions = VectorEnv(_GAMES, seed=1), np.random.default_rng(1), []
    mask = env.reset().action_mask
    for _ in range(_STEPS):
        actions.append((rng.random(mask.shape, np.float32) * mask + mask).argmax(axis=1))
        mask = env.step(actions[-1]).action_mask
    return actions


def deals() -> int:
    dealt = deal_many(_BATCH, seed=1)
    require((np.bitwise_count(dealt.hands[:, 0] | dealt.hands[:, 1] | dealt.field) == 24).all(), "deals")
    return _BATCH


def move_generations() -> int:
    """A hand's legal cards, and which of them capture."""
    hands, fields = _some_deals().hands[:, 0], _some_deals().field
    legal, capturing = playable_cards(hands, fields)
    months = {card.month for card in Cards.from_bits(fields[-1])}
    expected = Cards(card for card in Cards.from_bits(hands[-1]) if card.month in months)
    require(np.array_equal(legal, hands) and capturing[-1] == expected.bits, "moves")
    return _BATCH


def yaku_scorings() -> int:
    """The total of a pile of 16 cards."""
    piles = _some_deals().hands[:, 0] | _some_deals().field
    totals = yaku_totals(piles, month=1)
    richest = int(totals.argmax())
    require(totals[richest] == score_pile(Cards.from_bits(piles[richest]), month=1).total > 0, "yaku")
    return _BATCH


def rounds() -> int:
    """Random rounds, each with its deal. They must give the known figures of `classic`."""
    played = random_rounds(_BATCH, seed=1)
    others = _BATCH - int(np.count_nonzero(played.lucky))
    won = np.abs(played.lead, out=played.lead)  # a further array would cost a tenth as much as the rounds
    points = int(won.sum(dtype=np.int32)) - int(won[played.lucky].sum())
    require_near(1 - others / _BATCH, 0.0119, 0.11, _BATCH, "share of lucky hands")
    require_near(np.count_nonzero(played.exhausted) / others, 0.0396, 0.2, others, "share of exhausted rounds")
    require_near(points / others, 7.437, 9, others, "mean points")
    return _BATCH


def rounds_under(rules: Rules) -> int:
    """The same under any rules, whose figures are not known."""
    played = random_rounds(_BATCH, rules, seed=1)
    require((played.lead[played.exhausted] == rules.oya_ken).all(), "exhausted rounds")
    return _BATCH


def simulations() -> int:
    """ISMCTS with random playouts, from the first decision of a round."""
    rng, positions = np.random.default_rng(1), _first_decisions()
    visits = sum(sum(tree_search(each, rng, sims=_SIMULATIONS, policy="random").visits.values()) for each in positions)
    require(visits == _SIMULATIONS * len(positions), "visits")
    return visits


def playouts() -> int:
    """`greedy` playouts as `montecarlo` makes them, from every decision of a match."""
    rng = np.random.default_rng(1)
    values = [value for obs in decisions(1) for value in playout_values(obs, rng, playouts=_PLAYOUTS).values()]
    require(min(values) < 0 < max(values), "playouts")
    return _PLAYOUTS * len(values)


def copies_and_moves() -> int:
    """Every position three decisions deep, as a search in Python visits them."""

    def visit(position: Round, depth: int) -> int:
        visited = 0
        for action in position.legal_actions:
            child = position.copy()
            child.apply(action)
            visited += 1 + (visit(child, depth - 1) if depth > 1 else 0)
        return visited

    visited = visit(root := Round.deal(seed=1), 3)
    require(visited > 200 and not root.history, "search")
    return visited


def readings() -> int:
    """All that a curious bot reads, in more positions than the caches behind it hold."""
    seen, held, wanted = decisions(50), 0, 0
    for obs in seen:
        held += len(obs.yaku) + len(obs.history)
        for action in obs.legal_actions:
            wanted += len(obs.captures(action) & obs.progress["sanko"].wanted & Cards("1a 3a 8a"))
    require(0 < wanted < held, "observations")
    return len(seen)


def encodings() -> int:
    encoded = [encode(obs) for obs in decisions(1)]
    require(encoded[0]["observation"][:96].sum() == 16, "encoding")
    return len(encoded)


def pettingzoo_steps() -> int:
    """PettingZoo's usual loop, with random legal actions."""
    game, rng, steps = pettingzoo_env(), random.Random(1), 0
    for seed in range(10):
        game.reset(seed=seed)
        for _ in game.agent_iter():
            observation, _, terminated, _, _ = game.last()
            game.step(None if terminated else rng.choice(observation["action_mask"].nonzero()[0].tolist()))
            steps += 1
    require(len(game.unwrapped.match.rounds) == 12, "episode")
    return steps


def vector_steps() -> int:
    """Self-play with random legal actions, observations included."""
    env, matches = VectorEnv(_GAMES, seed=1), 0
    step = env.reset()
    for actions in _random_actions():
        step = env.step(actions)
        matches += int(np.count_nonzero(step.terminated))
    cards = step.observation[:, : 7 * 48].sum(axis=1)  # the first seven planes share out the deck
    require(matches >= _GAMES and (cards == 48).all(), "steps")
    return _GAMES * _STEPS
