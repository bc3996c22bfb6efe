"""SPSA, which `koikoi tune` uses, against CMA-ES on the same budget of matches. It needs the `bench` extra.

    python -m benchmarks.optimisers [--seeds N] [--only planted|heuristic]

Each figure is the tuned player's Elo against the best values known, as a mean over seeds with its standard error.
"""

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from cmaes import CMA

from koikoi import Rules
from koikoi.engine.seeds import derive_key
from koikoi.engine.table import Table
from koikoi.strategies.heuristic import Heuristic
from koikoi.tournament.ratings import pentanomial, rate_pairing
from koikoi.tournament.store.encoding import half_points, leads_of
from koikoi.tournament.tuning import Number, Spsa, Trial, TuningPlan, Values

TRIALS, PAIRS = 200, 38  # what the default budget leaves for the trials
CHECK_PAIRS = 5000


class Problem(NamedTuple):
    parameters: tuple[Number, ...]
    lead: Callable[[Values, Values, int, int], int]
    """Wins less losses of the first values against the second, given a seed and a number of pairs."""
    elo: Callable[[Values], float]


def _planted_elo(values: Values) -> float:
    best, weights = (0.7, 0.3, 0.6, 0.5), (200, 100, 50, 20)
    return -sum(w * (float(x) - b) ** 2 for x, b, w in zip(values.values(), best, weights, strict=True))


def _planted_lead(first: Values, second: Values, seed: int, pairs: int) -> int:
    chance = 1 / (1 + 10 ** ((_planted_elo(second) - _planted_elo(first)) / 400))
    dice = np.random.default_rng(derive_key(seed, *first.values()))
    return 2 * int(dice.binomial(2 * pairs, chance)) - 2 * pairs


def _heuristic_pairs(first: Values, second: Values, seed: int, pairs: int) -> np.ndarray:
    policies = [
        Heuristic(**{name: float(text) for name, text in each.items()}).policy(Rules()) for each in (first, second)
    ]
    return half_points(leads_of(Table(Rules(), seed, policies).play_pairs(0, pairs)))


PROBLEMS = {
    "planted": Problem(
        tuple(Number(name, 0, 1, False, start) for name, start in zip("abcd", ["0.1", "0.9"] * 2, strict=True)),
        _planted_lead,
        _planted_elo,
    ),
    "heuristic": Problem(
        (
            Number("caution", 0, 8, False, "0.2"),
            Number("shortfall", 0.1, 5, False, "0.2"),
            Number("call_gain", 0, 6, False, "5.5"),
            Number("call_loss", 0, 4, False, "0.1"),
        ),
        lambda first, second, seed, pairs: int(_heuristic_pairs(first, second, seed, pairs).sum()) - 2 * pairs,
        lambda values: rate_pairing(pentanomial(_heuristic_pairs(values, {}, 0, CHECK_PAIRS))).elo,
    ),
}


def spsa(problem: Problem, seed: int) -> Values:
    plan = TuningPlan(
        parameters=problem.parameters, template="", budget=0, trials=TRIALS, pairs=PAIRS, has_opponent=False
    )
    optimiser = Spsa(plan, seed)
    for number in range(TRIALS):
        optimiser.tell(Trial(number, problem.lead(*optimiser.ask(number), 1000 * seed + number, PAIRS), 0))
    return optimiser.best()


def cma(problem: Problem, seed: int, population: int, generations: int) -> Values:
    """A generation's candidates each play the mean, on the same deals."""

    def values(place: np.ndarray) -> Values:
        return {each.name: each.value([x]) for each, x in zip(problem.parameters, place.tolist(), strict=True)}

    origin = np.concatenate([each.origin for each in problem.parameters])
    optimiser = CMA(origin, 0.3, np.tile([0.0, 1.0], (len(origin), 1)), seed=seed, population_size=population)
    pairs, means = TRIALS * PAIRS // (population * generations), []
    for generation in range(generations):
        mean, places = values(optimiser.mean), [optimiser.ask() for _ in range(population)]
        optimiser.tell([(x, -problem.lead(values(x), mean, 1000 * seed + generation, pairs)) for x in places])
        means.append(optimiser.mean.copy())
    return values(np.mean(means[-(generations // 3) :], axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--only", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    arguments = parser.parse_args()
    optimisers = {"SPSA": spsa, "CMA-ES": partial(cma, population=40, generations=6)}
    for name in arguments.only:
        problem = PROBLEMS[name]
        print(f"{name}: starts at {problem.elo({each.name: each.start for each in problem.parameters}):+.0f} Elo")
        for label, optimise in optimisers.items():
            elos = [problem.elo(optimise(problem, seed)) for seed in range(1, arguments.seeds + 1)]
            print(f"  {label:<8}{statistics.mean(elos):+6.1f} ± {statistics.stdev(elos) / len(elos) ** 0.5:.1f}")


if __name__ == "__main__":
    main()
