"""The opponent's likely hands, from the moves that they made and did not make."""

import math
from typing import Annotated

from koikoi.engine.core.chance import Stream, fraction, next_word
from koikoi.engine.core.dealing import prevents_play
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.core.views import hidden_count, may_hold
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.strategies.learning.features import Inputs, scratch_inputs
from koikoi.strategies.learning.months import LETTER_OF_KIND, MONTHS, encode_months
from koikoi.strategies.learning.network import Network

_CARDS = 48
_LEAST_ODDS, _MOST_ODDS = 0.02, 20.0  # an opponent need not play as the network does, so nothing is ruled out


class Belief(Record):
    """A hand's weight is the product of its cards' odds."""

    odds: Annotated[Array, "f8", _CARDS]
    ways: Annotated[Array, "f8", _CARDS + 1, HAND_SIZE + 1]  # [c, n]: the weight of all sets of n cards from card c on


class _Lacking(Record):
    chances: Annotated[Array, "f8", HAND_SIZE + 1]


_scratch_lacking = scratch(_Lacking)


@kernel
def tell_of(card: int, inputs: Inputs, network: Network) -> float:
    """The logarithm of how much likelier a card is in the opponent's hand than it would be by chance."""
    month, letter = card >> 2, LETTER_OF_KIND[card]
    return float(network.tells[inputs.rows[month], letter] + network.tells[inputs.rows[MONTHS + month], letter])


@routine
def form_belief(belief: Belief, view: State, infers: bool, network: Network, rules: Options) -> None:
    """The mover's belief. Unless it `infers`, every hand that fits the view is as likely as the next."""
    inputs, candidates = scratch_inputs(), may_hold(view, 1 - view.player, rules)
    encode_months(inputs.rows, view, view.player)
    for size in range(HAND_SIZE + 1):
        belief.ways[_CARDS, size] = size == 0
    for card in range(_CARDS - 1, -1, -1):
        odds = min(max(math.exp(tell_of(card, inputs, network)), _LEAST_ODDS), _MOST_ODDS) if infers else 1.0
        belief.odds[card] = odds * (candidates >> card & 1)
        belief.ways[card, 0] = 1.0
        for size in range(1, HAND_SIZE + 1):
            belief.ways[card, size] = belief.ways[card + 1, size] + belief.odds[card] * belief.ways[card + 1, size - 1]


@kernel
def sample_hand(belief: Belief, view: State, stream: Stream, rules: Options) -> int:
    """The opponent's hidden cards, drawn in proportion to their weight from all that fit the view."""
    opponent = 1 - view.player
    while True:
        hand, lacking = 0, hidden_count(view, opponent)
        for card in range(_CARDS):
            if lacking and fraction(next_word(stream)) * belief.ways[card, lacking] >= belief.ways[card + 1, lacking]:
                hand, lacking = hand | 1 << card, lacking - 1
        if not prevents_play(hand | view.spent[opponent], rules):
            return hand


@kernel
def fill_holding_chances(chances: Array, belief: Belief, hand_size: int) -> None:
    """Each card's chance to be in the hand that `sample_hand` draws, if lucky hands were not ruled out."""
    lacks = _scratch_lacking().chances  # of lacking so many cards, on reaching each card in turn
    for size in range(HAND_SIZE + 1):
        lacks[size] = size == hand_size
    for card in range(_CARDS):
        chances[card] = 0.0
        for size in range(1, HAND_SIZE + 1):
            if belief.ways[card, size] > 0:
                takes = lacks[size] * belief.odds[card] * belief.ways[card + 1, size - 1] / belief.ways[card, size]
                lacks[size], lacks[size - 1] = max(lacks[size] - takes, 0.0), lacks[size - 1] + takes
                chances[card] = min(chances[card] + takes, 1.0)
