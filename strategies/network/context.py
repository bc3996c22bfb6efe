"""The inputs that stay the same all round: the rules, and what is at stake in the match."""

import math
from typing import Annotated

import numpy as np

from koikoi.engine.core.definitions import ANY_MONTH, BUILT_IN, HANAMI_ZAKE, TESHI, TSUKIFUDA, TSUKIMI_ZAKE
from koikoi.engine.core.options import CUP_BOTH, CUP_EITHER, NEVER, OPPONENT_CALLS, OWN_CALLS, Options
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record
from koikoi.strategies.network.equity import SIDE, worth_span
from koikoi.strategies.network.inputs import CHANCE_ROWS, MONTHS_LEFT_ROWS, RULE_ROWS, SETTING_ROWS, SHAPE_ROWS

_CLASSIC_POINTS = np.array([yaku.points for yaku in BUILT_IN[:TESHI]])
_MOST_STEPS = 4
_FLAG_ROWS = RULE_ROWS + 3 * TESHI
# Some outcomes, from the worst to the best. The one in the middle stands for an exhausted round.
_LADDER = np.array([*(SIDE + each for each in (14, 12, 9, 7, 5, 1)), 0, 1, 5, 7, 9, 12, 14])
_LEVELS = 16


class Setting(Record):
    """Rows of the first layer. One that is listed twice counts twice."""

    rows: Annotated[Array, "u2", 124]
    count: int


@kernel
def _add(setting: Setting, row: int) -> None:
    setting.rows[setting.count] = row
    setting.count += 1


@kernel
def _add_flags(setting: Setting, first_row: int, flags: tuple[bool, ...]) -> None:
    bits = 0
    for index, flag in enumerate(flags):
        bits |= flag << index
    while bits:
        _add(setting, first_row + first_index(bits))
        bits &= bits - 1


@kernel
def start_setting(setting: Setting, winning_chance: float, months_left: int, unit: int, rules: Options) -> None:
    """The rows of version 1: how the rules differ from classic, the chance to win the match, and the months left."""
    differences = (
        rules.blind_match,
        rules.forced_match,
        rules.koikoi_limit == 0,
        rules.koikoi_limit > 1,
        rules.koikoi_shared,
        rules.koikoi_bonus,
        rules.double_from <= 7 * unit,
        rules.double_from == NEVER,
        not rules.double_after_koikoi,
        rules.oya_ken > 2 * unit,
        rules.sake_cup != CUP_BOTH,
        not rules.stack_counts,
        not rules.set_extras,
        rules.yaku[HANAMI_ZAKE] == 0,
        rules.yaku[HANAMI_ZAKE] < 4 * unit,
        rules.yaku[TSUKIMI_ZAKE] == 0,
        rules.yaku[TSUKIMI_ZAKE] < 4 * unit,
        rules.yaku[TSUKIFUDA] == 0,
    )
    setting.count = 0
    _add_flags(setting, SETTING_ROWS, differences)
    _add(setting, CHANCE_ROWS + min(int(16 * winning_chance), 15))
    _add(setting, MONTHS_LEFT_ROWS + months_left)


@kernel
def add_stakes(setting: Setting, worths: Array, is_dealer: bool) -> None:
    """The shape of the outcomes' worths, which says whether to gamble: each step of the ladder as a share of all."""
    span, below = worth_span(worths), worths[_LADDER[0]]
    for step in range(len(_LADDER) - 1):
        worth = worths[_LADDER[step + 1] or SIDE * (not is_dealer)]
        level = int(_LEVELS * math.sqrt(min(max((worth - below) / span, 0.0), 0.99)))
        _add(setting, SHAPE_ROWS + _LEVELS * step + level)
        below = worth


@kernel
def add_house_rules(setting: Setting, unit: int, rules: Options) -> None:
    """Each yaku has a row for being off, and two that count by how many factors of √2 it is above or below classic."""
    for index in range(TESHI):
        points, usual = rules.yaku[index], _CLASSIC_POINTS[index] * unit
        if points == 0:
            _add(setting, RULE_ROWS + 3 * index)
        elif points != usual:
            for _ in range(min(int(2 * abs(math.log2(points / usual)) + 0.5), _MOST_STEPS)):
                _add(setting, RULE_ROWS + 3 * index + 1 + (points > usual))
    hanami, tsukimi = rules.patterns[HANAMI_ZAKE], rules.patterns[TSUKIMI_ZAKE]
    differences = (
        rules.call_multiplier & OWN_CALLS != 0,
        rules.call_multiplier & OPPONENT_CALLS != 0,
        rules.koikoi_limit > 2,
        rules.double_from <= 5 * unit,
        rules.double_from > 9 * unit,
        rules.oya_ken > 0,
        rules.sake_cup == CUP_EITHER,
        rules.sake_after_koikoi > 0,
        rules.stack_ribbon_sets,
        hanami.void_with != 0,
        tsukimi.void_with != 0,
        rules.independent_yaku >> HANAMI_ZAKE & 1 == 0,
        rules.independent_yaku >> TSUKIMI_ZAKE & 1 == 0,
        rules.patterns[TSUKIFUDA].takes == ANY_MONTH,
        rules.pile_yaku >> len(_CLASSIC_POINTS) != 0,
        unit > 1,  # a further card still earns one point
        unit > 3,
    )
    _add_flags(setting, _FLAG_ROWS, differences)
