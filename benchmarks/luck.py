"""What taking out luck gains, costs and risks, on real matches: python -m benchmarks.luck

Each case plays a pool of pairs once. Its luck must average zero. Runs and duels are then drawn from the pool, so that
their true Elo is known: the pool's own.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import show
from koikoi import Rules, load_strategy
from koikoi.engine.seeds import SecretDeals, choose_secret
from koikoi.engine.table import Table
from koikoi.tournament.ratings import Correction, Sprt, luck_shifts, pentanomial, rate_pairing
from koikoi.tournament.store.batch import pair_luck
from koikoi.tournament.store.encoding import half_points, leads_of
from tests.strategies.network.weights import random_weights

RUN_PAIRS, RUNS, DUELS, DUEL_PAIRS = 300, 2000, 400, 5000


def measure(players, pairs, width, seed=1, weights=None):
    rules = Rules()
    played = Table(rules, seed, [load_strategy(each).policy(rules) for each in players], [2, 3]).play_pairs(0, pairs)
    pair_luck(rules, seed, 0, played[:2], weights)
    began = time.process_time()
    results, luck = half_points(leads_of(played)), pair_luck(rules, seed, 0, played, weights)
    show("  ms a match", f"{(time.process_time() - began) / len(played) * 1e3:.1f}")
    show("  the variance falls by", f"{np.var(results / 4) / np.var(results / 4 + luck_shifts(results, luck)):.2f}×")
    errors = luck.mean(axis=0) / luck.std(axis=0) * np.sqrt(pairs)
    show("  the means of its two terms, in standard errors", f"{errors[0]:+.1f}, {errors[1]:+.1f}")
    rng, truth, centred = np.random.default_rng(1), rate_pairing(pentanomial(results)).elo, luck - luck.mean(axis=0)
    draws = [rng.integers(pairs, size=RUN_PAIRS) for _ in range(RUNS)]
    show(f"  intervals of {RUN_PAIRS} pairs that cover the truth", coverage(results, centred, truth, draws))
    draws = [rng.integers(pairs, size=DUEL_PAIRS) for _ in range(DUELS)]
    show(f"  duels {width} Elo wide: wrong verdicts, pairs", duels(results, centred, truth, draws, width))


def coverage(results, luck, truth, draws):
    covered = np.zeros(2)
    for draw in draws:
        counts, correction = (
            pentanomial(results[draw]),
            Correction.of(results[draw], luck_shifts(results[draw], luck[draw])),
        )
        raw, adjusted = rate_pairing(counts), rate_pairing(counts, correction)
        shown = min(raw, adjusted, key=lambda each: each.elo_high - each.elo_low)
        covered += [each.elo_low < truth < each.elo_high for each in (shown, raw)]
    return "{:.1%}; raw {:.1%}".format(*covered / len(draws))


def duels(results, luck, truth, draws, width):
    """Half have the truth at H0, and half at H1."""
    tests, wrong, pairs = (Sprt(truth, truth + width), Sprt(truth - width, truth)), np.zeros(2), np.zeros(2)
    for index, draw in enumerate(draws):
        states = [tests[index % 2].advance(results[draw], luck=terms) for terms in (luck[draw], None)]
        wrong += [state.verdict == ("H1", "H0")[index % 2] for state in states]
        pairs += [state.pairs for state in states]
    return "; raw ".join(f"{w / len(draws):.1%}, {p / len(draws):.0f}" for w, p in zip(wrong, pairs, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=800, help="in each pool; the first has three times as many")
    size = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as folder:
        for title, *case in (
            ("learned v greedy", ("learned", "greedy"), 3 * size, 30),
            (
                "the same, judged by random weights",
                ("learned", "greedy"),
                size,
                30,
                1,
                random_weights(Path(folder, "w.npz")),
            ),
            (
                "the same, unpaired as in an isolated run",
                ("learned", "greedy"),
                size,
                30,
                SecretDeals(choose_secret(1), 0),
            ),
            ("heuristic:caution=2.5 v heuristic", ("heuristic:caution=2.5", "heuristic"), size, 15),
            ("greedy v random", ("greedy", "random"), size, 60),
        ):
            print(title)
            measure(*case)
