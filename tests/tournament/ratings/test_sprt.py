import math

import numpy as np
import pytest

from koikoi.engine.errors import InputError
from koikoi.tournament.ratings import NOT_PLAYED, Sprt, SprtState, pentanomial
from tests.tournament.ratings.simulate import constant, play


def test_bounds():
    sprt = Sprt(alpha=0.01, beta=0.1)
    assert (sprt.lower, sprt.upper) == pytest.approx((math.log(0.1 / 0.99), math.log(90)))


def test_the_stop_does_not_depend_on_how_results_arrive():
    rng, sprt = np.random.default_rng(0), Sprt()
    results = play(rng, {("a", "b"): 15}, 20_000)["a", "b"]
    whole = sprt.advance(results)
    assert whole.verdict == "H1"
    assert whole.counts == pentanomial(results[: whole.pairs])
    for batch in (7, 500):
        arrived, state = constant(NOT_PLAYED, len(results)), SprtState()
        for start in sorted(range(0, len(results), batch), key=lambda at: at + rng.integers(8 * batch)):
            arrived[start : start + batch] = results[start : start + batch]
            state = sprt.advance(arrived, state)
        assert state == whole


def test_it_waits_at_a_missing_pair():
    results = constant(4, 1000)
    results[35] = NOT_PLAYED
    state = Sprt().advance(results)
    assert (state.pairs, state.verdict) == (30, None)


def test_a_handful_of_pairs_is_never_enough():
    assert Sprt(0, 800).advance(constant(4, 19)) == SprtState()
    assert Sprt().llr([0] * 5) == 0


@pytest.mark.parametrize(
    ("bounds", "result", "verdict"),
    [
        ((0, 10), 4, "H1"),
        ((0, 10), 3, "H1"),
        ((0, 10), 0, "H0"),
        ((0, 10), 2, "H0"),
        ((-10, 10), 2, "H0"),
        ((-10, 0), 2, "H1"),
        ((-100, 100), 0, "H0"),
    ],
)
def test_it_stops_when_all_results_are_alike(bounds, result, verdict):
    assert Sprt(*bounds).advance(constant(result, 5000)).verdict == verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"elo0": 10}, "less than elo1"),
        ({"elo1": math.nan}, "elo1 must be from"),
        ({"elo1": 1001}, "-1000 to 1000"),
        ({"alpha": 0}, "alpha"),
        ({"beta": 0.5}, "beta"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(InputError, match=message):
        Sprt(**options)
