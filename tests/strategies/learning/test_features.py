import numba
import numpy as np
import pytest

from koikoi import Round
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.records import new
from koikoi.engine.observation import view_of
from koikoi.strategies.learning import features
from koikoi.strategies.learning.months import MONTH_ROWS, MONTHS
from tests.strategies.positions import RULE_SETS, positions


@numba.njit
def encode(inputs, known, view, rules):
    """Returns how many rows each of the slots after the months' has."""
    seat = view.player
    features.encode(inputs, known, view, seat, rules)
    answers = features._yaku_races(view, seat) + features._situation(view, seat, 0)
    return np.array([values for _, values in answers + features._threats(view, seat, (0, 0, 0), (0, 0, 0))])


def rows_and_widths(position):
    inputs = new(features.Inputs)
    widths = encode(inputs, new(features.KnownPiles), view_of(position.observe()), options_of(position.rules))
    return inputs.rows.copy(), widths


@pytest.mark.parametrize("name", RULE_SETS)
def test_each_slot_keeps_to_its_own_rows(name):
    for position in positions(RULE_SETS[name], 30):
        rows, widths = rows_and_widths(position)
        ends = MONTH_ROWS + widths.cumsum()
        assert (rows[: 2 * MONTHS] < MONTH_ROWS).all()
        assert ((ends - widths <= rows[2 * MONTHS :]) & (rows[2 * MONTHS :] < ends)).all()
        assert ends[-1] <= features.SETTING_ROWS


def test_the_plain_cards_of_a_month_are_alike_and_the_others_are_not():
    def rows(card):
        return rows_and_widths(Round.from_cards([f"{card} 2a", "3a 4a"], "5a 6a"))[0].tolist()

    assert rows("1c") == rows("1d") != rows("1b")
