"""The bot of docs/bots.md in numba. It makes the same moves, and is fast enough to play a search's worlds out."""

from dataclasses import dataclass

import numpy as np

from koikoi import Cards, Kind
from koikoi import compiled as k

BY_KIND = {Kind.BRIGHT: 8, Kind.ANIMAL: 3, Kind.RIBBON: 3, Kind.PLAIN: 1}
WORTH = np.array([BY_KIND[card.kind] for card in Cards.from_bits(2**48 - 1)])


@dataclass
class Mine(k.NumbaStrategy):
    stop_at: int = 3
    own: float = 0.0  # what a card adds for a yaku that is near
    block: float = 0.0  # the same for the opponent's

    @k.policy
    def choose(self, view, legal, rules, stream):
        me = np.int64(view.player)  # a loop over a tuple needs one type in all its items
        if view.phase == k.STOP_OR_CALL:
            return k.KOIKOI if k.stop_points(view, me, rules) < self.stop_at and view.hand_size[me] >= 4 else k.STOP
        sides = (float(self.own), me), (float(self.block), 1 - me)
        near = [
            (k.wanted(view, seat, yaku, rules), weight / k.missing(view, seat, yaku, rules))
            for weight, seat in sides
            for yaku in range(rules.yaku_count)
            if k.possible(view, seat, yaku, rules) and 0 < k.missing(view, seat, yaku, rules) <= 2
        ]

        def worth(card):
            total = 0.0
            for wanted, bonus in near:  # sum() would need a list, which is slow to make
                total += bonus * (wanted >> card & 1)
            return WORTH[card] + total

        def value(action):
            total = 0.0
            for card in k.members(k.captures(view, action)):
                total += worth(card)
            return total or (-worth(action) if action < 48 else 0)

        best, most = 0, -np.inf
        for action in k.members(legal):
            gain = value(action)
            if gain > most:
                best, most = action, gain
        return best
