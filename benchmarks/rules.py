"""What yaku as data cost, and how the bots fare under house rules: `python -m benchmarks.rules PYTHON`."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

import koikoi
from koikoi.engine.table import Table
from koikoi.strategies.builtin import builtin_class

_SAKE = ("hanami-zake", "tsukimi-zake")
HOUSE_RULES: dict[str, dict[str, Any]] = {
    "classic": {},
    "own calls multiply": {"call_multiplier": "own", "koikoi_limit": "unlimited"},
    "the opponent's calls multiply": {"call_multiplier": "opponent", "koikoi_limit": "unlimited"},
    "all calls multiply, up to 4": {"call_multiplier": "both", "max_call_multiplier": 4, "koikoi_limit": "unlimited"},
    "the loser deals": {"next_dealer": "loser"},
    "the deal alternates": {"next_dealer": "alternate"},
    "lucky field": {"lucky_field": 6},
    "more redeals": {"redeal_field_triple": True, "redeal_kuttsuki": True},
    "rain and fog": {"yaku": {name: {"void_with": "11a 11d 12a 12b 12c 12d"} for name in _SAKE}},
    "sake needs another yaku": {"yaku": {name: {"needs_other_yaku": True} for name in _SAKE}},
    "aka-tan without extras": {"yaku": {"aka-tan": {"extras": False}}},
    "tsukifuda of any month": {"yaku": {"tsukifuda": {"any_month": True}}},
    "gotori": {"yaku": {"gotori": {"cards": "2a 4a 8b", "points": 5}}},
}


def _rate(work: Callable[[], object], amount: int) -> float:
    """By the quickest of several runs, in processor time. The first may compile."""
    times = []
    for _ in range(6):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return amount / min(times)


def _matches(name: str, pairs: int, rules: koikoi.Rules) -> float:
    strategy = builtin_class(name)
    policy = strategy().policy(rules)
    table = Table(rules, 1, [policy, policy], [1, 2])
    return _rate(lambda: table.play_pairs(0, pairs), 2 * pairs)


def greedy_matches() -> float:
    return _matches("greedy", 1000, koikoi.Rules())


def greedy_matches_with_gotori() -> float:
    return _matches("greedy", 1000, koikoi.Rules(**HOUSE_RULES["gotori"]))


def heuristic_matches() -> float:
    return _matches("heuristic", 50, koikoi.Rules())


def learned_matches() -> float:
    return _matches("learned", 50, koikoi.Rules())


def random_rounds() -> float:
    return _rate(lambda: koikoi.random_rounds(100_000, seed=1), 100_000)


def yaku_totals() -> float:
    dealt = koikoi.deal_many(500_000, seed=1)
    piles = dealt.hands[:, 0] | dealt.field
    return _rate(lambda: koikoi.yaku_totals(piles, month=1), len(piles))


@cache
def _observations() -> list[koikoi.Observation]:
    """Those of random matches: more than the caches of `engine/yaku.py` hold."""
    rng, seen = np.random.default_rng(1), []
    while len(seen) < 6000:
        match = koikoi.Match(seed=len(seen))
        while not match.is_over:
            seen.append(match.observe())
            match.apply(match.legal_actions[rng.integers(len(match.legal_actions))])
    return seen


def _reads(attribute: str) -> float:
    return _rate(lambda: sum(1 for each in _observations() if getattr(each, attribute)), len(_observations()))


def progress_reads() -> float:
    return _reads("progress")


def yaku_reads() -> float:
    return _reads("yaku")


def stop_points_reads() -> float:
    return _reads("stop_points")


if __name__ == "__main__":
    from benchmarks.release import against_release, release_parser, show, side_by_side
    from koikoi.tournament.training.quick_rating import rate_policies

    parser = release_parser(__doc__)
    parser.add_argument("--only", choices=["speed", "strength"])
    arguments = parser.parse_args()
    if arguments.only != "strength":
        kernels = greedy_matches, heuristic_matches, learned_matches, random_rounds, yaku_totals
        for workload in (*kernels, progress_reads, yaku_reads, stop_points_reads):
            against_release(workload.__name__.replace("_", " "), workload, arguments.release, arguments.repeats)
        side_by_side("greedy matches with gotori, to classic", greedy_matches_with_gotori, greedy_matches)
    for title, options in HOUSE_RULES.items() if arguments.only != "speed" else ():
        house = koikoi.Rules(**options)
        greedy, *others = (builtin_class(name)().policy(house) for name in ("greedy", "heuristic", "learned"))  # type: ignore[attr-defined]
        ratings = [rate_policies(player, greedy, house, 1, 500) for player in others]
        figures = (f"{each.elo:+.0f} ({each.elo_low:+.0f} to {each.elo_high:+.0f})" for each in ratings)
        show(title, "Elo over greedy: heuristic {}, learned {}".format(*figures))
