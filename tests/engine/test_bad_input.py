"""Whatever a public call is handed, it works or raises a short `InputError`."""

from pathlib import Path

import numpy as np
import pytest

from koikoi import Action, Card, Cards, InputError, Match, Round, Rules, load_rules, score_pile

ODD_VALUES = [
    *(None, True, -1, 13, 2**31, 2**63, -(2**64), 10**5000, 1.5, float("nan"), 2j, np.int8(1), np.float64(1)),
    *("", " ", "13a", "1e", "\0", "a\0.toml", "\ud800.toml", "x" * 100_000, "./" + "x" * 100_000, b"1a", Path()),
    *([], [None], [[], []], [1, 2], ["1a", "1a"], [10**5000] * 2, {}, {1: 2}, {"goko": None}, {"1a"}, range(10**12)),
    *(object(), Rules, np.array([1, 2]), np.array([[0.5]]), np.array(["1a", "2a"])),
]
POSITION = {"hands": ["1a 2a", "3a 4a"], "field": "5a"}


def varying(function, usual, *others):
    """One call for each keyword of `function`."""
    return {
        f"{function.__qualname__}({name}=)": lambda value, name=name: function(**usual | {name: value})
        for name in (*usual, *others)
    }


CALLS = {
    "Card": Card,
    "Card <": lambda value: Card("1a").__lt__(value),
    "Cards": Cards,
    "in Cards": lambda value: value in Cards("1a"),
    "Cards.from_bits": Cards.from_bits,
    "Cards.of_month": Cards("1a").of_month,
    "Cards.of_kind": Cards("1a").of_kind,
    "Action": Action,
    "Rules.from_dict": Rules.from_dict,
    "Rules.preset": Rules.preset,
    "Round.apply": lambda value: Round.deal(seed=1).apply(value),
    "Round.observe": lambda value: Round.deal(seed=1).observe(value),
    "Match.apply": lambda value: Match(seed=1).apply(value),
    "Observation.captures": lambda value: Round.deal(seed=1).observe().captures(value),
    **varying(Rules().replace, {}, *Rules().to_dict()),
    **varying(load_rules, {}, "source", "months"),
    **varying(score_pile, {"cards": "1a"}, "rules", "month", "calls"),
    **varying(Match, {"seed": 1}, "rules", "months", "pair"),
    **varying(Round.deal, {"seed": 1}, "rules", "month", "dealer"),
    **varying(Round.from_cards, POSITION, "piles", "stock", "month", "dealer", "player", "calls", "score", "rules"),
}


@pytest.mark.parametrize("name", CALLS)
def test_odd_values(name):
    for value in ODD_VALUES:
        try:
            message = ""
            str(CALLS[name](value))
        except InputError as error:
            message = str(error)
        assert len(message) < 500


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
