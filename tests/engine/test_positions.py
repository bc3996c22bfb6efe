"""Positions by card name: real ones are accepted, odd ones are refused or play out safely."""

import copy
import pickle
import random

import pytest
from hypothesis import given

from koikoi import IllegalActionError, InputError, Match, Round, Rules
from tests import reference
from tests.engine.compare import (
    action_of,
    assert_same_round,
    deal_both,
    examples,
    mix_options,
    option_mixes,
    rngs,
    steps,
)


def set_up(model):
    place = {"piles": model.piles, "stock": model.stock, "calls": model.calls, "player": model.player}
    rules = Rules(**model.rules)
    if any("void_with" in table for table in rules.yaku_tables.values()):
        place["called_on"] = model.called_on
    return Round.from_cards(model.hands, model.field, month=model.month, dealer=model.dealer, rules=rules, **place)


@examples(50)
@given(option_mixes, rngs)
def test_a_position_from_real_play_can_be_typed_in(options, rng):
    played, model = deal_both(options | {"field_multiplier": False}, rng)  # the dealt field cannot be typed in
    for _ in steps(played, model, rng):
        if model.step == "play" and not model.ending and rng.random() < 0.3:
            if any(reference.shape(hand)[-1:] == [4] or reference.shape(hand) == [2] * 4 for hand in model.hands):
                continue  # kept cards can make a hand look lucky
            branch = copy.deepcopy(model)
            typed = set_up(branch)
            assert typed.turn == played.turn
            for _ in steps(typed, branch, rng):
                pass
            assert_same_round(typed, branch)


def odd_position(rng):
    cards, size = iter(rng.sample(reference.DECK, 48)), rng.randint(0, 9)

    def take(number):
        return [card for _, card in zip(range(number), cards, strict=False)]

    return {
        "hands": [take(size), take(rng.choice([size, size, size + 1, rng.randint(0, 9)]))],
        "field": take(rng.choice([0, 3, 8, rng.randint(0, 24)])),
        "piles": [take(rng.choice([0, 0, 3, rng.randint(0, 20)])) for _ in range(2)],
        "stock": take(rng.randint(0, 5)),
        "month": rng.randint(1, 12),
        "dealer": rng.randrange(2),
        "player": rng.choice([None, None, 0, 1]),
        "calls": [rng.choice([0, 0, 0, 0, 1, 12]) for _ in range(2)],
        "score": [rng.choice([0, 5, -(10**8), 10**8]) for _ in range(2)],
    }


def test_odd_positions_are_refused_or_play_out():
    rng, accepted = random.Random(0), 0
    rule_sets = [Rules(**mix_options(rng)) for _ in range(100)]
    for rules in rule_sets * 25:
        try:
            position = Round.from_cards(**odd_position(rng), rules=rules)
        except InputError:
            continue
        accepted += 1
        while not position.is_over:
            assert position.observe().stock_size == len(position.stock)
            legal = position.legal_actions
            position.apply(rng.choice([each for each in legal if each.kind in ("keep", "koikoi")] or legal))
        places = [*position.hands, *position.piles, position.field, position.stock]
        assert sorted(card.index for place in places for card in place) == list(range(48))
        assert position.turn <= 24
        assert min(position.outcome.points) >= 0
    assert 200 < accepted < 2300


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"field": "1a"}, "1a is in the field and in seat 0's hand"),
        ({"field": "5a 5b 5c 5d"}, "all four cards of a month"),
        ({"hands": ["1a 2a 3a", "4a"]}, "cannot be to move"),
        ({"hands": ["", ""]}, "has no card"),
        ({"hands": ["1a 1b 1c 1d", "2a 3a 4a 5a"]}, "a lucky hand is never played"),
        ({"hands": ["1a 2a 3a 4a 5a 6a 7a 8a 9a", "1b"]}, "at most 8 cards"),
        ({"calls": (1, 0)}, "has no yaku"),
        ({"piles": ["8a 9a", ""]}, "must have called"),
        ({"piles": ["8a 9a", ""], "calls": (2, 0)}, "koikoi_limit"),
        ({"hands": "1a 2a"}, "must be a pair"),
    ],
)
def test_an_impossible_position_says_why(changes, reason):
    with pytest.raises(InputError, match=reason):
        Round.from_cards(**{"hands": ["1a 2a", "3a 4a"], "field": "12c"} | changes)


@pytest.mark.parametrize("make", [Round.deal, Match])
def test_an_illegal_action_changes_nothing(make):
    game = make(seed=3)
    before = str(game)
    for action in ["stop", "keep", "pick 1a", *(f"play {card}" for card in game.observe().field)]:
        with pytest.raises(IllegalActionError, match="the legal actions are: play"):
            game.apply(action)
    assert str(game) == before


@pytest.mark.parametrize("make", [Round.deal, Match])
@pytest.mark.parametrize(
    "duplicate", [lambda game: game.copy(), copy.copy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_goes_its_own_way(make, duplicate):
    game = make(seed=3)
    game.apply(game.legal_actions[0])
    twin, before = duplicate(game), str(game)
    twin.apply(twin.legal_actions[0])
    assert str(game) == before != str(twin)
    game.apply(game.legal_actions[0])
    assert str(game) == str(twin)


def test_rewinding_gives_the_deal_back():
    played, model = deal_both(reference.CLASSIC, random.Random(2))
    played.apply(action_of(model.legal_actions()[0]))
    assert_same_round(played.rewound(), model)


@pytest.mark.parametrize("month", range(1, 13))
def test_a_pile_may_hold_the_month(month):
    other, pile = month % 12 + 1, [f"{month}{letter}" for letter in "abcd"]
    position = Round.from_cards([f"{other}c", f"{other}d"], "", piles=[pile, ""], calls=(1, 0), month=month)
    assert position.yaku[0] == {"tsukifuda": 4}
