"""The stated rates hold in simulation. Run with -s to see the figures of docs/ratings.md."""

import numpy as np
import pytest

from koikoi.tournament.ratings import Sprt, pentanomial, rate_field, rate_pairing
from tests.tournament.ratings.simulate import play, round_robin

STRENGTHS = {"a": 0, "b": -470, "c": -40, "d": 60, "e": 70, "f": 170}
ALL = round_robin(STRENGTHS)
GAUNTLET = {key: lead for key, lead in ALL.items() if "a" in key}
RUNS = 250


def unfinished(rng, results):
    for pairs in results.values():
        pairs[rng.integers(len(pairs) // 3, len(pairs)) :] = 255
        pairs[rng.random(len(pairs)) < 0.1] = 255
    return results


def as_if_independent(rng, results):
    """Shuffling each pairing's deals keeps its counts, and hides the correlation from the fit."""
    return {key: rng.permutation(pairs) for key, pairs in results.items()}


def simulate_fields(leads, pairs, change=None, **options):
    rng = np.random.default_rng(1)
    for _ in range(RUNS):
        results = play(rng, leads, pairs)
        yield rate_field(list(STRENGTHS), change(rng, results) if change else results, **options)


def coverage(fields):
    hits = []
    for field in fields:
        zero = STRENGTHS[field.anchor] if field.anchor else np.mean(list(STRENGTHS.values()))
        rated = [rating for rating in field.ratings if rating.name != field.anchor]
        hits += [rating.elo_low <= STRENGTHS[rating.name] - zero <= rating.elo_high for rating in rated]
    return np.mean(hits)


FIELDS = {
    "round robin, 300 pairs, anchored": ((ALL, 300), {"anchor": "a"}, 0.93, 0.97),
    "round robin, 300 pairs, mean at 0": ((ALL, 300), {}, 0.93, 0.97),
    "round robin, 30 pairs": ((ALL, 30), {"anchor": "a"}, 0.93, 0.97),
    "gauntlet, 300 pairs": ((GAUNTLET, 300), {"anchor": "a"}, 0.93, 0.97),
    "unfinished, one left out": ((ALL, 300, unfinished), {"anchor": "a", "left_out": ["d"]}, 0.93, 0.97),
    "round robin, 3 pairs": ((ALL, 3), {"anchor": "a"}, 0.93, 1),
    "correlation ignored": ((ALL, 300, as_if_independent), {"anchor": "a"}, 0, 0.9),
}


@pytest.mark.parametrize("case", FIELDS)
def test_coverage_of_the_field(case):
    design, options, least, most = FIELDS[case]
    fields = list(simulate_fields(*design, **options))
    covered = coverage(fields)
    misfits = np.mean([bool(field.misfits or field.cycles) for field in fields])
    print(f"\n{case}: coverage {covered:.1%}, false alarms of non-transitivity {misfits:.1%}")
    assert least <= covered <= most
    assert misfits <= 0.05


@pytest.mark.parametrize(("pairs", "lead", "most"), [(3, 100, 1), (30, 100, 0.97), (100, 500, 0.99), (500, 30, 0.97)])
def test_coverage_of_a_pairing(pairs, lead, most):
    runs = play(np.random.default_rng(2), {("a", "b"): lead}, 1000 * pairs)["a", "b"].reshape(-1, pairs)
    ratings = [rate_pairing(pentanomial(run)) for run in runs]
    covered = np.mean([rating.elo_low <= lead <= rating.elo_high for rating in ratings])
    print(f"\none pairing, {pairs} pairs, {lead} Elo apart: coverage {covered:.1%}")
    assert 0.93 <= covered <= most


def test_coverage_with_many_players_and_few_deals():
    rng, strengths = np.random.default_rng(4), {f"p{index}": 15 * (index - 11.5) for index in range(24)}
    fields = [rate_field(list(strengths), play(rng, round_robin(strengths), 5)) for _ in range(50)]
    covered = np.mean([r.elo_low <= strengths[r.name] <= r.elo_high for f in fields for r in f.ratings])
    print(f"\n24 players, 5 pairs: coverage {covered:.1%}")
    assert 0.93 <= covered <= 0.97


def shares_at(elo):
    """Pentanomial probabilities whose Elo is `elo`."""
    scores = np.linspace(0, 1, 5)
    shares = np.array([0.2, 0.02, 0.56, 0.02, 0.2]) * np.exp(np.linspace(0, 2, 20001)[:, None] * scores)
    shares /= shares.sum(axis=1, keepdims=True)
    mean = shares @ scores
    elos = 400 * np.log10(mean / (1 - mean))
    return shares[np.abs(elos - elo).argmin()]


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (50, "H0")])
def test_sprt_error_rates(elo, wrong):
    rng, sprt, shares = np.random.default_rng(3), Sprt(0, 50), shares_at(elo)
    states = [sprt.advance(rng.choice(5, 3000, p=shares).astype(np.uint8)) for _ in range(RUNS)]
    errors = np.mean([state.verdict == wrong for state in states])
    pairs = np.mean([state.pairs for state in states])
    print(f"\nSPRT [0, 50], truth {elo}: wrong {errors:.1%}, {pairs:.0f} pairs on average")
    assert all(state.verdict for state in states)
    assert 0.015 <= errors <= 0.05 + 2 * (0.05 * 0.95 / RUNS) ** 0.5
