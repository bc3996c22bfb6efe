"""The inputs that stay the same all round: the rules, and what is at stake in the match."""

import math
from typing import Annotated

import numpy as np

from koikoi.engine.core.definitions import ANY_MONTH, BUILT_IN, HANAMI_ZAKE, TESHI, TSUKIFUDA, TSUKIMI_ZAKE
from koikoi.engine.core.options import CUP_BOTH, CUP_EITHER, NEVER, OPPONENT_CALLS, OWN_CALLS, Options
from koikoi.engine.core.state import State
from koikoi.engine.core.succession import months_left
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record
from koikoi.strategies.network.equity import SIDE, Equity, chance_before_round, worth_span
from koikoi.strategies.network.inputs import CHANCE_ROWS, CONTEXT_ROWS, MONTHS_LEFT_ROWS, RULE_ROWS, SHAPE_ROWS

_CLASSIC_POINTS = np.array([yaku.points for yaku in BUILT_IN[:TESHI]])
_MOST_STEPS = 4
_FLAG_ROWS = RULE_ROWS + 3 * TESHI
# Some outcomes, from the worst to the best. The one in the middle stands for an exhausted round.
_LADDER = np.array([*(SIDE + each for each in (14, 12, 9, 7, 5, 1)), 0, 1, 5, 7, 9, 12, 14])
_LEVELS = 16


class Context(Record):
    """Rows of the first layer. One that is listed twice counts twice."""

    rows: Annotated[Array, "u2", 124]
    count: int


@kernel
def _add(context: Context, row: int) -> None:
    context.rows[context.count] = row
    context.count += 1


@kernel
def _add_flags(context: Context, first_row: int, flags: tuple[bool, ...]) -> None:
    bits = 0
    for index, flag in enumerate(flags):
        bits |= flag << index
    while bits:
        _add(context, first_row + first_index(bits))
        bits &= bits - 1


@kernel
def _add_preset_rules(context: Context, unit: int, rules: Options) -> None:
    """How the options that the presets vary differ from classic."""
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
    _add_flags(context, CONTEXT_ROWS, differences)


@kernel
def _add_stakes(context: Context, worths: Array, is_dealer: bool) -> None:
    """The shape of the outcomes' worths, which says whether to gamble: each step of the ladder as a share of all."""
    span, below = worth_span(worths), worths[_LADDER[0]]
    for step in range(len(_LADDER) - 1):
        worth = worths[_LADDER[step + 1] or SIDE * (not is_dealer)]
        level = int(_LEVELS * math.sqrt(min(max((worth - below) / span, 0.0), 0.99)))
        _add(context, SHAPE_ROWS + _LEVELS * step + level)
        below = worth


@kernel
def _add_house_rules(context: Context, unit: int, rules: Options) -> None:
    """Each yaku has a row for being off, and two that count by how many factors of √2 it is above or below classic."""
    for index in range(TESHI):
        points, usual = rules.yaku[index], _CLASSIC_POINTS[index] * unit
        if points == 0:
            _add(context, RULE_ROWS + 3 * index)
        elif points != usual:
            for _ in range(min(int(2 * abs(math.log2(points / usual)) + 0.5), _MOST_STEPS)):
                _add(context, RULE_ROWS + 3 * index + 1 + (points > usual))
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
    _add_flags(context, _FLAG_ROWS, differences)


@kernel
def fill_context(context: Context, state: State, seat: int, worths: Array, equity: Equity, rules: Options) -> None:
    context.count = 0
    _add(context, CHANCE_ROWS + min(int(16 * chance_before_round(equity, state, seat, rules)), 15))
    _add(context, MONTHS_LEFT_ROWS + months_left(state, rules))
    _add_stakes(context, worths, state.dealer == seat)
    _add_preset_rules(context, equity.unit, rules)
    _add_house_rules(context, equity.unit, rules)
