"""A search of its own, at the engine's speed: koikoi tournament examples/numba_search.py:sims=2000 montecarlo"""

import numpy as np

from koikoi import compiled as k


class SuccessiveRejects(k.NumbaStrategy):
    """Plays the actions out in the same worlds, drops the worst, and goes on with the rest until one is left."""

    def __init__(self, sims: int = 2000, playout: str = "greedy") -> None:
        self.sims, self.playouts = sims, k.Playouts(playout)
        self.totals = np.zeros(k.ACTION_COUNT)

    @k.policy
    def choose(self, view: k.State, legal: int, rules: k.Options, stream: k.Stream) -> int:
        trials = k.count(legal) * (k.count(legal) + 1) // 2 - 1  # the actions of all stages together
        self.totals[:] = 0
        while k.count(legal) > 1:
            key, worst = k.next_word(stream), k.first_index(legal)
            for action in range(k.ACTION_COUNT):
                if legal >> action & 1:
                    after = k.copy(view)
                    k.apply(after, action, rules)
                    self.totals[action] += k.mean_lead(
                        self.playouts, after, view.player, self.sims // trials, key, rules
                    )
                    worst = action if self.totals[action] < self.totals[worst] else worst
            legal ^= 1 << worst
        return k.first_index(legal)
