import numpy as np
import pytest

from koikoi import Cards, Round
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import new
from koikoi.engine.observation import view_of
from koikoi.strategies.base import stream_from
from koikoi.strategies.learned import Learned
from koikoi.strategies.lookahead.hand_reading import HANDS_PER_SAMPLE, can_replay, correct_odds, sample_hands
from koikoi.strategies.network.beliefs import Belief, form_belief, sample_hand
from koikoi.strategies.network.evaluation import NetworkEvaluator, reset
from koikoi.strategies.network.model import load_model
from tests.strategies.positions import RULE_SETS, positions


@entry
def replayable(view, rules):
    return can_replay(view, rules)


@entry
def fill(hands, belief, view, evaluator, model, stream, rules, method):
    reset(evaluator, view, 1 - view.player, model.network, model.equity, rules)
    form_belief(belief, view, True, model.network, model.equity.unit, rules)
    if method == "corrected odds":
        correct_odds(belief, view, evaluator, rules)
    for sample in hands:
        if method == "replay":
            sample_hands(sample, belief, view, evaluator, stream, rules)
        else:
            for index in range(len(sample)):
                sample[index] = sample_hand(belief, view, stream, rules)


def likely_hands(obs, method, samples=20):
    hands, stream = np.zeros((samples, HANDS_PER_SAMPLE), np.int64), stream_from(np.random.default_rng(1))
    model, options = load_model(None, obs.rules), options_of(obs.rules)
    fill(hands, new(Belief), view_of(obs), new(NetworkEvaluator), model, stream, options, method)
    return hands.ravel()


def is_replayable(position):
    return replayable(view_of(position.observe()), options_of(position.rules))


def played_by_the_network(opponents_cards, deals):
    learned = Learned()
    for seed in range(deals):
        position = Round.deal(seed=seed)
        while not position.is_over and position.observe().opponent_hand_size > opponents_cards:
            position.apply(learned.act(position.observe()))
        if not position.is_over:
            yield position


@pytest.mark.parametrize("name", RULE_SETS)
def test_every_position_of_a_dealt_round_can_be_replayed(name):
    assert {is_replayable(position) for position in positions(RULE_SETS[name], 4)} == {True}


def test_a_position_that_was_typed_in_is_replayed_only_if_it_began_as_a_deal():
    dealt = Round.deal(seed=1)
    retyped = Round.from_cards(dealt.hands, dealt.field)
    late = Round.from_cards(["6c 4c", "3c 7c"], "3a 8a", piles=["1a 1b", "9a 9c"], stock="12c")
    assert not is_replayable(late)
    for position in (retyped, late):
        position.apply(position.legal_actions[0])
    assert is_replayable(retyped)
    assert not is_replayable(late)


def test_replayed_hands_fit_the_view():
    for position in positions(RULE_SETS["blind and forced"], 2):
        obs = position.observe()
        hands = likely_hands(obs, "replay", samples=1)
        assert (np.bitwise_count(hands) == obs.opponent_hand_size - len(obs.opponent_shown)).all()
        assert Cards.from_bits(np.bitwise_or.reduce(hands)) <= obs.unseen


def test_the_replay_finds_more_of_the_true_hand_than_the_odds_do():
    found = dict.fromkeys(("odds", "replay"), 0)
    for position in played_by_the_network(4, 200):
        truth = position.hands[1 - position.player].bits
        for method in found:
            found[method] += np.bitwise_count(likely_hands(position.observe(), method) & truth).mean()
    assert found["replay"] > 1.05 * found["odds"]


def test_corrected_odds_give_a_last_card_the_chances_that_resampling_does():
    gaps = {"odds": [], "corrected odds": []}
    for position in played_by_the_network(1, 60):
        shares = {
            method: np.bincount(np.log2(likely_hands(position.observe(), method, 200)).astype(int), minlength=48) / 3200
            for method in (*gaps, "replay")
        }
        for method, found in gaps.items():
            found.append(abs(shares[method] - shares["replay"]).sum())
    assert np.mean(gaps["corrected odds"]) < 0.5 * np.mean(gaps["odds"])
