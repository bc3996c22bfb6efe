"""Where no deal is played twice, a pair is just two matches. The intervals must cover all the same."""

import numpy as np
import pytest

from koikoi import Rules
from koikoi.engine.seeds import SecretDeals, choose_secret
from koikoi.engine.table import Table
from koikoi.strategies.greedy import Greedy
from koikoi.tournament.ratings import pentanomial, rate_field, rate_pairing
from tests.tournament.ratings.simulate import round_robin


@pytest.mark.parametrize("pairs", [25, 250])
def test_a_fields_intervals_cover_the_true_ratings(pairs):
    strengths, rng, covered = {"a": 0, "b": 40, "c": 150, "d": -120}, np.random.default_rng(1), []
    chances = {names: 1 / (1 + 10 ** (-lead / 400)) for names, lead in round_robin(strengths).items()}
    for _ in range(400):
        results = {names: 2 * rng.binomial(2, chance, pairs).astype(np.uint8) for names, chance in chances.items()}
        ratings = rate_field(list(strengths), results, anchor="a").ratings
        covered += [each.elo_low < strengths[each.name] < each.elo_high for each in ratings if each.name != "a"]
    assert 0.93 < np.mean(covered) < 0.975


def test_equal_players_on_secret_deals_are_level_within_their_interval():
    rules, runs, pairs = Rules(months=1), 1500, 30
    table = Table(rules, SecretDeals(choose_secret(1), 0), [Greedy().policy(rules)] * 2, (1, 2))
    scores = table.play_pairs(0, runs * pairs)["score"].reshape(runs, pairs, 2, 2)
    seat_0_ahead = np.sign(scores[..., 0] - scores[..., 1])
    results = (2 + seat_0_ahead[..., 0] - seat_0_ahead[..., 1]).astype(np.uint8)
    ratings = [rate_pairing(pentanomial(each)) for each in results]
    assert np.mean(results == 2) < 0.6  # on mirrored deals, nearly every pair would be level
    assert 0.93 < np.mean([each.elo_low < 0 < each.elo_high for each in ratings]) < 0.97
