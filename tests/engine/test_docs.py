"""docs/rules.md and docs/python.md say what the code does."""

import dataclasses
import json
import re
import tomllib

import pytest

from koikoi import Cards, InputError, Rules, score_pile
from koikoi.engine.core import deck
from koikoi.engine.core.definitions import BUILT_IN
from koikoi.engine.core.options import RuleOptions
from tests.manual import blocks_of, text_of

RULES_PAGE = text_of("rules.md")
CLASSIC = dataclasses.asdict(RuleOptions())
ROWS = {
    name: [cell.strip() for cell in rest.split("|")]
    for name, rest in re.findall(r"^\| `([\w-]+)` \|(.*)\|$", RULES_PAGE, re.MULTILINE)
}


def test_the_rules_files():
    example, house, nintendo, japan = (Rules.from_dict(tomllib.loads(block)) for block in blocks_of("rules.md", "toml"))
    assert (example.nearest_preset(), nintendo, japan) == ("nintendo", *map(Rules.preset, ["nintendo", "koikoi-japan"]))
    assert score_pile("2a 4a 8b 3a 9a", house).yaku == {"hanami-zake": 5, "gotori": 5}


def row_of(yaku):
    """A yaku's row in the page's table."""
    kinds = {deck.BRIGHTS: "bright", deck.ANIMALS: "animal", deck.RIBBONS: "ribbon", deck.PLAINS | deck.CUP: "plain"}
    cards, also = Cards.from_bits(yaku.cards), Cards.from_bits(yaku.also)
    if yaku.cards in kinds:
        takes = f"{yaku.needs or len(cards)} {kinds[yaku.cards]}s"
    else:
        takes = (f"{also} and " if also else "") + (f"{yaku.needs} of " if yaku.needs else "") + str(cards)
    extras = f"1 for each other {kinds[yaku.extra_cards]}" if yaku.extra_cards else f"1 for each beyond {yaku.needs}"
    return [takes, str(yaku.points), extras if yaku.extras else ""]


def test_the_table_of_yaku_follows_their_definitions():
    of_cards = [yaku for yaku in BUILT_IN if yaku.cards]
    assert {yaku.name: ROWS[yaku.name] for yaku in of_cards} == {yaku.name: row_of(yaku) for yaku in of_cards}


def test_every_option_and_yaku_has_its_classic_value():
    values = CLASSIC | dict(Rules().yaku)
    assert {name: json.loads(cells[1].strip("`")) for name, cells in ROWS.items() if name in values} == values


@pytest.mark.parametrize("name", [name for name, value in CLASSIC.items() if type(value) is int])
def test_the_ranges(name):
    low, high = map(int, re.findall(r"\d+", ROWS[name][0].replace(",", "")))
    assert [getattr(Rules(**{name: value}), name) for value in (low, high)] == [low, high]
    for value in (low - 1, high + 1):
        with pytest.raises(InputError, match=name):
            Rules(**{name: value})
