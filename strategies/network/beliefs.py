"""The opponent's likely hands, from the moves that they made and did not make."""

import math
from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import Stream, fraction, next_word
from koikoi.engine.core.dealing import prevents_play
from koikoi.engine.core.deck import PLAINS, months_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.core.views import hidden_count, may_hold, unseen_by
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.strategies.network.inputs import Inputs
from koikoi.strategies.network.months import LETTER_OF_KIND, MONTH_ROWS, MONTHS, encode_months
from koikoi.strategies.network.nnue import Nnue
from koikoi.strategies.network.tactics import declined_months, encode_wanted_months, outs_of
from koikoi.strategies.network.wants import Wants, find_wants

CARDS = 48
_LEAST_ODDS, _MOST_ODDS = 0.02, 20.0  # an opponent need not play as the network does, so nothing is ruled out


class Belief(Record):
    """A hand's weight is the product of its cards' odds."""

    odds: Annotated[Array, "f8", CARDS]
    ways: Annotated[Array, "f8", CARDS + 1, HAND_SIZE + 1]  # [c, n]: the weight of all sets of n cards from card c on


class _Lacking(Record):
    chances: Annotated[Array, "f8", HAND_SIZE + 1]


_scratch_lacking = scratch(_Lacking)


class HandFeatures(Record):
    """What the mover's view says of the opponent's hand."""

    inputs: Inputs
    wants: Wants  # the opponent's
    outs: Annotated[Array, "i8", 3]  # its cards that could raise its total later, now, and now to a large stop
    declined: int
    stage_row: int


scratch_hand_features = scratch(HandFeatures)


@routine
def find_hand_features(features: HandFeatures, view: State, unit: int, rules: Options) -> None:
    seat = view.player & 1
    encode_months(features.inputs.rows, view, seat)
    find_wants(features.wants, view, seat ^ 1, unit, rules)
    encode_wanted_months(features.inputs.tactics, view, seat, features.wants, features.wants)
    features.outs[1], features.outs[2], _ = outs_of(features.wants, view.field)
    features.outs[0] = features.outs[1] | months_of(features.wants.raising & (view.field | unseen_by(view, seat)))
    features.declined = declined_months(view, seat ^ 1)
    # The rows after the months' have no logits of their own, so these can use them.
    features.stage_row = MONTH_ROWS + 2 * (2 * min(view.hand_size[seat ^ 1], HAND_SIZE) + (view.calls[seat ^ 1] > 0))


@kernel
def logit_places(card: int, features: HandFeatures) -> tuple[tuple[np.int64, int], ...]:
    """The entries of the network's `hand_logits` that speak of a card."""
    month, letter, inputs = card >> 2, LETTER_OF_KIND[card] + 0, features.inputs
    kind = 2 * (features.wants.raising >> card & 1) + (PLAINS >> card & 1)
    use = (features.outs[0] >> card & 1) + (features.outs[1] >> card & 1) + (features.outs[2] >> card & 1)
    return (
        (np.int64(inputs.rows[month]), letter),
        (np.int64(inputs.rows[MONTHS + month]), letter),
        (np.int64(inputs.tactics[MONTHS + month]), kind),
        (np.int64(features.stage_row + (features.declined >> card & 1)), use),
    )


@kernel
def hand_logit(card: int, features: HandFeatures, network: Nnue) -> float:
    """The logarithm of how much likelier a card is in the opponent's hand than it would be by chance."""
    logits, (layout, signs, wanted, stage) = network.hand_logits, logit_places(card, features)
    return float(logits[layout] + logits[signs] + logits[wanted] + logits[stage])


@routine
def count_ways(belief: Belief) -> None:
    """Work out `ways` again, after a change to the odds."""
    for size in range(HAND_SIZE + 1):
        belief.ways[CARDS, size] = size == 0
    for card in range(CARDS - 1, -1, -1):
        belief.ways[card, 0] = 1.0
        for size in range(1, HAND_SIZE + 1):
            belief.ways[card, size] = belief.ways[card + 1, size] + belief.odds[card] * belief.ways[card + 1, size - 1]


@routine
def form_belief(belief: Belief, view: State, infers: bool, network: Nnue, unit: int, rules: Options) -> None:
    """The mover's belief. Unless it `infers`, every hand that fits the view is as likely as the next."""
    features, candidates = scratch_hand_features(), may_hold(view, 1 - view.player, rules)
    find_hand_features(features, view, unit, rules)
    for card in range(CARDS):
        odds = min(max(math.exp(hand_logit(card, features, network)), _LEAST_ODDS), _MOST_ODDS) if infers else 1.0
        belief.odds[card] = odds * (candidates >> card & 1)
    count_ways(belief)


@kernel
def sample_hand(belief: Belief, view: State, stream: Stream, rules: Options) -> int:
    """The opponent's hidden cards, drawn in proportion to their weight from all that fit the view."""
    opponent = 1 - view.player
    while True:
        hand, lacking = 0, hidden_count(view, opponent)
        for card in range(CARDS):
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
    for card in range(CARDS):
        chances[card] = 0.0
        for size in range(1, HAND_SIZE + 1):
            if belief.ways[card, size] > 0:
                takes = lacks[size] * belief.odds[card] * belief.ways[card + 1, size - 1] / belief.ways[card, size]
                lacks[size], lacks[size - 1] = max(lacks[size] - takes, 0.0), lacks[size - 1] + takes
                chances[card] = min(chances[card] + takes, 1.0)
