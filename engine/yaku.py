"""The yaku of a pile by name, and how far it is from each of the others.

Bots ask for these at every decision. Few cards matter to any one yaku, so answers are cached by those cards.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from koikoi.engine.cards import Cards, CardsLike, cards_of
from koikoi.engine.core.counting import goal_of, points_of, progress_toward, scoring_yaku
from koikoi.engine.core.deck import DECK, month_cards
from koikoi.engine.core.options import plain_options
from koikoi.engine.core.scoring import LAST_ADDING_CALL, call_factor, payout
from koikoi.engine.errors import check_range
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules

MAX_CALLS = 12
_CACHED = 2048  # answers of each kind
_MONTHS = (0, *(month_cards(month) for month in range(1, 13)))


@dataclass(frozen=True)
class Score:
    yaku: dict[str, int]
    total: int
    points: int
    """What stopping pays, with no field multiplier."""


@dataclass(frozen=True)
class Progress:
    """How near a pile is to one yaku."""

    missing: int
    """How many more cards it takes; 0 if the pile has them."""
    wanted: Cards
    """The cards that count toward it and that nobody has captured."""
    possible: bool
    """False once the opponent has captured too much of it, or the pile has a card that voids it."""


class Goal(NamedTuple):
    """A yaku as `progress_toward` takes it."""

    cards: int
    needs: int
    also: int
    void_with: int


def score_pile(
    cards: CardsLike, rules: RulesLike = "classic", *, month: int | None = None, calls: int = 0, opponent_calls: int = 0
) -> Score:
    """Score captured cards. Without a `month` there is no tsukifuda. `calls` are the pile's owner's."""
    loaded, pile = load_rules(rules), Cards(cards).bits
    month = 0 if month is None else check_range("month", month, 1, 12)
    calls = check_range("calls", calls, 0, MAX_CALLS)
    opponent_calls = check_range("opponent_calls", opponent_calls, 0, MAX_CALLS)
    yaku = held_yaku(pile, month, calls, loaded)
    total = sum(yaku.values())
    return Score(yaku, total, payout(total, calls, opponent_calls, 1, plain_options(loaded)) if total else 0)


def payout_steps(total: int, calls: int, opponent_calls: int, multiplier: int, rules: Rules) -> list[tuple[str, int]]:
    """Each rule that raises a stop above its yaku total, in words, with the points so far. The last are the payout."""
    options, steps = plain_options(rules), []

    def multiply(factor: int, reason: str) -> None:
        nonlocal total
        if factor > 1:
            total *= factor
            steps.append((f"{'doubled' if factor == 2 else f'times {factor}'} {reason}", total))

    own_calls = f"for {calls} calls" if calls > 1 else "for the call"
    if rules.koikoi_bonus and calls > LAST_ADDING_CALL:
        multiply(calls - 2, own_calls)
    elif rules.koikoi_bonus and calls:
        steps.append((f"plus {calls} {own_calls}", total := total + calls))
    multiply(1 + (total >= options.double_from), f"for reaching {rules.double_from}")
    multiply(int(call_factor(calls, opponent_calls, options)), "for the round's calls")
    multiply(1 + bool(opponent_calls and rules.double_after_koikoi), "after the other player's call")
    multiply(multiplier, "for the brights dealt to the field")
    return steps


def listed_yaku(yaku: Mapping[str, int]) -> str:
    """Yaku with their points, as in "sanko 5, tane 1"."""
    return ", ".join(f"{name} {points}" for name, points in yaku.items())


def held_yaku(pile: int, month: int, calls: int, rules: Rules) -> dict[str, int]:
    """The yaku that score, with their points. `month` is 0 for none."""
    pile, relevant = int(pile), 0
    for pool, needs, cards in _thresholds(month, rules):
        if (pile & pool).bit_count() >= needs:
            relevant |= cards
    if not relevant:
        return {}
    return _itemize(pile & relevant, month if pile & _MONTHS[month] == _MONTHS[month] else 0, calls > 0, rules).copy()


def progress_of(pile: int, opponent_pile: int, month: int, rules: Rules) -> dict[str, Progress]:
    """Progress toward every yaku of captured cards that the rules have."""
    return _progress_of(pile | opponent_pile << 48, month, rules).copy()


@lru_cache(4)  # a bot often asks again for each action that it weighs
def _progress_of(piles: int, month: int, rules: Rules) -> dict[str, Progress]:
    return {name: track(piles & relevant) for name, relevant, track in _trackers(month, rules)}


@lru_cache(_CACHED)
def _itemize(pile: int, month: int, called: bool, rules: Rules) -> dict[str, int]:
    options = plain_options(rules)
    chosen, _, denied = scoring_yaku(pile, _MONTHS[month], called, options)
    return {
        name: points_of(index, pile, _MONTHS[month], called, denied, options)
        for index, name in enumerate(rules.yaku)
        if chosen >> index & 1
    }


@lru_cache(256)
def _thresholds(month: int, rules: Rules) -> list[tuple[int, int, int]]:
    """How many of which cards a pile needs for any chance of a yaku, and all the cards that then bear on its points."""
    extras = {yaku.name: yaku.extra_cards for yaku in rules.definitions}
    return [
        (cards, goal.needs or 4, cards | goal.also | goal.void_with | extras[name])
        for name, goal in goals_of(month, rules).items()
        for cards in ([goal.cards] if goal.needs else _MONTHS[1:])
    ]


def goals_of(month: int, rules: Rules) -> dict[str, Goal]:
    """What each yaku of captured cards takes in a month."""
    options = plain_options(rules)
    return {
        name: Goal(*goal_of(index, _MONTHS[month], options))
        for index, name in enumerate(rules.yaku)
        if options.pile_yaku >> index & 1
    }


@lru_cache(256)
def _trackers(month: int, rules: Rules) -> list[tuple[str, int, Callable[[int], Progress]]]:
    """For each yaku: its name, the bits of `pile | opponent_pile << 48` that bear on it, and its progress from them."""
    return [
        (name, (goal.cards | goal.also) << 48 | goal.cards | goal.also | goal.void_with, _tracker(goal))
        for name, goal in goals_of(month, rules).items()
    ]


@lru_cache(64)
def _tracker(goal: Goal) -> Callable[[int], Progress]:
    @lru_cache(_CACHED)
    def track(piles: int) -> Progress:
        missing, wanted, possible = progress_toward(piles & DECK, piles >> 48, *goal)
        return Progress(missing, cards_of(wanted), possible)

    return track
