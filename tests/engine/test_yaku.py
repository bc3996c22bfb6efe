import json

import pytest
from hypothesis import given

from koikoi import Cards, Rules, score_pile, yaku_totals
from tests import reference
from tests.engine.compare import examples, option_mixes, rngs

SIX_RIBBONS = "1b 2b 3b 6b 9b 10b"
NINE_PLAINS = "1c 1d 2c 2d 3c 3d 4c 4d 5c"


@examples(100)
@given(option_mixes, rngs)
def test_a_growing_pile_scores_as_the_reference_does_and_less_only_when_voided(options, rng):
    rules, month, calls = Rules(**options), rng.randint(1, 12), rng.choice([0, 0, 1, 4])
    cards, totals = rng.sample(reference.DECK, 48), []
    for size in range(49):
        score = score_pile(cards[:size], rules, month=month, calls=calls)
        assert score.yaku == reference.yaku_of(set(cards[:size]), options, month, calls)
        totals.append(score.total)
    if not calls:
        piles = [Cards(cards[:size]).bits for size in range(49)]
        assert yaku_totals(piles, rules, month=month).tolist() == totals
    assert totals == sorted(totals) or any("void_with" in table for table in rules.yaku_tables.values())


def test_the_cases_of_other_scorers(shared_data):
    cases = [json.loads(line) for line in (shared_data / "yaku-cases.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        changes = case.get("rules", {})
        scored = score_pile(case["cards"], Rules.from_dict(changes), month=case.get("month")).yaku
        assert scored.get(case["yaku"], 0) == case["points"], case


@pytest.mark.parametrize(
    ("cards", "options", "yaku"),
    [
        ("1a 3a 11a", {}, {}),
        ("1a 3a 8a 11a", {}, {"ame-shiko": 7}),
        ("1a 3a 8a 11a 12a", {"yaku": {"goko": 0}}, {"shiko": 8}),
        ("1a 3a 8a 11a 12a", {"yaku": {"sanko": 20}}, {"sanko": 20}),
        (SIX_RIBBONS, {}, {"aka-ao-tan": 10, "tan": 2}),
        (SIX_RIBBONS, {"yaku": {"aka-ao-tan": 0}}, {"aka-tan": 8, "ao-tan": 8, "tan": 2}),
        (SIX_RIBBONS, {"yaku": {"ao-tan": 9}}, {"ao-tan": 12, "tan": 2}),
        (SIX_RIBBONS, {"base": "nintendo"}, {"aka-ao-tan": 10}),
        (SIX_RIBBONS, {"base": "koikoi-japan"}, {"aka-tan": 5, "ao-tan": 5, "aka-ao-tan": 10, "tan": 2}),
        (f"{NINE_PLAINS} 2a 4a 5a 6a 9a", {}, {"tane": 1, "kasu": 1}),
        (f"{NINE_PLAINS} 2a 4a 5a 6a 9a", {"sake_cup": "either"}, {"tane": 1}),
        (f"{NINE_PLAINS} 3a 9a", {"sake_cup": "either"}, {"hanami-zake": 5, "kasu": 1}),
        (f"{NINE_PLAINS} 9a", {"sake_cup": "animal"}, {}),
        ("2a 4a 6a 7a 10a", {"stack_counts": False, "yaku": {"ino-shika-cho": 0}}, {"tane": 1}),
    ],
)
def test_yaku_that_exclude_or_add_to_each_other(cards, options, yaku):
    assert score_pile(cards, Rules.from_dict(options)).yaku == yaku


def test_seven_points_double_only_under_nintendo():
    presets = ("classic", "nintendo", "koikoi-japan")
    assert [score_pile("1a 3a 8a 11a", rules).points for rules in presets] == [7, 14, 7]
    assert [score_pile("1a 3a 8a 12a", rules).points for rules in presets] == [16, 16, 8]


def test_calls_under_koikoi_japan():
    assert [score_pile("3a 9a", "koikoi-japan", calls=calls).points for calls in range(6)] == [1, 4, 5, 6, 6, 9]
