"""The record that holds one round, and the codes of its phases and actions."""

from typing import Annotated

from koikoi.engine.core.turn import STOCK_SIZE
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record, Small, scratch

# Phases, in the order in which a turn can meet them. DRAW is chance's move, not a player's.
PLAY, PICK_FOR_PLAYED, DRAW, PICK_FOR_DRAWN, KEEP_OR_LEAVE, STOP_OR_CALL, OVER = range(7)

# An action is a card's number, 0 to 47, or one of these. A set of actions is a bit set like a set of cards.
STOP, KOIKOI, KEEP, LEAVE = range(48, 52)
ACTION_COUNT = 52

# How a round ended.
UNFINISHED, STOPPED, EXHAUSTED, LUCKY = range(4)

NOBODY = -1

# A log entry:   13 .. 10    9      8 .. 6   5 .. 0
#                captured   seat    phase    action
# `captured` is a nibble, since a capture stays within one month.
LOG_PHASE, LOG_SEAT, LOG_CAPTURED = 6, 9, 10
_LOG_SIZE = 5 * STOCK_SIZE


class State(Record):
    """A round. Arrays are indexed by seat. The stock is a set: whoever deals supplies its order.

    A *view* is a state with one player's blind spots blanked: the opponent's hand holds only the cards that
    were shown, and `stock` holds every unseen card.
    """

    hand: Annotated[Array, "i8", 2]
    pile: Annotated[Array, "i8", 2]
    field: int
    stock: int
    pending: int  # the card, played or drawn, that waits for a choice
    dealt_field: int
    shown: Annotated[Array, "i8", 2]  # hand cards that both have seen: kept ones, or a lucky hand
    spent: Annotated[Array, "i8", 2]  # cards of the dealt hand that have been played
    passed: Annotated[Array, "i8", 2]  # field cards left lying by a play that captured nothing
    overlooked: Annotated[Array, "i8", 2]  # field cards left lying by a play that captured another month
    hand_size: Annotated[Array, "i4", 2]
    calls: Annotated[Array, "i4", 2]
    banked: Annotated[Array, "i4", 2]  # the yaku total at the last call
    points: Annotated[Array, "i4", 2]  # what each seat won, once the round is over
    score: Annotated[Array, "i4", 2]  # the match's score before this round
    phase: Small
    player: Small
    dealer: Small
    month: Small
    turn: Small  # turns completed
    multiplier: Small
    ending: Small
    winner: Small
    log_length: int  # wide, so that the record has no padding: numpy would fill that with stale memory
    log: Annotated[Array, "u2", _LOG_SIZE]


scratch_state = scratch(State)


@kernel
def logged_action(entry: int) -> int:
    return entry & ((1 << LOG_PHASE) - 1)


@kernel
def logged_phase(entry: int) -> int:
    return (entry >> LOG_PHASE) & 7
