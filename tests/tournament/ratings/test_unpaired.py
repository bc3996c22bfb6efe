"""Where no deal is played twice, a pair is just two matches. The intervals must cover all the same."""

import numpy as np
import pytest

from koikoi import Rules
from koikoi.engine.seeds import SecretDeals, choose_secret
from koikoi.engine.table import Table
from koikoi.strategies.greedy import Greedy
from koikoi.tournament.ratings import Correction, luck_shifts, pentanomial, rate_field, rate_pairing
from koikoi.tournament.store.batch import pair_luck
from tests.tournament.ratings.simulate import round_robin

RULES, DEALS = Rules(months=1), SecretDeals(choose_secret(1), 0)


@pytest.mark.parametrize("pairs", [25, 250])
def test_a_fields_intervals_cover_the_true_ratings(pairs):
    strengths, rng, covered = {"a": 0, "b": 40, "c": 150, "d": -120}, np.random.default_rng(1), []
    chances = {names: 1 / (1 + 10 ** (-lead / 400)) for names, lead in round_robin(strengths).items()}
    for _ in range(400):
        results = {names: 2 * rng.binomial(2, chance, pairs).astype(np.uint8) for names, chance in chances.items()}
        ratings = rate_field(list(strengths), results, anchor="a").ratings
        covered += [each.elo_low < strengths[each.name] < each.elo_high for each in ratings if each.name != "a"]
    assert 0.93 < np.mean(covered) < 0.975


def equal_runs(runs, pairs):
    """Each run's results by pair, and all the matches."""
    table = Table(RULES, DEALS, [Greedy().policy(RULES)] * 2, (1, 2))
    matches = table.play_pairs(0, runs * pairs).copy()
    scores = matches["score"].reshape(runs, pairs, 2, 2)
    seat_0_ahead = np.sign(scores[..., 0] - scores[..., 1])
    return (2 + seat_0_ahead[..., 0] - seat_0_ahead[..., 1]).astype(np.uint8), matches


def test_equal_players_on_secret_deals_are_level_within_their_interval():
    results, _ = equal_runs(1500, 30)
    ratings = [rate_pairing(pentanomial(each)) for each in results]
    assert np.mean(results == 2) < 0.6  # on mirrored deals, nearly every pair would be level
    assert 0.93 < np.mean([each.elo_low < 0 < each.elo_high for each in ratings]) < 0.97


def test_taking_out_the_luck_of_secret_deals_narrows_intervals_that_still_cover():
    results, matches = equal_runs(100, 30)
    luck = pair_luck(RULES, DEALS, 0, matches).reshape(*results.shape, -1)
    raw = [rate_pairing(pentanomial(each)) for each in results]
    adjusted = [
        rate_pairing(pentanomial(each), Correction.of(each, luck_shifts(each, its_luck)))
        for each, its_luck in zip(results, luck, strict=True)
    ]
    widths = [np.mean([each.elo_high - each.elo_low for each in ratings]) for ratings in (raw, adjusted)]
    assert widths[1] < 0.9 * widths[0]
    assert np.mean([each.elo_low < 0 < each.elo_high for each in adjusted]) > 0.9
