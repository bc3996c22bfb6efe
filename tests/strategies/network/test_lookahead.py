from itertools import permutations

import numpy as np
import pytest

from koikoi import Action, Cards, Round, Rules
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import new
from koikoi.engine.observation import view_of
from koikoi.strategies.base import stream_from
from koikoi.strategies.champion import Champion
from koikoi.strategies.learned import Learned
from koikoi.strategies.network.beliefs import Belief, form_belief, sample_hand
from koikoi.strategies.network.equity import MAX_LEAD
from koikoi.strategies.network.model import load_model
from tests.strategies.positions import RULE_SETS, positions


@entry
def sample_hands(belief, view, infers, stream, network, rules):
    form_belief(belief, view, infers, network, 1, rules)
    return np.array([sample_hand(belief, view, stream, rules) for _ in range(2000)])


def likely_hands(obs, infers=True):
    stream, network = stream_from(np.random.default_rng(1)), load_model(None, obs.rules).network
    return sample_hands(new(Belief), view_of(obs), infers, stream, network, options_of(obs.rules))


def test_an_opponent_who_left_the_cup_lying_is_unlikely_to_hold_its_month():
    position = Round.from_cards(
        ["1c 2c 4c 5c 6c 7c 10c 12c", "1d 2d 4d 5d 6d 7d 10d 12d"], "9a 3c 8c 11d 1b 2b 4b 5b", stock="12b"
    )
    position.apply("play 6c")
    holds = [
        (likely_hands(position.observe(), infers) & Cards("9b 9c 9d").bits != 0).mean() for infers in (True, False)
    ]
    assert holds[0] < 0.7 * holds[1]


def test_likely_hands_fit_what_forced_and_blind_play_showed():
    for position in positions(RULE_SETS["blind and forced"], 4):
        obs, lacking = position.observe(), set()
        replay = position.rewound()
        for event in filter(lambda event: event.action, position.history):
            field = {card.month for card in replay.field}
            if event.seat != obs.seat and event.action.kind == "play" and event.card.month not in field:
                lacking |= field
            replay.apply(event.action)
        hands = likely_hands(obs)
        assert (np.bitwise_count(hands) == obs.opponent_hand_size - len(obs.opponent_shown)).all()
        assert Cards.from_bits(np.bitwise_or.reduce(hands)) <= {
            card for card in obs.unseen if card.month not in lacking
        }


def test_a_last_call_is_worked_out_exactly():
    """Seven behind in the last month, with five in hand: only drawing to the moon can win the match."""
    taken = "1a 1b 1c 1d 2a 2b 2c 2d", "4a 4b 4c 4d 5a 5b 5c 5d"
    rules = Rules(yaku=dict.fromkeys(Rules().yaku, 0) | {"hanami-zake": 5, "tsukimi-zake": 5})
    setting = {"month": 12, "rules": rules, "score": (7, 0)}
    position = Round.from_cards(["6c", "3c 7c"], "3a 8a", piles=[taken[0], f"{taken[1]} 9a 9c"], stock="12c", **setting)
    position.apply("play 3c")
    obs = position.observe()
    # The opponent's card and draw come first, and either takes the moon if it is of its month.
    wins = [
        held.month != 8 and drawn.month != 8 and last.month == 8 for held, drawn, last in permutations(obs.unseen, 3)
    ]
    chances = Champion(infer=False).winning_chances(obs)
    assert chances[Action("stop")] == pytest.approx(0, abs=0.0005)
    assert chances[Action("koikoi")] == pytest.approx(np.mean(wins), abs=0.0005)


def share_overruled(sims, score):
    """How often the search departs from the network's first move of the last month."""
    deals = [deal for seed in range(100) if not (deal := Round.deal(seed=seed)).is_over]
    firsts = [Round.from_cards(deal.hands, deal.field, month=12, score=score).observe() for deal in deals]
    champion, learned = Champion(sims), Learned()
    champion.rng = np.random.default_rng(1)
    return np.mean([champion.act(obs) != learned.act(obs) for obs in firsts])


def test_the_search_overrules_the_network_only_with_a_budget_and_something_at_stake():
    assert 0.05 < share_overruled(1000, (0, 0)) < 0.5
    assert share_overruled(0, (0, 0)) == share_overruled(1000, (200, 0)) == 0


def test_match_equity():
    chances = load_model(None, Rules()).equity.chances[:, :, : 2 * MAX_LEAD + 1]
    assert chances[0, 0, MAX_LEAD - 1 : MAX_LEAD + 2].tolist() == [0, 0.5, 1]
    assert (np.diff(chances, axis=2) > -1e-6).all()
    assert np.allclose(chances[:, 0], 1 - chances[:, 1, ::-1], atol=1e-6)
    assert 0.5 < chances[12, 1, MAX_LEAD] < chances[1, 1, MAX_LEAD] < 0.65
    broke = load_model(None, Rules.preset("koikoi-japan")).equity.chances[5, 0]
    assert broke[MAX_LEAD - 60] == 0 < broke[MAX_LEAD - 58]
