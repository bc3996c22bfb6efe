import numpy as np
import pytest

from koikoi import Cards, InputError, Round, Rules, deal_many, playable_cards, random_rounds, score_pile, yaku_totals
from koikoi.engine.core.moves import lead
from koikoi.engine.core.state import LUCKY
from tests.engine.compare import OUTSIDE_THE_LANES, state_of


def names(bits):
    return {card.name for card in Cards.from_bits(bits)}


def test_random_rounds_give_the_check_figures():
    played = random_rounds(3_000_000, seed=1)
    assert played.lucky.mean() == pytest.approx(0.0119, abs=0.0003)
    assert played.exhausted[~played.lucky].mean() == pytest.approx(0.0396, abs=0.0005)
    assert abs(played.lead[~played.lucky]).mean() == pytest.approx(7.437, abs=0.02)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(yaku={"goko": 500}), Rules(lucky_field=3, redeal_field_triple=True, field_multiplier=True)]
)
def test_random_rounds_have_the_cards_of_deal_many(rules):
    dealt, played = deal_many(1000, rules, seed=1), random_rounds(1000, rules, seed=1)
    for game, (hands, field) in enumerate(zip(dealt.hands, dealt.field, strict=True)):
        state = state_of(Round.from_cards(list(map(Cards.from_bits, hands)), Cards.from_bits(field), rules=rules))
        assert played.lucky[game] == (state.ending == LUCKY)
        assert played.lead[game] == lead(state, 0) if played.lucky[game] else played.lead[game] % state.multiplier == 0


def test_random_rounds_played_singly_give_the_check_figures():
    played = random_rounds(200_000, OUTSIDE_THE_LANES, seed=1)
    assert played.exhausted[~played.lucky].mean() == pytest.approx(0.0396, abs=0.002)
    assert abs(played.lead[~played.lucky]).mean() == pytest.approx(7.437, abs=0.08)


@pytest.mark.parametrize("preset", ["classic", "koikoi-japan"])
def test_deals_are_fair_and_never_void(preset):
    dealt = deal_many(20_001, preset, seed=1)
    places = np.column_stack([dealt.hands, dealt.field])
    assert (np.bitwise_count(places) == 8).all()
    assert (np.bitwise_count(np.bitwise_or.reduce(places, axis=1)) == 24).all()
    assert (places[..., None] >> np.arange(48) & 1).mean(axis=0) == pytest.approx(1 / 6, abs=0.012)
    whole_months = (places[..., None] >> np.arange(0, 48, 4) & 15 == 15).any(axis=(0, 2))
    assert whole_months.tolist() == [preset == "classic", preset == "classic", False]


@pytest.mark.parametrize("rules", ["classic", "nintendo", "koikoi-japan", Rules(sake_cup="either")])
def test_totals_agree_with_single_piles(rules):
    piles = np.random.default_rng(1).integers(0, 2**48, (7, 43))
    expected = [[score_pile(Cards.from_bits(pile), rules, month=3).total for pile in row] for row in piles]
    assert yaku_totals(piles, rules, month=3).tolist() == expected


def test_playable_cards():
    hands, fields = [Cards("1a 2a").bits] * 2, [Cards("2c 3c").bits, Cards("4c").bits]
    for forced, first in ((False, {"1a", "2a"}), (True, {"2a"})):
        legal, capturing = playable_cards(hands, fields, Rules(forced_match=forced))
        assert list(map(names, legal)) == [first, {"1a", "2a"}]
        assert list(map(names, capturing)) == [{"2a"}, set()]


def test_empty_batches():
    assert random_rounds(0).lead.size == deal_many(0).field.size == yaku_totals([]).size == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: random_rounds(-1),
        lambda: deal_many(10**12),
        lambda: yaku_totals([1 << 48]),
        lambda: yaku_totals([1.5]),
        lambda: yaku_totals([1], month=13),
        lambda: playable_cards([1, 2], [4]),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()
