"""An observation holds all that its player knows, nothing else, and cannot be changed."""

import contextlib
import pickle
import random

import numpy as np
import pytest
from hypothesis import given

from koikoi import Cards, IllegalActionError, Observation, Round, Rules
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from tests import reference
from tests.engine.compare import (
    action_of,
    cards_of,
    deal_both,
    examples,
    mix_options,
    names,
    option_mixes,
    pair_of,
    rngs,
    steps,
)

PUBLIC = [name for name in dir(Observation) if isinstance(getattr(Observation, name), property) and name[0] != "_"]


def facts_of(seen):
    return {name: getattr(seen, name) for name in PUBLIC}


def with_hidden_cards_shuffled(played, seat, rng):
    """The same moves from a deal that differs only in what `seat` has not seen; None if that deal forbids them."""
    unseen = sorted(names(played.observe(seat).unseen))
    swap = dict(zip(unseen, rng.sample(unseen, len(unseen)), strict=True))
    hands, field, stock = cards_of(played.rewound())
    hands, stock = [[swap.get(card, card) for card in hand] for hand in hands], [swap.get(card, card) for card in stock]
    options = played.rules.to_dict()
    if reference.must_redeal(hands, field, options) or any(reference.lucky_points(hand, options) for hand in hands):
        return None
    twin = Round.from_cards(hands, field, stock=stock, month=played.month, dealer=played.dealer, rules=played.rules)
    with contextlib.suppress(IllegalActionError):  # under forced_match
        for event in played.history:
            if event.action:
                twin.apply(event.action)
        return twin
    return None


def twins(count, every=1):
    """Pairs of observations of one seat, from rounds that differ in the opponent's hand."""
    rng, found = random.Random(4), 0
    while found < count:
        played, model = deal_both(mix_options(rng), rng)
        for _ in steps(played, model, rng):
            seat = rng.randrange(2)
            twin = (
                model.ending != "lucky" and not rng.randrange(every) and with_hidden_cards_shuffled(played, seat, rng)
            )
            if twin and twin.hands != played.hands:
                found += 1
                yield played.observe(seat), twin.observe(seat)


def test_hidden_cards_leave_no_trace():
    for seen, twin in twins(400):
        assert pickle.dumps(seen) == pickle.dumps(twin)
        assert facts_of(seen) == facts_of(twin)


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_no_built_in_moves_by_hidden_cards(name):
    strategy = builtin_class(name)()

    def move(seen):
        strategy.rng = np.random.default_rng(5)
        return strategy.act(seen)

    decisions = [pair for pair in twins(40, every=5) if pair[0].legal_actions]
    assert [move(seen) for seen, _ in decisions] == [move(twin) for _, twin in decisions] != []


@examples(50)
@given(option_mixes, rngs)
def test_what_a_seat_sees(options, rng):
    played, model = deal_both(options, rng)
    dealt = [set(hand) for hand in model.hands]
    for _ in steps(played, model, rng):
        for seat, other in ((0, 1), (1, 0)):
            seen, lucky = (
                played.observe(seat),
                model.ending == "lucky" and model.points[other] and not model.lucky_field,
            )
            shown = model.hands[other] - (set() if lucky else dealt[other])
            assert (names(seen.hand), names(seen.field)) == (model.hands[seat], model.field)
            assert (names(seen.pile), names(seen.opponent_pile)) == (model.piles[seat], model.piles[other])
            assert (names(seen.opponent_shown), seen.opponent_hand_size) == (shown, len(model.hands[other]))
            assert names(seen.unseen) == set(model.stock) | model.hands[other] - shown
            assert (seen.stock_size, seen.is_dealer) == (len(model.stock), model.dealer == seat)
            assert (seen.calls, seen.opponent_calls) == (model.calls[seat], model.calls[other])
            assert (seen.yaku, seen.opponent_yaku) == (model.yaku(seat), model.yaku(other))
            assert seen.stop_points == (model.stop_points(seat) if model.total(seat) else 0)
            assert bool(seen.legal_actions) == (seat == model.player and not model.ending)
            captured = [card.name for event in seen.history if event.seat == seat for card in event.captured]
            assert sorted(captured) == sorted(model.piles[seat])


@examples(50)
@given(option_mixes, rngs)
def test_captures(options, rng):
    played, model = deal_both(options, rng)
    for _ in steps(played, model, rng):
        for action in played.legal_actions:
            verb, card = pair_of(action)
            expected = {card, model.pending} if verb == "pick" else set()
            if verb == "play" and model.matches(card):
                expected = model.matches(card) | {card}
            assert names(played.observe().captures(action)) == expected


CONDITIONS = ("void_with", "needs_other_yaku")


def holds(cards, name, options, month):
    """Whether the reference scores a yaku when no other can stand in its way."""
    alone = options | {"yaku": dict.fromkeys(options["yaku"], 0) | {name: 1}}
    table = {key: value for key, value in reference.table_of(name, options).items() if key not in CONDITIONS}
    return name in reference.yaku_of(cards, alone | {"yaku_tables": {name: table}}, month)


@examples(30)
@given(option_mixes, rngs)
def test_progress(options, rng):
    played, model = deal_both(options, rng)
    for _ in steps(played, model, rng):
        if rng.random() < 0.7 and not model.ending:
            continue
        mine, free = model.piles[0], set(reference.DECK) - model.piles[0] - model.piles[1]
        progress = played.observe(0).progress
        assert progress == played.observe(1).opponent_progress
        assert set(progress) == {name for name, points in options["yaku"].items() if points} - {"teshi", "kuttsuki"}
        for name, toward in progress.items():
            wanted = sorted(names(toward.wanted), key=lambda card: card != reference.RAIN_MAN)
            assert set(wanted) <= free
            table = reference.table_of(name, options)
            voided = mine & set(table.get("void_with", "").split())
            assert toward.possible == (holds(mine | free, name, options, model.month) and not voided)
            assert (toward.missing == 0) == holds(mine, name, options, model.month)
            if table.get("any_month"):  # the nearest month first
                wanted.sort(key=lambda card: (sum(other[:-1] == card[:-1] for other in free), card[:-1]))
            if toward.possible and toward.missing:
                assert holds(mine | set(wanted[: toward.missing]), name, options, model.month)
                assert not holds(mine | set(wanted[: toward.missing - 1]), name, options, model.month)


def test_a_bot_cannot_change_what_it_was_handed():
    played = Round.from_cards(["3c 1c", "2c 4c"], "3a", piles=["9a", ""], stock="12d")
    played.apply("play 3c")
    seen = played.observe()
    before, position = facts_of(played.observe()), str(played)
    for name in PUBLIC:
        with pytest.raises(AttributeError):
            setattr(seen, name, None)
        if isinstance(getattr(seen, name), dict):
            getattr(seen, name).clear()
    for target, name in [(seen.hand, "bits"), (seen.legal_actions[0], "code"), (seen.rules, "months")]:
        with pytest.raises(AttributeError):
            setattr(target, name, 1)
    with pytest.raises(TypeError):
        seen.rules.yaku["goko"] = 99
    with pytest.raises(TypeError):
        seen._state[0] = 0
    assert (facts_of(seen), str(played), seen.rules) == (before, position, Rules())


def test_an_observation_stays_as_the_round_goes_on():
    played, model = deal_both(reference.CLASSIC, random.Random(1))
    seen = played.observe()
    played.apply(action_of(model.legal_actions()[0]))
    assert (seen.hand, seen.history) == (Cards(model.hands[model.player]), ())
