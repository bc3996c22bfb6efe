"""A public call takes the odd values that make sense for it, and refuses all others with a short `InputError`."""

from pathlib import Path

import numpy as np
import pytest

from koikoi import Action, Card, Cards, InputError, Match, Observation, Round, Rules, load_rules, score_pile

ONE, NO_CARDS = np.int8(1), ["", " ", [], {}]
CARDS, FLAG, POINTS = [*NO_CARDS, {"1a"}, np.array(["1a", "2a"])], [True], [ONE, 13]
COUNT = [*POINTS, 2**31]
PAIR, TWO_EMPTY = [1, 2], [[], []]
ODD_VALUES = [
    *(
        *CARDS,
        *FLAG,
        *COUNT,
        PAIR,
        TWO_EMPTY,
        None,
        -1,
        2**63,
        -(2**64),
        10**5000,
        1.5,
        float("nan"),
        2j,
        np.float64(1),
    ),
    *("13a", "1e", "\0", "a\0.toml", "\ud800.toml", "x" * 100_000, "./" + "x" * 100_000, b"1a", Path()),
    *([None], ["1a", "1a"], [10**5000] * 2, {1: 2}, {"goko": None}, range(10**12)),
    *(object(), Rules, np.float64(1), np.array([1, 2]), np.array([[0.5]])),
]
TABLE = [NO_CARDS[-1]]
NUMERIC_OPTIONS = "koikoi_limit double_from oya_ken sake_after_koikoi start_points max_call_multiplier lucky_field"


def varying(function, usual, **accepted):
    """One call for each keyword of `function`, with the values that it accepts."""
    return {
        f"{function.__qualname__}({name}=)": (lambda value, name=name: function(**usual | {name: value}), values)
        for name, values in accepted.items()
    }


CALLS = {
    "Card": (Card, []),
    "Cards": (Cards, CARDS),
    "Cards.from_bits": (Cards.from_bits, COUNT + FLAG),
    "Cards.of_month": (Cards("1a").of_month, [ONE]),
    "Cards.of_kind": (Cards("1a").of_kind, []),
    "Action": (Action, []),
    "Rules.from_dict": (Rules.from_dict, TABLE),
    "Rules.preset": (Rules.preset, []),
    "Round.apply": (lambda value: Round.deal(seed=1).apply(value), []),
    "Round.observe": (Round.deal(seed=1).observe, [None, ONE]),
    "Match.apply": (lambda value: Match(seed=1).apply(value), []),
    "Observation.captures": (Round.deal(seed=1).observe().captures, []),
    "Observation.from_text": (Observation.from_text, []),
    **varying(Rules().replace, {}, **{name: FLAG * (type(each) is bool) for name, each in Rules().to_dict().items()}),
    **varying(Rules().replace, {}, **dict.fromkeys(NUMERIC_OPTIONS.split(), POINTS)),
    **varying(Rules().replace, {}, months=[ONE], yaku=TABLE, yaku_tables=TABLE),
    **varying(load_rules, {}, source=[], months=[None, ONE]),
    **varying(score_pile, {"cards": "1a"}, cards=CARDS, rules=[], month=[None, ONE], calls=[ONE]),
    **varying(Match, {"seed": 1}, seed=[None, *COUNT], rules=[], months=[None, ONE], pair=COUNT),
    **varying(Round.deal, {"seed": 1}, seed=[None, *COUNT], rules=[], month=[ONE], dealer=[ONE]),
    **varying(
        Round.from_cards,
        {"hands": ["1a 2a", "3a 4a"], "field": "5a"},
        hands=[],
        field=NO_CARDS,
        piles=[TWO_EMPTY],
        stock=NO_CARDS,
        month=[ONE],
        dealer=[ONE],
        player=[None],
        calls=[],
        score=[None, PAIR],
        rules=[],
    ),
    **varying(
        Observation.from_cards,
        {"hand": "1a 2a"},
        field=NO_CARDS,
        phase=[],
        pending=[None],
        history=["", " "],
        is_dealer=FLAG,
        colour=[],
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_odd_values(name):
    call, accepted = CALLS[name]
    for value in ODD_VALUES:
        if any(value is each for each in accepted):
            call(value)
        else:
            with pytest.raises(InputError, match=r"(?s)^.{10,500}$"):
                call(value)


def test_what_is_no_card_is_in_no_set_and_has_no_order():
    assert not any(value in Cards("1a") for value in ODD_VALUES if not isinstance(value, str))
    with pytest.raises(TypeError):
        sorted([Card("1a"), "2a"])


def test_the_largest_values_do_not_overflow():
    rules = Rules(
        koikoi_limit="unlimited", koikoi_bonus=True, field_multiplier=True, yaku=dict.fromkeys(Rules().yaku, 1000)
    )
    position = Round.from_cards(
        ["10c", "2c"], "10a 12a", piles=["1a 3a 8a 9a 6a 7a 1b 2b 3b", ""], stock="4c", calls=(12, 0),
        score=(10**8, 0), rules=rules,
    )  # fmt: skip
    position.apply("play 10c")
    assert position.outcome.score == (10**8 + 5001 * 10 * 2 * 2, 0)
