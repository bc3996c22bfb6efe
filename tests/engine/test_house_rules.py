"""House rules and yaku of one's own, by worked examples."""

import pickle
import tomllib

import pytest

from koikoi import InputError, Round, Rules, deal_many, score_pile
from koikoi.engine.core.deck import has_triple, has_whole_month
from koikoi.engine.core.scoring import has_four_pairs
from tests import reference

GOTORI = '[yaku.gotori]\ncards = "2a 4a 8b"\nneeds = 3\npoints = 5\nextras = false'
RAIN = '[yaku.hanami-zake]\nvoid_with = "11a"'
SOBER = "[yaku]\nhanami-zake.needs_other_yaku = true\ntsukimi-zake.needs_other_yaku = true"
UNDOUBLED = 'double_after_koikoi = false\nkoikoi_limit = "unlimited"\n'


def rules_of(text):
    return Rules.from_dict(tomllib.loads(text))


@pytest.mark.parametrize(
    ("text", "pile", "calls", "points"),
    [
        (UNDOUBLED + 'call_multiplier = "both"', "1a 3a 8a", (1, 1), 15),
        ('koikoi_limit = "unlimited"\ncall_multiplier = "own"', "1b 2b 3b", (2, 1), 30),
        (
            UNDOUBLED + 'call_multiplier = "opponent"\nmax_call_multiplier = 4',
            "1c 1d 2c 2d 3c 3d 4c 4d 5c 5d",
            (0, 5),
            4,
        ),
        (RAIN, "3a 9a 11a", (0, 0), 0),
        (RAIN, "3a 9a 11b", (0, 0), 5),
        ('[yaku.tsukimi-zake]\nvoid_with = "12a 12b 12c 12d"', "3a 8a 9a 12c", (0, 0), 5),
        (SOBER, "3a 8a 9a", (0, 0), 0),
        (SOBER, "1a 3a 8a 9a", (0, 0), 30),
        ("[yaku.aka-tan]\nextras = false", "1b 2b 3b 4b", (0, 0), 5),
        ("[yaku.aka-tan]\nextras = false", "2a 6a 7a 10a", (0, 0), 6),
        ("set_extras = false\n[yaku.aka-tan]\nextras = true", "1b 2b 3b 4b", (0, 0), 6),
        ("[yaku.tsukifuda]\nany_month = true", "4a 4b 4c 4d 5a 5b 5c 5d", (0, 0), 16),
        ("[yaku.kasu]\nneeds = 3", "1c 1d 2c 2d", (0, 0), 2),
        (GOTORI, "2a 4a 8b", (0, 0), 5),
        ('[yaku.birds]\ncards = "1a 2a 4a 8b 11b"\nneeds = 3\npoints = 2\nextras = true', "1a 2a 4a 8b", (0, 0), 3),
    ],
)
def test_what_a_stop_pays(text, pile, calls, points):
    assert score_pile(pile, rules_of(text), calls=calls[0], opponent_calls=calls[1]).points == points


def test_after_a_fall_the_choice_needs_more_than_was_called_on():
    place = {
        "piles": ["3a 9a 11a 1b 2b", ""],
        "calls": (1, 0),
        "stock": "12d",
        "rules": rules_of("koikoi_limit = 2\n" + RAIN),
    }
    for called_on, phase in [(None, "play"), ((5, 0), "play"), ((4, 0), "stop-or-call")]:
        position = Round.from_cards(["3c 6c", "7c 8c"], "3b", called_on=called_on, **place)
        position.apply("play 3c")
        assert (position.yaku[0], position.phase) == ({"aka-tan": 5}, phase)


@pytest.mark.parametrize("called_on", [(4, 0), (5, 1)])
def test_a_total_at_a_call_that_cannot_be(called_on):
    with pytest.raises(InputError, match=r"called on [41]"):
        Round.from_cards(["3c", "7c"], "3b", piles=["3a 9a", ""], calls=(1, 0), called_on=called_on)


@pytest.mark.parametrize(("rule", "dealer"), [("winner", 1), ("loser", 0), ("alternate", 0)])
def test_a_lucky_field_comes_before_a_lucky_hand_and_is_the_dealers_win(rule, dealer):
    hands, field = ["1a 1b 1c 1d 2a 3a 4a 5a", "2b 3b 4b 5b 6b 7b 8b 9b"], "12a 12b 12c 12d 11a 10a 9a 8a"
    rules = Rules(lucky_field=7, field_multiplier=True, redeal_teshi=True, next_dealer=rule)
    outcome = Round.from_cards(hands, field, dealer=1, rules=rules).outcome
    assert (outcome.ending, outcome.winner, outcome.points, outcome.yaku) == ("lucky", 1, (0, 7), ({}, {}))
    assert outcome.next_dealer == dealer


def test_four_pairs_that_come_about_in_play_are_no_lucky_field():
    assert not Round.from_cards(["6c", "7c"], "1a 1b 2a 2b 3a 3b 4a 4b", rules=Rules(lucky_field=6)).is_over


def test_what_is_dealt_again():
    def seen(**options):
        deals = deal_many(4000, Rules(**options), seed=1)
        fields, hands = deals.field.tolist(), deals.hands.ravel().tolist()
        return any(map(has_triple, fields)), any(map(has_four_pairs, hands)), any(map(has_whole_month, fields))

    assert seen() == (True, True, False)
    assert seen(redeal_field_triple=True) == (False, True, False)
    assert seen(redeal_kuttsuki=True) == (True, False, False)
    assert seen(redeal_field_triple=True, lucky_field=6) == (True, True, True)


def test_the_dict_keeps_points_apart_from_tables():
    rules = rules_of(f'next_dealer = "loser"\n{GOTORI}\n{RAIN}')
    assert rules.to_dict() == Rules().to_dict() | {
        "next_dealer": "loser",
        "yaku": reference.CLASSIC["yaku"] | {"gotori": 5},
        "yaku_tables": {"hanami-zake": {"void_with": "11a"}, "gotori": {"cards": "2a 4a 8b", "needs": 3}},
    }
    assert pickle.loads(pickle.dumps(rules)) == rules != rules.replace(yaku={"gotori": {"needs": 2}})


def test_a_change_keeps_what_it_does_not_name():
    rules = rules_of(f'base = "koikoi-japan"\n{GOTORI}\n{RAIN}').replace(yaku={"Gotori": 3})
    assert score_pile("2a 4a 8b 3a 9a", rules).yaku == {"hanami-zake": 1, "gotori": 3}
    assert rules.replace(yaku={"hanami-zake": 9}).yaku_tables == rules.yaku_tables
    assert rules_of("[yaku.tane]\nneeds = 5\nextras = true\nvoid_with = ''") == Rules()
    undone = rules.replace(**Rules().changes_from(rules))
    assert undone.changes_from(Rules()) == {"yaku": {"gotori": {"points": 0, "cards": "2a 4a 8b", "needs": 3}}}
