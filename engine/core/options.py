"""A rule set as kernels read it. Rules are data, so a new rule set compiles nothing."""

from functools import lru_cache
from typing import Annotated

from koikoi.engine.machine.records import Array, Record, new
from koikoi.engine.rules import CUP_ROLES, YAKU_NAMES, Rules

# In the order of `YAKU_NAMES` and of `CUP_ROLES`.
GOKO, SHIKO, AME_SHIKO, SANKO, HANAMI_ZAKE, TSUKIMI_ZAKE, INO_SHIKA_CHO = range(7)
AKA_TAN, AO_TAN, AKA_AO_TAN, TANE, TAN, KASU, TSUKIFUDA, TESHI, KUTTSUKI = range(7, 16)
YAKU_COUNT = 16

CUP_BOTH, CUP_EITHER, CUP_ANIMAL = range(3)

NEVER = 1 << 30
"""Stands for an unlimited number of calls, and for a total from which nothing doubles."""


class Options(Record):
    """The fields of `koikoi.Rules`, with names turned into numbers."""

    yaku: Annotated[Array, "i8", YAKU_COUNT]
    months: int
    koikoi_limit: int
    double_from: int
    oya_ken: int
    sake_cup: int
    sake_after_koikoi: int
    start_points: int
    double_after_koikoi: bool
    field_multiplier: bool
    forced_match: bool
    blind_match: bool
    stack_counts: bool
    stack_ribbon_sets: bool
    set_extras: bool
    koikoi_shared: bool
    koikoi_bonus: bool
    exhausted_passes_deal: bool
    redeal_field_pairs: bool
    redeal_teshi: bool
    loser_pays: bool


@lru_cache(maxsize=256)
def options_of(rules: Rules) -> Options:
    """The record for a rule set. It is shared, so nothing may write to it."""
    values = rules.to_dict() | {
        "yaku": [rules.yaku[name] for name in YAKU_NAMES],
        "koikoi_limit": NEVER if rules.koikoi_limit == "unlimited" else rules.koikoi_limit,
        "double_from": rules.double_from or NEVER,
        "sake_cup": CUP_ROLES.index(rules.sake_cup),
    }
    options = new(Options)
    for name, value in values.items():
        setattr(options, name, value)
    return options
