"""Figures that other engines gave. Each tolerance is about four standard errors, with the figure's rounding."""

import numpy as np
import pytest

from koikoi import Match, Rules
from koikoi.engine.core.definitions import KUTTSUKI, TESHI
from koikoi.engine.table import Table
from koikoi.strategies.builtin import builtin_class

PAIRS_AT_ONCE = 10_000


def table_of(*players):
    return Table(Rules(), 2024, [builtin_class(name)().policy(Rules()) for name in players], (1, 2))


def batches(table, pairs):
    return (table.play_pairs(first, PAIRS_AT_ONCE) for first in range(0, pairs, PAIRS_AT_ONCE))


def test_random_rounds():
    table = table_of("random", "random")
    both_lucky = sum((results["points"] > 0).all(axis=2).sum() for results in batches(table, 100_000))
    styles = table.take_styles()
    rounds, lucky_hands = styles["rounds"][0].sum(), styles["yaku"][:, [TESHI, KUTTSUKI]].sum()
    played = rounds - (lucky_hands - both_lucky)
    assert rounds == 2_400_000
    assert 1 - played / rounds == pytest.approx(0.0119, abs=0.0004)
    assert styles["rounds_exhausted"][0] / played == pytest.approx(0.0396, abs=0.0006)
    assert (styles["points_won"].sum() - 6 * lucky_hands) / played == pytest.approx(7.437, abs=0.025)


def test_greedy_against_random():
    scores = np.concatenate([results["score"] for results in batches(table_of("greedy", "random"), 50_000)])
    leads = (scores[:, 0] - scores[:, 1]) * np.resize([1, -1], len(scores))
    assert (np.sign(leads).mean() + 1) / 2 == pytest.approx(0.939, abs=0.004)


def test_each_seat_deals_first_about_half_the_time():
    assert np.mean([Match(seed=seed).rounds[0].dealer for seed in range(1600)]) == pytest.approx(0.5, abs=0.05)


def test_every_card_is_as_likely_in_every_place():
    deals, places = 2400, np.zeros((5, 48))
    for pair in range(deals):
        dealt = Match(seed=1, pair=pair).rounds[0]
        for place, cards in enumerate([*dealt.hands, dealt.field, dealt.stock[:8], dealt.stock[-8:]]):
            places[place, [card.index for card in cards]] += 1
    chi_square = ((places - deals / 6) ** 2 / (deals / 6 * 5 / 6)).sum()
    assert 150 < chi_square < 335  # the mean is 240
