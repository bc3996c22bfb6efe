"""The compiled encoding is the one that docs/reinforcement-learning.md lays out."""

import numpy as np
import pytest
from hypothesis import given

from koikoi import InputError, Phase, Round
from koikoi.engine.decisions import encode
from tests.engine.compare import deal_both, examples, option_mixes, rngs, steps


def plainly(obs):
    moves = [event.action for event in obs.history if event.action and event.seat != obs.seat]
    places = [obs.hand, obs.field, obs.pile, obs.opponent_pile, [obs.pending] if obs.pending else [], obs.unseen]
    places += [obs.opponent_shown, [move.card for move in moves if move.kind == "play"]]
    planes = np.zeros((8, 48))
    for plane, cards in zip(planes, places, strict=True):
        plane[[card.index for card in cards]] = 1
    flags = [obs.phase == phase for phase in Phase] + [obs.month == month for month in range(1, 13)] + [obs.is_dealer]
    sizes = [(obs.rules.months - obs.month) / 12, obs.opponent_hand_size / 8, obs.stock_size / 24]
    stakes = [obs.calls / 12, obs.opponent_calls / 12, obs.multiplier / 6]
    points = [each / (abs(each) + 20) for each in (obs.stop_points, obs.score, obs.score - obs.opponent_score)]
    return np.concatenate([planes.ravel(), flags, sizes, stakes, points], dtype=np.float32)


@examples(40)
@given(option_mixes, rngs)
def test_every_number_for_both_seats(options, rng):
    played, model = deal_both(options, rng)
    for _ in steps(played, model, rng):
        for obs in (played.observe(0), played.observe(1)):
            encoded = encode(obs)
            assert encoded["observation"].tolist() == plainly(obs).tolist()
            assert encoded["action_mask"].tolist() == [
                code in [action.code for action in obs.legal_actions] for code in range(52)
            ]


def test_a_round_is_not_an_observation():
    with pytest.raises(InputError, match=r"a Round has \.observe"):
        encode(Round.deal(seed=1))
