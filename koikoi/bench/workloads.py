"""The work that is timed on one core. Each workload checks its own result, and returns how much it did."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from koikoi.engine.batch import Deals, deal_many, playable_cards, random_rounds, yaku_totals
from koikoi.engine.cards import Cards
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.table import Table
from koikoi.engine.yaku import score_pile
from koikoi.strategies.greedy import Greedy
from koikoi.strategies.random_play import Random
from koikoi.strategies.search.toolkit import tree_search

Workload = Callable[[], int]

_BATCH = 1 << 17
_SIMULATIONS, _FIRST_DECISIONS = 10_000, 12
_PAIRS = 4_000


class WrongResultError(RuntimeError):
    """The timed work gave a wrong answer, so its speed means nothing."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise WrongResultError(f"the benchmark's {what} came out wrong")


def _require_near(mean: float, expected: float, deviation: float, samples: int, what: str) -> None:
    require(abs(mean - expected) < 4 * deviation / math.sqrt(samples), what)


@cache
def _some_deals() -> Deals:
    return deal_many(_BATCH, seed=1)


@cache
def _first_decisions() -> list[Observation]:
    rounds = (Round.deal(seed=month, month=month) for month in range(1, _FIRST_DECISIONS + 1))
    return [each.observe() for each in rounds if not each.is_over]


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
    _require_near(1 - others / _BATCH, 0.0119, 0.11, _BATCH, "share of lucky hands")
    _require_near(np.count_nonzero(played.exhausted) / others, 0.0396, 0.2, others, "share of exhausted rounds")
    _require_near(points / others, 7.437, 9, others, "mean points")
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


def matches() -> int:
    """`greedy` against `random` in the bare match kernel, with nothing stored."""
    rules = Rules()
    scores = Table(rules, 1, [Greedy().policy(rules), Random().policy(rules)], [1, 2]).play_pairs(0, _PAIRS)["score"]
    wins = np.sign(scores[:, 0] - scores[:, 1]).reshape(-1, 2) * [1, -1]
    _require_near((1 + wins.mean()) / 2, 0.939, 0.25, 2 * _PAIRS, "score of greedy")
    return 2 * _PAIRS
