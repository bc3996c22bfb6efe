"""Adjusted ratings on simulated pairs, whose true strength is known, with luck that is measured well or badly."""

from dataclasses import astuple
from itertools import combinations
from statistics import NormalDist

import numpy as np
import pytest

from koikoi.tournament.ratings import NOT_PLAYED, Correction, Sprt, luck_shifts, pentanomial, rate_field, rate_pairing
from koikoi.tournament.ratings.pairing import cautious_moments
from koikoi.tournament.ratings.scale import ELO_PER_LOGIT

# From the part of a pair's noise that is luck, and from noise that has nothing to do with it. All have a mean of 0.
METERS = {
    "good": lambda luck, noise: 0.2 * luck,
    "upside down": lambda luck, noise: -3 * luck,
    "useless": lambda luck, noise: 0.5 * noise,
    "skewed": lambda luck, noise: 0.05 * (np.exp(luck) - np.exp(0.5)),
}


def simulate(rng, elo, pairs, meter="good"):
    luck, skill, noise = rng.standard_normal((3, pairs, 2))
    threshold = NormalDist().inv_cdf(1 / (1 + np.exp(elo / ELO_PER_LOGIT)))
    results = (2 * (0.93 * luck + np.sqrt(1 - 0.93**2) * skill > threshold).sum(axis=1)).astype(np.uint8)
    measured = METERS[meter](luck, noise).mean(axis=1)
    return results, np.stack([2 * measured, noise[:, 0] * measured / 4], axis=1).astype(np.float32)


def adjusted(results, luck):
    return rate_pairing(pentanomial(results), Correction.of(results, luck_shifts(results, luck)))


@pytest.mark.parametrize(("meter", "elo"), list(zip(METERS, (200, 0, 0, 200), strict=True)))
def test_intervals_cover_the_truth_whatever_measures_the_luck(meter, elo):
    rng = np.random.default_rng(1)
    runs = [simulate(rng, elo, 300, meter) for _ in range(1500)]
    corrections = [Correction.of(results, luck_shifts(results, luck)) for results, luck in runs]
    ratings = [rate_pairing(pentanomial(run[0]), correction) for run, correction in zip(runs, corrections, strict=True)]
    assert 0.93 <= np.mean([each.elo_low < elo < each.elo_high for each in ratings]) <= 0.97
    moved = np.array([correction.total for correction in corrections])
    assert abs(moved.mean()) < 3 * moved.std() / np.sqrt(len(runs))


@pytest.mark.parametrize(("meter", "least_gain"), [("good", 2), ("upside down", 1.5), ("useless", 1), ("skewed", 1)])
def test_the_variance_never_rises(meter, least_gain):
    rng, gains = np.random.default_rng(2), []
    for elo in (0, 0, 100, 600, 900):
        results, luck = simulate(rng, elo, 1000, meter)
        counts, correction = np.array(pentanomial(results)), Correction.of(results, luck_shifts(results, luck))
        gains.append(cautious_moments(counts)[1] / cautious_moments(counts, correction)[1])
    assert min(gains) >= 1
    assert max(gains) >= least_gain


def test_a_pairs_shift_owes_nothing_to_its_own_result_or_to_later_ones():
    results, luck = simulate(np.random.default_rng(3), 50, 200)
    changed = np.concatenate([results[:190], 4 - results[190:]])
    assert np.allclose(luck_shifts(results, luck)[:191], luck_shifts(changed, luck)[:191], atol=1e-12)
    assert luck_shifts(results, luck)[190] != 0


def test_a_field_agrees_with_its_one_pairing_from_either_side_and_skips_what_is_not_played():
    results, luck = simulate(np.random.default_rng(4), 80, 400)
    results[5:20] = NOT_PLAYED
    direct = adjusted(results, luck)
    played = results != NOT_PLAYED
    assert astuple(direct) == pytest.approx(astuple(adjusted(results[played], luck[played])))
    given = {"results": {("a", "b"): results}, "shifts": {("a", "b"): luck_shifts(results, luck)}}
    first, second = rate_field("ab", anchor="b", **given).ratings[0], rate_field("ab", anchor="a", **given).ratings[1]
    assert astuple(first)[1:4] == pytest.approx(astuple(direct)[:3])
    assert (-second.elo, -second.elo_high, -second.elo_low) == pytest.approx(astuple(direct)[:3])


def test_a_fields_intervals_cover_the_truth_and_are_narrower():
    rng, truth, covered, widths = np.random.default_rng(5), {"a": 150, "b": 60, "c": 0}, [], []
    for _ in range(250):
        played = {pair: simulate(rng, truth[pair[0]] - truth[pair[1]], 300) for pair in combinations(truth, 2)}
        results = {pair: each[0] for pair, each in played.items()}
        field = rate_field("abc", results, anchor="c", shifts={pair: luck_shifts(*played[pair]) for pair in played})
        covered += [each.elo_low < truth[each.name] < each.elo_high for each in field.ratings if each.name != "c"]
        widths.append(field.gaps[0].margin)
    assert 0.93 <= np.mean(covered) <= 0.97
    assert np.mean(widths) < 0.8 * rate_field("abc", results, anchor="c").gaps[0].margin


@pytest.mark.parametrize(("meter", "most_pairs"), [("good", 0.65), ("useless", 1.05)])
def test_a_duel_keeps_its_error_rates_and_ends_sooner(meter, most_pairs):
    rng, sprt, errors, pairs = np.random.default_rng(6), Sprt(0, 40), [], np.zeros(2)
    for trial in range(200):
        results, luck = simulate(rng, 40 * (trial % 2), 3000, meter)
        state = sprt.advance(results, luck=luck)
        errors.append(state.verdict != ("H0", "H1")[trial % 2])
        pairs += (state.pairs, sprt.advance(results).pairs) if trial < 30 else 0
    assert np.mean(errors) <= 0.075
    assert pairs[0] < most_pairs * pairs[1]


def test_a_duel_stops_at_the_same_place_however_its_results_arrive():
    results, luck = simulate(np.random.default_rng(7), 10, 4000)
    sprt, state = Sprt(0, 20), None
    for played in range(0, 4001, 77):
        state = sprt.advance(results[:played], state, luck[:played])
    assert state == sprt.advance(results, luck=luck)
    assert state.verdict
    assert state.correction != Correction()


@pytest.mark.parametrize("earlier", ["skewed", "upside down"])
def test_intervals_cover_the_truth_when_a_run_goes_on_with_another_meter(earlier):
    """As when a later release's network measures the rest of a stored run."""
    rng, covered = np.random.default_rng(4), []
    for _ in range(1000):
        parts = simulate(rng, 100, 150, earlier), simulate(rng, 100, 150)
        rating = adjusted(*map(np.concatenate, zip(*parts, strict=True)))
        covered.append(rating.elo_low < 100 < rating.elo_high)
    assert 0.93 <= np.mean(covered) <= 0.97
