from collections import Counter

import numpy as np
import pytest

from koikoi import Action, InputError, Network, Round, Rules, load_strategy, sample_worlds
from koikoi.strategies.network.weights import shipped_weights
from tests.strategies.positions import RULE_SETS, positions

NETWORK = Network()


@pytest.mark.parametrize("name", ["classic", "blind and forced"])
def test_values_are_those_that_learned_plays_by_and_odds_add_up(name):
    learned = load_strategy("learned")
    for position in positions(RULE_SETS[name], 14):
        obs, waiting = position.observe(), position.observe(1 - position.player)
        values = NETWORK.action_values(obs)
        assert tuple(values) == obs.legal_actions
        assert max(values, key=values.get) == learned.act(obs)
        for each in (obs, waiting):
            odds = NETWORK.hand_odds(each)
            assert set(odds) == each.unseen
            assert sum(odds.values()) == pytest.approx(each.opponent_hand_size - len(each.opponent_shown))


@pytest.mark.parametrize(("score", "chance"), [((20, 20), 1), ((20, 25), 0.5), ((20, 90), 0)])
def test_a_stop_that_ends_the_match_has_its_result_as_its_value(score, chance):
    position = Round.from_cards(["3c 4c", "5c 6c"], "3a", piles=["9a 9c", ""], stock="12c", month=12, score=score)
    position.apply("play 3c")
    values = NETWORK.action_values(position.observe())
    assert values[Action("stop")] == pytest.approx(chance, abs=2e-4)
    assert all(0 <= value <= 1 for value in values.values())


def test_worlds_can_be_drawn_by_the_odds():
    position, learned = Round.deal(seed=3), load_strategy("learned")
    while position.turn < 6:
        position.apply(learned.act(position.observe()))
    obs = position.observe()
    odds, worlds = NETWORK.hand_odds(obs), sample_worlds(obs, 3000, np.random.default_rng(1), network="learned")
    held = Counter(card for world in worlds for card in world.hands[1 - obs.seat])
    assert max(odds.values()) - min(odds.values()) > 0.15
    assert {card: held[card] / 3000 for card in odds} == pytest.approx(odds, abs=0.035)


def test_match_equity():
    assert [NETWORK.match_equity(lead, 0, dealer=True) for lead in (-1000, 0, 1)] == [0, 0.5, 1]
    assert 0.5 < NETWORK.match_equity(0, 6, dealer=True) < NETWORK.match_equity(9, 6, dealer=True) < 1
    assert NETWORK.match_equity(9, 6, dealer=True) == pytest.approx(1 - NETWORK.match_equity(-9, 6, dealer=False))
    with pytest.raises(InputError, match="months_left"):
        NETWORK.match_equity(0, 13, dealer=True)


def test_a_weights_file_is_used_and_a_bad_one_refused_at_once(tmp_path):
    obs = Round.deal(seed=1).observe()
    assert Network(shipped_weights(Rules())).action_values(obs) == NETWORK.action_values(obs)
    with pytest.raises(InputError, match=r"missing\.npz"):
        Network(tmp_path / "missing.npz")
