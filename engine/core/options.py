"""The rule options, and a rule set as kernels read it. Rules are data, so a new rule set compiles nothing."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Annotated, Any, Literal, cast, get_args, get_origin

from koikoi.engine.core.deck import PLAINS
from koikoi.engine.core.definitions import BUILT_IN, EXCLUSIONS, MAX_YAKU, Exclusion, Yaku
from koikoi.engine.machine.records import Array, Record, Small, new

MAX_MONTHS = 12
MAX_POINTS = 1000

NEVER = 1 << 30
"""Stands for a limit that nothing reaches: of calls, of their multiplier, of the total from which a stop doubles."""


def _number(default: int, most: int, least: int = 0) -> Any:
    return dataclasses.field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True, kw_only=True, eq=False)
class RuleOptions:
    """Every option, with its `classic` value. `koikoi.Rules` and the kernels' `Options` both take these fields."""

    months: int = _number(12, MAX_MONTHS, least=1)
    koikoi_limit: int | Literal["unlimited"] = _number(1, 100)
    koikoi_shared: bool = False
    koikoi_bonus: bool = False
    double_from: int = _number(8, MAX_POINTS)
    double_after_koikoi: bool = True
    oya_ken: int = _number(0, MAX_POINTS)
    exhausted_passes_deal: bool = False
    field_multiplier: bool = False
    forced_match: bool = False
    blind_match: bool = False
    sake_cup: Literal["both", "either", "animal"] = "both"
    sake_after_koikoi: int = _number(0, MAX_POINTS)
    stack_counts: bool = True
    stack_ribbon_sets: bool = False
    set_extras: bool = True
    redeal_field_pairs: bool = True
    redeal_teshi: bool = False
    start_points: int = _number(0, MAX_POINTS)
    loser_pays: bool = False
    call_multiplier: Literal["none", "own", "opponent", "both"] = "none"
    max_call_multiplier: int = _number(0, 100)
    next_dealer: Literal["winner", "loser", "alternate"] = "winner"
    lucky_field: int = _number(0, MAX_POINTS)
    redeal_field_triple: bool = False
    redeal_kuttsuki: bool = False

    @property
    def definitions(self) -> tuple[Yaku, ...]:
        """The yaku as these rules have them: the built-in ones, then the rules' own."""
        raise NotImplementedError


CHOICES = {
    each.name: get_args(each.type) for each in dataclasses.fields(RuleOptions) if get_origin(each.type) is Literal
}
"""The words that an option can be. Kernels see a word's place among them."""

CUP_BOTH, CUP_EITHER, CUP_ANIMAL = range(3)
NO_CALLS, OWN_CALLS, OPPONENT_CALLS, ALL_CALLS = range(4)
WINNER_DEALS, LOSER_DEALS, DEAL_ALTERNATES = range(3)


class Pattern(Record):
    """A `Yaku` and its `Shape`."""

    required: int
    pool: int
    void_with: int
    cup_as: int
    needs: Small
    called_points: Small  # its points once its holder has called
    takes: Annotated[int, "u1"]
    extras: bool


class Groups(Record):
    """An `Exclusion`, as sets of yaku."""

    first: int
    second: int
    beside: int


class Options(Record, RuleOptions):
    """A rule set with its words turned into numbers. A set of yaku has a bit for each."""

    koikoi_limit: int
    sake_cup: int  # type: ignore[assignment]
    call_multiplier: int  # type: ignore[assignment]
    next_dealer: int  # type: ignore[assignment]

    standard_yaku: bool  # the yaku are the built-in ones, with at most their points changed or their extras off
    repeated_plains: int  # the cards that no yaku tells from the card before them
    yaku_count: int
    pile_yaku: int  # those of captured cards that are switched on
    independent_yaku: int  # those that need no other
    target_count: int
    targets: Annotated[Array, "u1", MAX_YAKU]  # the yaku for a bot to aim at, minor ones last
    yaku: Annotated[Array, "i8", MAX_YAKU]  # base points
    exclusions: Annotated[Array, Groups, len(EXCLUSIONS)]
    patterns: Annotated[Array, Pattern, MAX_YAKU]


@lru_cache(maxsize=256)
def options_of(rules: RuleOptions) -> Options:
    """The record for a rule set. It is shared, so nothing may write to it."""
    options = new(Options)
    _fill(options, plain_options(rules))
    return options


@lru_cache(maxsize=256)
def plain_options(rules: RuleOptions) -> Options:
    """The same in Python's own numbers, which a kernel that runs uncompiled reads many times faster."""
    yaku = rules.definitions
    in_play = [index for index, each in enumerate(yaku) if each.points and each.is_in_pile]
    aimed_at = [index for index in in_play if not yaku[index].is_upgrade]
    values = {each.name: getattr(rules, each.name) for each in dataclasses.fields(RuleOptions)}
    values |= {name: words.index(values[name]) for name, words in CHOICES.items()}
    values |= {
        "koikoi_limit": NEVER if rules.koikoi_limit == "unlimited" else rules.koikoi_limit,
        "double_from": rules.double_from or NEVER,
        "max_call_multiplier": rules.max_call_multiplier or NEVER,
        "standard_yaku": all(_is_standard(each) for each in yaku if each.points),
        "repeated_plains": _repeated_plains(yaku),
        "yaku_count": len(yaku),
        "pile_yaku": _bits(in_play),
        "independent_yaku": _bits(index for index, each in enumerate(yaku) if not each.needs_other_yaku),
        "target_count": len(aimed_at),
        "targets": sorted(aimed_at, key=lambda index: yaku[index].is_minor),
        "yaku": [each.points for each in yaku],
        "exclusions": [_groups(each, rules) for each in EXCLUSIONS],
        "patterns": [_pattern(each, rules) for each in yaku],
    }
    return cast(Options, SimpleNamespace(**values))


def _bits(places: Iterable[int]) -> int:
    return sum(1 << place for place in places)


def _is_standard(yaku: Yaku) -> bool:
    namesakes = (each for each in BUILT_IN if each.name == yaku.name)
    return any(
        yaku == dataclasses.replace(each, points=yaku.points, extras=yaku.extras and each.extras) for each in namesakes
    )


def _repeated_plains(yaku: Iterable[Yaku]) -> int:
    repeated = PLAINS & PLAINS << 1
    for each in yaku:
        for cards in (each.cards, each.void_with) if each.points else ():
            repeated &= ~(cards ^ cards << 1)
    return repeated


def _groups(exclusion: Exclusion, rules: RuleOptions) -> SimpleNamespace:
    first = 0 if exclusion.unless and getattr(rules, exclusion.unless) else _bits(exclusion.first)
    return SimpleNamespace(first=first, second=_bits(exclusion.second), beside=_bits(exclusion.beside))


def _pattern(yaku: Yaku, rules: RuleOptions) -> SimpleNamespace:
    raised = yaku.is_sake and yaku.points and rules.sake_after_koikoi
    copied = {name: getattr(yaku, name) for name in ("void_with", "cup_as", "takes", "extras")}
    return SimpleNamespace(**yaku.shape._asdict(), **copied, called_points=raised or yaku.points)


def _fill(record: Any, values: Any) -> None:
    for key, value in enumerate(values) if isinstance(values, list) else vars(values).items():
        if isinstance(value, list | SimpleNamespace):
            _fill(record[key], value)
        else:
            record[key] = value
