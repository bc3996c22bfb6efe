"""The engine and the reference agree at every step."""

import random
from collections import Counter

import pytest
from hypothesis import given

from koikoi import Match, Round, Rules
from tests import reference
from tests.engine.compare import (
    action_of,
    assert_same_round,
    cards_of,
    choose,
    deal_both,
    examples,
    mix_options,
    option_mixes,
    rngs,
    seeds,
    steps,
)


@pytest.mark.parametrize("name", reference.PRESETS)
def test_presets(name):
    assert Rules.preset(name).to_dict() == Rules().to_dict() | reference.PRESETS[name]


@examples(200)
@given(option_mixes, rngs)
def test_rounds(options, rng):
    played, model = deal_both(options, rng)
    for _ in steps(played, model, rng):
        assert_same_round(played, model)


def test_long_rounds_reach_the_rare_rules():
    rng, reached = random.Random(1), Counter()
    for _ in range(400):
        options = mix_options(rng) | {"koikoi_limit": "unlimited", "blind_match": True}
        played, model = deal_both(options, rng)
        while not model.ending:
            legal = model.legal_actions()
            keen = [action for action in legal if action[0] in ("koikoi", "keep")]
            action = keen[0] if keen else reference.greedy(model)
            model.apply(action)
            played.apply(action_of(action))
        assert_same_round(played, model)
        reached["an empty stock"] += not model.stock
        reached["a fourth call's bonus"] += options["koikoi_bonus"] and model.calls[model.winner or 0] >= 4
        reached["a total that fell after a call"] += model.total(0) < model.called_on[0]
        reached["a lucky field"] += model.lucky_field
        reached["exhaustion after a call"] += model.ending == "exhausted" and any(model.calls)
    assert min(reached.values()) > 0, reached


@examples(40)
@given(option_mixes, seeds, rngs)
def test_matches(options, seed, rng):
    match = Match(Rules(**options), seed=seed)
    tally = reference.Match(options, match.rounds[0].dealer)
    while not tally.over:
        hands, field, stock = cards_of(match.rounds[tally.month - 1].rewound())
        assert not reference.must_redeal(hands, field, options)
        model = tally.start(hands, field, stock)
        while not model.ending:
            assert (match.is_over, match.player, list(match.score)) == (False, model.player, tally.scores)
            action = choose(model, rng)
            model.apply(action)
            match.apply(action_of(action))
        assert_same_round(match.rounds[tally.month - 1], model)
        tally.finish(model)
    first, second = tally.scores
    assert (match.is_over, len(match.rounds), match.score) == (True, tally.month - 1, (first, second))
    assert match.winner == (None if first == second else int(second > first))


LUCKY_HANDS = {
    "teshi": ("1a 1b 1c 1d 2a 3a 4a 5a", "6a 6b 6c 6d 2b 3b 4b 5b"),
    "kuttsuki": ("1a 1b 2a 7a 7b 2c 8a 8b", "6a 6b 9a 9b 10a 10b 11a 11b"),
    "plain": ("1a 1b 1c 2a 3a 4a 5a 7a", "6a 6b 6c 2b 3b 4b 5b 9a"),
}


@pytest.mark.parametrize("first", LUCKY_HANDS)
@pytest.mark.parametrize("second", LUCKY_HANDS)
@examples(8)
@given(options=option_mixes)
def test_lucky_hands_and_what_follows(first, second, options):
    options = options | {"redeal_teshi": False, "redeal_kuttsuki": False}
    hands = [LUCKY_HANDS[first][0].split(), LUCKY_HANDS[second][1].split()]
    field = ["3c", "4c", "5c", "8c", "9c", "10c", "11c", "12a"]
    played = Round.from_cards(hands, field, dealer=1, rules=Rules(**options))
    tally = reference.Match(options, 1)
    model = tally.start(*cards_of(played))
    assert_same_round(played, model)
    if model.ending:
        tally.finish(model)
        outcome = played.outcome
        assert (list(outcome.score), outcome.next_dealer, outcome.ends_match) == (
            tally.scores,
            tally.dealer,
            tally.over,
        )
        assert outcome.yaku == tuple(
            {name: points} if points else {} for name, points in zip((first, second), model.points, strict=True)
        )
