"""Every built-in against `greedy` under random mixes of house rules: python -m benchmarks.rule_mixes

A player is clearly below `greedy` in a mix if its whole 95 % interval is. Only `random` may be.
The searches get light budgets, so a mix in which one falls below is played again with the built-in's own.
"""

import argparse
import random

import numpy as np

from koikoi import Rules, load_strategy
from koikoi.tournament.training.curve import rate_policies
from tests.engine.compare import mix_options

# The searches have light budgets, and all play for about as long.
PAIRS = {"heuristic": 500, "learned": 150, "montecarlo:sims=300": 50, "ismcts:sims=500": 25, "champion:sims=100": 25}
EASY_KASU = Rules(koikoi_limit="unlimited", call_multiplier="own", yaku={"kasu": {"needs": 2}})


def mixes(count: int, seed: int) -> list[Rules]:
    rng = random.Random(seed)
    return [EASY_KASU, *(Rules(**mix_options(rng) | {"months": 12}) for _ in range(count))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=list(PAIRS))
    parser.add_argument("--mixes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rule_sets, greedy = mixes(arguments.mixes, arguments.seed), load_strategy("greedy")
    print(f"{'Elo over greedy':22}{'median':>7}{'lowest':>7}  {'its interval':14}clearly below in")
    for name in arguments.players:
        player, pairs = load_strategy(name), PAIRS.get(name, 100)
        ratings = [rate_policies(player.policy(rules), greedy.policy(rules), rules, 1, pairs) for rules in rule_sets]
        lowest, median = min(ratings, key=lambda each: each.elo), np.median([each.elo for each in ratings])
        below = [number for number, each in enumerate(ratings) if each.elo_high < 0]
        interval = f"{lowest.elo_low:+.0f} to {lowest.elo_high:+.0f}"
        print(f"{name:22}{median:+7.0f}{lowest.elo:+7.0f}  {interval:14}{len(below)} of {len(ratings)} {below or ''}")
        for number in below:
            built_in, rules = name.partition(":")[0], rule_sets[number]
            again = rate_policies(load_strategy(built_in).policy(rules), greedy.policy(rules), rules, 2, 150)
            print(f"  {built_in} in mix {number}: {again.elo:+.0f} ({again.elo_low:+.0f} to {again.elo_high:+.0f})")


if __name__ == "__main__":
    main()
