import json
import math
from dataclasses import astuple
from itertools import product

import pytest

from koikoi.tournament.ratings import Sprt, rate_pairing


def published(shared_data, kind):
    cases = json.loads((shared_data / "rating-cases.json").read_text())[kind]
    assert cases
    for case in cases:
        n = case.pop("counts")
        if "wins" in n:
            yield [n["losses"], n["draws"], n["wins"]], case
        else:
            yield [n["LL"], n["LD"], n["WL"] + n["DD"], n["WD"], n["WW"]], case


def test_published_elo_cases(shared_data):
    for counts, case in published(shared_data, "elo"):
        rating = rate_pairing(counts)
        found = {
            "elo": rating.elo,
            "elo_error": (rating.elo_high - rating.elo_low) / 2,
            "nelo": rating.normalized_elo,
            "los_percent": 100 * rating.los,
        }
        case.pop("nelo_error", None)  # which no report shows
        assert {key: found[key] for key in case} == pytest.approx(case, abs=0.011)


def test_published_likelihood_ratios(shared_data):
    for counts, case in published(shared_data, "sprt"):
        llr = case.pop("llr")
        if case.pop("model") == "logistic":
            assert Sprt(**case).llr(counts) == pytest.approx(llr, abs=0.006)


def test_every_figure_is_finite_ordered_and_symmetric():
    for counts in [*product([0, 1, 29, 10**8], repeat=5), (1, 726, 1), (0, 0, 1)]:
        rating, mirror = rate_pairing(counts), rate_pairing(counts[::-1])
        assert all(map(math.isfinite, astuple(rating)))
        assert rating.elo_low < rating.elo < rating.elo_high
        assert (mirror.elo, mirror.elo_low) == pytest.approx((-rating.elo, -rating.elo_high), abs=0.01)


@pytest.mark.parametrize("result", range(5))
def test_one_pair_settles_nothing(result):
    rating = rate_pairing([int(result == index) for index in range(5)])
    assert rating.elo_low < -200
    assert rating.elo_high > 200


@pytest.mark.parametrize("pairs", [10, 1000])
def test_results_all_alike_allow_for_what_was_not_seen(pairs):
    unseen = 1 - 0.025 ** (1 / pairs)  # the exact bound on the rate of an outcome that never came
    sweep, level = rate_pairing([0, 0, 0, 0, pairs]), rate_pairing([0, 0, pairs, 0, 0])
    assert 0 < sweep.elo_low <= 400 * math.log10((1 - unseen) / unseen)
    assert level.elo_high == pytest.approx(400 * math.log10((1 + unseen) / (1 - unseen)), rel=0.15)
