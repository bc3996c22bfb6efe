"""Luck has a mean of zero for each seat, under any rules and with any weights."""

import numpy as np
import pytest

from koikoi import Round, Rules, load_strategy
from koikoi.engine.table import Replayer, Table
from koikoi.strategies.network.luck_meter import LuckMeter
from tests.strategies.network.weights import random_weights

WILD = Rules(months=1, blind_match=True, forced_match=True, field_multiplier=True, koikoi_limit=2, oya_ken=6)


@pytest.mark.parametrize(("rules", "is_trained"), [(Rules(months=1), True), (WILD, False)], ids=["shipped", "random"])
def test_luck_averages_zero_between_unequal_players(rules, is_trained, tmp_path):
    meter = LuckMeter(rules, None if is_trained else random_weights(tmp_path / "bad.npz"))
    policies = [load_strategy(name).policy(rules) for name in ("greedy", "random")]
    results, replayer = Table(rules, 1, policies, [2, 3]).play_pairs(0, 1200)[::2], Replayer(rules, 1)
    luck = meter.measure(b"".join(replayer.states(pair, each, 0) for pair, each in enumerate(results)))["by_seat"]
    won = np.sign(results["score"][:, 0] - results["score"][:, 1])
    assert (abs(luck.mean(axis=0)) < 3 * luck.std(axis=0) / np.sqrt(len(luck))).all()
    assert np.corrcoef(won, luck[:, 0] - luck[:, 1])[0, 1] > 0.6 or not is_trained


def test_the_luck_of_all_the_cards_that_could_be_drawn_adds_up_to_nothing():
    meter, start = LuckMeter(Rules()), Round.deal(seed=5, month=12)

    def luck_of_drawing(card):
        stock = [card, *(each for each in start.stock if each != card)]
        position = Round.from_cards(start.hands, start.field, stock=stock, month=12)
        before = meter.of_rounds([position])["by_seat"][0]
        while not any(event.card and not event.action for event in position.history):
            position.apply(position.legal_actions[0])
        return meter.of_rounds([position])["by_seat"][0] - before

    luck = np.array([luck_of_drawing(card) for card in start.stock])
    assert abs(luck[:, 0].sum()) < 1e-9 < 0.02 < luck[:, 0].max()
    assert not luck[:, 1].any()
