import numpy as np
import pytest

from koikoi.tournament.ratings import Sprt, SprtState, pairs_left
from tests.tournament.ratings.simulate import play


@pytest.mark.parametrize("lead", [0, 15, 30, 150])
def test_an_early_forecast_is_of_the_right_size(lead):
    rng, sprt, forecasts, lengths = np.random.default_rng(0), Sprt(0, 30), [], []
    for results in play(rng, {("a", "b"): lead}, 20 * 5000)["a", "b"].reshape(20, -1):
        early = sprt.advance(results[:30])
        forecasts.append(early.pairs + pairs_left(sprt, early))
        lengths.append(sprt.advance(results, early).pairs)
    print(f"\nlead {lead}: forecast {np.mean(forecasts):.0f} pairs, took {np.mean(lengths):.0f}")
    assert 1 / 2.5 < np.mean(forecasts) / np.mean(lengths) < 2.5


def test_a_forecast_never_falls_short_of_the_next_checkpoint():
    assert pairs_left(Sprt(), SprtState((0, 0, 0, 0, 1000), 2.94)) == 20
    assert pairs_left(Sprt(), SprtState((0, 0, 0, 0, 1000), 3.0, "H1")) == 0
