import numpy as np
import pytest

from koikoi import Cards, Round, Rules
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import clone, new, new_array
from koikoi.engine.observation import view_of
from koikoi.strategies.network import features, tactics
from koikoi.strategies.network.equity import set_scale
from koikoi.strategies.network.evaluation import NetworkEvaluator, position_value, reset
from koikoi.strategies.network.inputs import CONTEXT_ROWS, ROWS, RULE_ROWS, SHAPE_ROWS, TACTICS_ROWS
from koikoi.strategies.network.model import load_model
from koikoi.strategies.network.months import MONTH_ROWS, MONTHS
from koikoi.strategies.network.wants import Wants, near_cards, wants_of
from koikoi.strategies.training.plan import random_variants
from tests.strategies.positions import RULE_SETS, positions


@entry
def look(evaluator, wants, view, network, equity, rules):
    """Returns how many rows each of the slots after the months' has."""
    seat = view.player
    reset(evaluator, view, seat, network, equity, rules)
    position_value(evaluator, view, rules)
    facts = wants_of(evaluator.known, view, seat, equity.unit, rules)
    wants[0] = facts
    first = features._yaku_races(view, seat) + features._situation(view, seat, 0, 1)
    first = first + features._threats(view, seat, facts, facts)
    second = tactics._next_turns(view, seat, facts, facts)
    second = second + tactics._later_turns(view, seat, facts, facts)
    return np.array([values for _, values in first]), np.array([values for _, values in second])


def seen(position):
    evaluator, wants, model = new(NetworkEvaluator), new_array(Wants, 1), load_model(None, Rules())
    set_scale(equity := clone(model.equity), position.rules)
    widths = look(evaluator, wants, view_of(position.observe()), model.network, equity, options_of(position.rules))
    return evaluator, wants[0], widths


@pytest.mark.parametrize("rules", [*RULE_SETS.values(), *random_variants(6, 1)], ids=lambda rules: "")
def test_each_slot_keeps_to_its_own_rows(rules):
    for position in positions(rules, 8):
        evaluator, _, widths = seen(position)
        inputs, context = evaluator.accumulator.inputs, evaluator.context.rows[: evaluator.context.count]
        spans = (0, MONTH_ROWS, CONTEXT_ROWS), (TACTICS_ROWS, TACTICS_ROWS + 4 * tactics._KINDS_OF_MONTH, SHAPE_ROWS)
        for rows, sizes, (start, middle, end) in zip((inputs.rows, inputs.tactics), widths, spans, strict=True):
            months, others, ends = rows[: 2 * MONTHS], rows[2 * MONTHS :], middle + sizes.cumsum()
            assert ((start <= months) & (months < middle)).all()
            assert ((ends - sizes <= others) & (others < ends)).all()
            assert ends[-1] <= end
        assert all(CONTEXT_ROWS <= row < TACTICS_ROWS or SHAPE_ROWS <= row < ROWS for row in context)


def with_pile(pile, theirs="", **options):
    return Round.from_cards(["5a", "5b"], "5c", piles=[pile, theirs], month=4, rules=Rules(**options))


def test_the_plain_cards_of_a_month_are_alike_and_the_others_are_not():
    def rows(card):
        return seen(Round.from_cards([f"{card} 2a", "3a 4a"], "5a 6a"))[0].accumulator.inputs.tobytes()

    assert rows("1c") == rows("1d") != rows("1b")


@pytest.mark.parametrize(
    ("pile", "options", "raising", "large", "huge"),
    [
        ("1a 1c 3a 3c", {}, "8a 9a 12a", "8a 9a 12a", ""),
        ("3a 3c 8a 8c", {}, "1a 9a 12a", "1a 9a 12a", "9a"),
        ("3a 3c", {"yaku": {"hanami-zake": 1}}, "9a", "", ""),
        ("3a 3c 11a 11d", {"yaku": {"hanami-zake": {"void_with": "11a"}}}, "", "", ""),
        ("2a 2c", {"yaku": {"pair": {"cards": "2a 6c", "points": 9}}}, "6c", "6c", "6c"),
        ("4c 4d", {}, "4a 4b", "4a 4b", ""),
    ],
)
def test_a_pile_wants_what_its_rules_pay_for(pile, options, raising, large, huge):
    wants = seen(with_pile(pile, **options))[1]
    assert [wants.raising, wants.large, wants.huge] == [Cards(each).bits for each in (raising, large, huge)]


def test_two_plains_make_kasu_from_eight():
    assert seen(with_pile("1c 1d 2c 2d 3c 3d 6c 6d"))[1].in_pairs & Cards("7a 7c 7d 11d").bits == Cards("7c 7d").bits


def test_a_yaku_is_near_only_while_the_opponent_has_not_spoilt_it():
    wants, ribbons = seen(with_pile("1b 1c"))[1], Cards("2b 3b").bits
    assert [near_cards(wants, Cards(lost).bits) & ribbons for lost in ("7c 7d", "2b 2c")] == [ribbons, 0]


def test_the_points_of_the_yaku_are_inputs_and_their_scale_is_not():
    def rule_rows(**options):
        context = seen(with_pile("", **options))[0].context
        return [row - RULE_ROWS for row in context.rows[: context.count].tolist() if 0 <= row - RULE_ROWS < 3 * 14]

    tenfold = {name: 10 * points for name, points in Rules().yaku.items()}
    assert rule_rows() == rule_rows(yaku=tenfold, double_from=80) == []
    assert [rule_rows(yaku={"goko": points}) for points in (0, 7, 20)] == [[0], [1], [2, 2]]
