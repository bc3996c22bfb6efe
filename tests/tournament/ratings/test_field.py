import math
import tracemalloc
from itertools import combinations

import numpy as np
import pytest

from koikoi.tournament.ratings import pentanomial, rate_field, rate_pairing, rating_history
from tests.tournament.ratings.simulate import constant, play, round_robin

STRENGTHS = {"a": 0, "b": 100, "c": -150, "d": 104}


@pytest.fixture
def results():
    return play(np.random.default_rng(0), round_robin(STRENGTHS), 1000)


def figures(field, names):
    by_name = {r.name: (r.elo_low, r.elo, r.elo_high) for r in field.ratings}
    return np.array([by_name[name] for name in names])


def test_everyone_scores_what_the_fit_expects(results):
    results["a", "b"] = results["a", "b"][:100]
    elo = {rating.name: rating.elo for rating in rate_field("abcd", results).ratings}
    surplus = dict.fromkeys(elo, 0)
    for (one, other), pairs in results.items():
        over = (pairs / 4 - 1 / (1 + 10 ** ((elo[other] - elo[one]) / 400))).sum()
        surplus[one] += over
        surplus[other] -= over
    assert [*surplus.values(), sum(elo.values())] == pytest.approx([0] * 5, abs=1e-4)
    assert list(elo.values()) == sorted(elo.values(), reverse=True)


def test_two_players_agree_with_their_pairing(results):
    pairing = rate_pairing(pentanomial(results["a", "b"]))
    field = rate_field("ab", {("a", "b"): results["a", "b"]}, anchor="b")
    expected = [(pairing.elo_low, pairing.elo, pairing.elo_high), (0, 0, 0)]
    assert figures(field, "ab") == pytest.approx(np.array(expected))
    halved = rate_field("ab", {("a", "b"): results["a", "b"]})  # from the covariance, which is symmetric in Elo
    assert 2 * figures(halved, "a") == pytest.approx(np.array(expected[:1]), abs=0.3)


@pytest.mark.parametrize("others", [{}, {("a", "c"): constant(2, 7), ("c", "b"): constant(4, 7)}])
def test_a_short_sweep_tells_neighbours_apart(others):
    field = rate_field("abc" if others else "ab", {("a", "b"): constant(4, 7)} | others)
    assert (field.gaps[-1].worse, field.gaps[-1].told_apart) == ("b", True)


def test_order_of_players_pairings_and_deals_is_nothing(results):
    turned = {key[::-1]: 4 - pairs[::-1] for key, pairs in reversed(results.items())}
    expected = figures(rate_field("abcd", results), "abcd")
    assert figures(rate_field("dbca", turned), "abcd") == pytest.approx(expected)


def test_block_size_is_nothing(results, monkeypatch):
    results["a", "c"] = results["a", "c"][:130]
    expected = figures(rate_field("abcd", results), "abcd")
    monkeypatch.setattr("koikoi.tournament.ratings.results.BLOCK_CELLS", 1)
    assert figures(rate_field("abcd", results), "abcd") == pytest.approx(expected)


def test_winning_everything_is_finite_and_hardly_moves_the_rest(results):
    expected = figures(rate_field("abcd", results, anchor="a"), "abcd")
    results |= {("x", name): constant(4, 1000) for name in "abcd"}
    field = rate_field("abcdx", results, anchor="a")
    assert 700 < field.ratings[0].elo_low < field.ratings[0].elo_high < 3000
    assert figures(field, "abcd") == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("anchor", [None, "a"])
@pytest.mark.parametrize("forfeits_from", [0, 300])
def test_a_player_left_out_moves_nobody(results, anchor, forfeits_from):
    expected = figures(rate_field("abcd", results, anchor=anchor), "abcd")
    withdrawn = np.concatenate([constant(2, forfeits_from), constant(0, 500)])
    results |= {("x", "a"): withdrawn, ("x", "b"): withdrawn[:400]}
    field = rate_field("xabcd", results, anchor=anchor, left_out=["x"])
    assert figures(field, "abcd") == pytest.approx(expected)
    assert field.ratings[-1].name == "x"
    assert -3000 < field.ratings[-1].elo_low < field.ratings[-1].elo_high < 0


def test_players_whom_no_result_connects(results):
    apart = {key: results[key] for key in [("a", "b"), ("c", "d")]} | {("a", "e"): constant(255, 9)}
    field = rate_field("abcde", apart, anchor="a")
    assert {rating.name for rating in field.ratings if rating.connected} == {"a", "b"}
    assert (np.ptp(figures(field, "cde"), axis=1) >= 3999).all()
    assert not any(gap.told_apart for gap in field.gaps if {gap.better, gap.worse} != {"a", "b"})
    assert rate_field("abcde", apart, anchor="e").anchor is None


def test_any_small_field_gets_finite_figures():
    rng = np.random.default_rng(0)
    for _ in range(300):
        players = "abcdef"[: rng.integers(1, 7)]
        results = {
            key: rng.choice(rng.choice([0, 1, 2, 4, 4, 255], 2), rng.choice([0, 1, 2, 3000])).astype(np.uint8)
            for key in combinations(players, 2)
            if rng.random() < 0.7
        }
        left_out = [name for name in players if rng.random() < 0.25]
        field = rate_field(players, results, anchor=rng.choice([None, "a"]), left_out=left_out)
        for rating in field.ratings:
            assert abs(rating.elo) < 10_000
            assert math.isfinite(rating.elo_high)
            assert rating.elo_low < rating.elo < rating.elo_high or rating.name == field.anchor


def test_the_matches_asked_for_tell_neighbours_apart(results):
    close, *clear = rate_field("abcd", results).gaps
    assert {close.better, close.worse} == {"b", "d"}
    assert [gap.told_apart for gap in (close, *clear)] == [False, True, True]
    times = 1 + close.more_matches / 2000
    for repeats, told_apart in [(math.ceil(times), True), (math.floor(times * 0.85), False)]:
        longer = {key: np.tile(pairs, repeats) for key, pairs in results.items()}
        assert rate_field("abcd", longer).gaps[0].told_apart == told_apart


def test_identical_players_are_never_told_apart():
    (gap,) = rate_field("ab", {("a", "b"): constant(2, 500)}).gaps
    assert gap.more_matches is None
    assert gap.margin > 1


@pytest.mark.parametrize("ring", ["abc", "abcd"])
def test_a_cycle_is_found(ring):
    leads = {(name, ring[(index + 1) % len(ring)]): 80 for index, name in enumerate(ring)}
    field = rate_field(ring, play(np.random.default_rng(0), leads, 500))
    assert field.cycles == (tuple(ring),)
    assert {(misfit.player, misfit.opponent) for misfit in field.misfits} == set(leads)


def test_a_misfit_is_found_without_a_cycle():
    leads = round_robin(STRENGTHS) | {("b", "c"): 100}
    field = rate_field("abcd", play(np.random.default_rng(0), leads, 1000))
    worst = field.misfits[0]
    assert (worst.player, worst.opponent, field.cycles) == ("c", "b", ())
    assert worst.predicted_elo < worst.elo == pytest.approx(-100, abs=20)


def test_history_leads_to_the_final_ratings(results):
    history = rating_history("abcd", results, anchor="a")
    assert [point.matches for point in history] == sorted({12 * point.pairs for point in history})
    for point in (history[5], history[-1]):
        head = {key: pairs[: point.pairs] for key, pairs in results.items()}
        assert point.ratings == rate_field("abcd", head, anchor="a").ratings
    assert (len(history), history[-1].pairs) == (24, 1000)
    assert rating_history("ab", {}) == ()


def test_memory_does_not_grow_with_the_run(results):
    long = {key: np.tile(pairs, 1000) for key, pairs in results.items()}
    tracemalloc.start()
    rate_field("abcd", long)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6  # one copy of the results as floats would take 48 MB
