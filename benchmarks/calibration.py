"""How often `learned` wins a match against itself from the positions that it gives some chance.

`python -m benchmarks.calibration [--matches N]`
"""

import argparse

import numba
import numpy as np

from koikoi import Rules
from koikoi.engine.core.chance import random_word
from koikoi.engine.core.dealing import deal, top_of_stock
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import options_of
from koikoi.engine.core.state import DRAW, OVER, State
from koikoi.engine.core.succession import ends_match, next_dealer, score_after
from koikoi.engine.machine.records import new, new_array
from koikoi.strategies.network.evaluation import NetworkEvaluator, best_of, reset
from koikoi.strategies.network.model import load_model

_TENTHS = 11
_SHOWN = (1, 3, 5, 7, 9)
_RULE_SETS = {
    **{name: Rules.preset(name) for name in ("classic", "nintendo", "koikoi-japan")},
    "yaku x 20": Rules(yaku={name: 20 * points for name, points in Rules().yaku.items()}, double_from=160),
    "other points": Rules(yaku={"sanko": 12, "goko": 30, "hanami-zake": 2, "aka-tan": 10, "kasu": 3}),
    "multipliers": Rules(field_multiplier=True, call_multiplier="both", koikoi_limit="unlimited"),
}


@numba.njit
def _play(counts, results, state, evaluators, model, rules):
    """Count each match's decisions by seat and by the nearest tenth of the mover's chance, and note seat 0's result."""
    for match in range(len(results)):
        state.score[0] = state.score[1] = rules.start_points
        dealer = match & 1
        for month in range(1, rules.months + 1):
            key = random_word(match, month)
            deal(state, key, month, dealer, rules)
            for seat in range(2):
                reset(evaluators[seat], state, seat, model.network, model.equity, rules)
            while state.phase != OVER:
                action = top_of_stock(state.stock, state.turn, key)
                if state.phase != DRAW:
                    legal = legal_actions(state, rules)
                    action, chance = best_of(evaluators[state.player], state, legal, rules)
                    counts[match, state.player, min(max(round(10 * chance), 0), _TENTHS - 1)] += 1
                apply(state, action, rules)
            is_over, dealer = ends_match(state, rules), next_dealer(state, rules)
            state.score[0], state.score[1] = score_after(state, 0, rules), score_after(state, 1, rules)
            if is_over:
                break
        results[match] = (1 + np.sign(state.score[0] - state.score[1])) / 2


def shares_won(rules: Rules, matches: int) -> tuple[np.ndarray, np.ndarray]:
    """For each tenth, the share that was won, and its 95 % margin. The positions of one match are not independent."""
    counts, results = np.zeros((matches, 2, _TENTHS)), np.zeros(matches)
    model = load_model(None, rules)
    _play(counts, results, new(State), new_array(NetworkEvaluator, 2), model, options_of(rules))
    seen, won = counts.sum(axis=1), counts[:, 0] * results[:, None] + counts[:, 1] * (1 - results[:, None])
    shares = won.sum(axis=0) / seen.sum(axis=0)
    return shares, 1.96 * np.sqrt(((won - shares * seen) ** 2).sum(axis=0)) / seen.sum(axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=8_000)
    arguments = parser.parse_args()
    print(f"{'given':14}", *(f"{10 * tenth:>9} %" for tenth in _SHOWN))
    for name, rules in _RULE_SETS.items():
        shares, margins = shares_won(rules, arguments.matches)
        print(f"{name:14}", *(f"{100 * shares[tenth]:6.1f} ±{100 * margins[tenth]:.1f}" for tenth in _SHOWN))
