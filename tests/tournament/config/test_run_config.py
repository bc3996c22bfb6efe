import json

import pytest

from koikoi import InputError
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.config.lineup import MAX_MATCHES, MAX_PLAYERS, pairs_for
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import Sprt
from tests.tournament.runs import describe


def places(config):
    return [config.place_of(number) for number in range(1, config.matches + 1)]


def named(config):
    return [(config.names_of(pairing), pair, side) for pairing, pair, side in places(config)]


@pytest.mark.parametrize("gauntlet", [False, True])
def test_extensions_keep_every_match_number(gauntlet):
    first = describe("greedy", "random", "c=random", pairs=3, gauntlet=gauntlet)
    second = first.extended(parse_players(["d=random", "e=random"]))
    third = second.extended(parse_players(["f=random"]), pairs=5)
    assert named(second)[: first.matches] == named(first)
    assert named(third)[: second.matches] == named(second)
    assert len(set(places(third))) == third.matches == 10 * (5 if gauntlet else 15)
    assert [third.number_of(*place) for place in places(third)] == list(range(1, third.matches + 1))


def test_a_configuration_survives_json():
    config = describe(rules="nintendo", sprt=Sprt(-2, 3), move_time=0.5, memory=100).extended(pairs=20)
    assert RunConfig.from_dict(json.loads(json.dumps(config.to_dict()))) == config


def test_an_odd_number_of_matches_is_rounded_up():
    assert [pairs_for(matches) for matches in (1, 2, 3)] == [1, 1, 2]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: describe("greedy"), "2 to 100 players"),
        (lambda: describe(*["random"] * (MAX_PLAYERS + 1)), "100"),
        (lambda: describe("greedy", "random", "random", pairs=MAX_MATCHES // 2), "at most 100,000,000 matches"),
        (lambda: describe(pairs=5).extended(pairs=4), "10 matches a pairing already"),
        (lambda: describe().extended(parse_players(["greedy"])), "a name of its own"),
        (lambda: describe(pairs=5).place_of(11), "from 1 to 10"),
        (lambda: pairs_for(0), "from 1 to"),
    ],
)
def test_limits(make, message):
    with pytest.raises(InputError, match=message):
        make()
