import itertools
import operator
import pickle

import pytest

from koikoi import Action, Card, Cards, InputError, Kind
from tests import reference
from tests.engine.compare import names


def test_the_deck():
    deck = Cards(reference.DECK)
    kinds = [reference.BRIGHTS, reference.ANIMALS, reference.RIBBONS, reference.PLAINS]
    assert [names(deck.of_kind(kind)) for kind in Kind] == kinds
    assert [(card.name, card.month) for card in deck] == list(reference.MONTH.items())


def test_spellings():
    assert Card(" 8A ") is Card("8a") is pickle.loads(pickle.dumps(Card("8a")))
    assert Action(" PLAY  8A") is Action("play 8a") is not Action("pick 8a")
    assert Action("Koi-Koi") is Action("koikoi")
    assert Cards("12D, 1a") == Cards([Card("1a"), "12d"])


def test_cards_are_a_set():
    first, second = Cards("10a 1a 2a"), Cards("2a 3a")
    assert [str(each) for each in (first & second, first | second, first - second)] == ["2a", "1a 2a 3a 10a", "1a 10a"]
    assert ("1a" in first, "3a" in first, first.of_month(2) <= second) == (True, False, True)
    assert hash(first) == hash(frozenset(first))


@pytest.mark.parametrize("name", ["and_", "or_", "sub", "xor", "le", "lt", "ge", "gt", "eq", "ne", "isdisjoint"])
def test_each_operator_is_a_frozensets(name):
    operate = getattr(operator, name, lambda left, right: left.isdisjoint(right))
    for left, right in itertools.product(map(Cards, ["", "1a", "1a 12d", "2b 12d"]), repeat=2):
        expected = operate(frozenset(left), frozenset(right))
        assert operate(left, right) == operate(left, set(right)) == operate(frozenset(left), right) == expected


def test_names_will_do_for_the_other_set():
    assert Cards("1a 2a") & {"1a", "3a"} == {"1a", "3a"} & Cards("1a 2a") == Cards("1a")
    assert Cards("1a") | ["2a"] == Cards("1a 2a") != {"1a", "2a", 3}


def test_a_card_named_twice_is_refused():
    with pytest.raises(InputError, match="1a is named twice"):
        Cards("1a 1A")
