"""The rules of a turn, as functions of one game's words or of vectors of them."""

from koikoi.engine.core.deck import months_of
from koikoi.engine.core.options import Options
from koikoi.engine.machine.bits import Word, count
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.vectors import where

HAND_SIZE = 8
STOCK_SIZE = 24
"""A turn uses one stock card, so this is also the most turns that a round can have."""


@kernel
def playable(hand: Word, field: Word, rules: Options) -> Word:
    if rules.forced_match:
        matching = hand & months_of(field)
        return where(matching != 0, matching, hand)
    return hand


@kernel
def distinct(legal: int, rules: Options) -> int:
    """The legal actions less repeats: the plain cards of a month are alike, unless a yaku names one."""
    repeats = rules.repeated_plains
    return legal & ~(repeats & (legal << 1 | (repeats & legal << 1) << 1))


@kernel
def matches_of(card: Word, field: Word) -> Word:
    return field & months_of(card)


@kernel
def needs_pick(matches: Word) -> bool:
    """Whether the player must pick: one match or three are captured whole."""
    return count(matches) == 2


@kernel
def lay(card: Word, matches: Word, field: Word) -> tuple[Word, Word]:
    """Put a card on its matches, or on the field if it has none. Returns the captures and the new field."""
    captured = where(matches != 0, matches | card, 0)
    return captured, (field | card) ^ captured


@kernel
def is_exhausted(movers_cards: Word, turn: Word) -> bool:
    """Whether turn number `turn`, counted from 0, cannot be played."""
    return (movers_cards == 0) | (turn >= STOCK_SIZE)


@kernel
def may_call(calls: Word, opponent_calls: Word, cards: Word, opponent_cards: Word, turn: Word, rules: Options) -> bool:
    """Whether a player whose total rose in turn `turn` has a call left, and a further turn to use it on."""
    used = calls + where(rules.koikoi_shared, opponent_calls, 0)
    limit = min(rules.koikoi_limit, STOCK_SIZE)  # so that it fits a byte
    return (used < limit) & (cards != 0) & (opponent_cards != 0) & (turn + 2 < STOCK_SIZE)
