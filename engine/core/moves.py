"""A round, one decision at a time."""

from koikoi.engine.core.deck import month_cards, months_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import payout, yaku_total
from koikoi.engine.core.state import (
    DRAW,
    EXHAUSTED,
    KEEP,
    KEEP_OR_LEAVE,
    KOIKOI,
    LEAVE,
    LOG_CAPTURED,
    LOG_PHASE,
    LOG_SEAT,
    OVER,
    PICK_FOR_DRAWN,
    PICK_FOR_PLAYED,
    PLAY,
    STOP,
    STOP_OR_CALL,
    STOPPED,
    State,
)
from koikoi.engine.core.turn import is_exhausted, lay, matches_of, may_call, needs_pick, playable
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.vectors import where


@kernel
def legal_actions(state: State, rules: Options) -> int:
    """The legal actions as a bit set. In the DRAW phase they are the cards that may turn up."""
    phase = state.phase
    if phase == PLAY:
        return playable(state.hand[state.player & 1], state.field, rules)
    if phase == DRAW:
        return state.stock
    if phase == STOP_OR_CALL:
        return 1 << STOP | 1 << KOIKOI
    if phase == KEEP_OR_LEAVE:
        return 1 << KEEP | 1 << LEAVE
    return matches_of(state.pending, state.field)


@routine
def total_of(state: State, seat: int, rules: Options) -> int:
    """A player's yaku total."""
    return yaku_total(state.pile[seat], month_cards(state.month), state.calls[seat], rules)


@kernel
def stop_points(state: State, seat: int, total: int, rules: Options) -> int:
    return payout(total, state.calls[seat], state.calls[1 - seat], state.multiplier, rules)


@kernel
def _stop(state: State, seat: int, total: int, rules: Options) -> None:
    state.points[seat] = stop_points(state, seat, total, rules)
    state.phase, state.ending, state.winner = OVER, STOPPED, seat


@kernel
def _pass_turn(state: State, seat: int, rules: Options) -> None:
    state.turn += 1
    state.phase, state.player = PLAY, seat ^ 1
    if is_exhausted(state.hand_size[seat ^ 1], state.turn):
        state.points[state.dealer] = rules.oya_ken
        state.phase, state.ending = OVER, EXHAUSTED


@kernel
def _count_yaku(state: State, seat: int, rules: Options) -> None:
    total, other = total_of(state, seat, rules), seat ^ 1
    if total <= state.banked[seat]:
        _pass_turn(state, seat, rules)
    elif may_call(
        state.calls[seat], state.calls[other], state.hand_size[seat], state.hand_size[other], state.turn, rules
    ):
        state.phase = STOP_OR_CALL
    else:
        _stop(state, seat, total, rules)


@kernel
def _take_from_hand(state: State, seat: int, card: int) -> None:
    state.hand[seat] ^= card
    state.hand_size[seat] -= 1
    state.spent[seat] |= card & ~state.shown[seat]
    state.shown[seat] &= ~card
    captures = matches_of(card, state.field) != 0
    state.passed[seat] |= where(captures, 0, state.field)
    state.overlooked[seat] |= where(captures, state.field & ~months_of(card), 0)


@kernel
def _move_card(state: State, seat: int, action: int, rules: Options) -> int:
    """Any action that moves a card. Returns what it captured."""
    phase, chosen = state.phase, 1 << action
    if phase == PLAY or phase == DRAW:
        card, matches = chosen, matches_of(chosen, state.field)
        if phase == PLAY:
            _take_from_hand(state, seat, card)
        else:
            state.stock ^= card
        if needs_pick(matches):
            state.pending, state.phase = card, PICK_FOR_PLAYED if phase == PLAY else PICK_FOR_DRAWN
            return 0
        if rules.blind_match and phase == DRAW and matches == 0:
            state.pending, state.phase = card, KEEP_OR_LEAVE
            return 0
    else:
        card, matches = state.pending, where(phase == KEEP_OR_LEAVE, 0, chosen)
        state.pending = 0
        if action == KEEP:
            state.hand[seat] |= card
            state.shown[seat] |= card
            state.hand_size[seat] += 1
            card = 0
    captured, state.field = lay(card, matches, state.field)
    state.pile[seat] |= captured
    if phase < DRAW:
        state.phase = DRAW
    else:
        _count_yaku(state, seat, rules)
    return captured


@routine
def apply(state: State, action: int, rules: Options) -> None:
    """Make a legal action. It works on a view too, for any action that the viewer could take or witness."""
    seat = state.player & 1  # the mask spares every array access a check for a negative index
    entry = action | state.phase << LOG_PHASE | seat << LOG_SEAT
    if state.phase != STOP_OR_CALL:
        entry |= _move_card(state, seat, action, rules) >> (action & ~3) << LOG_CAPTURED
    elif action == STOP:
        _stop(state, seat, total_of(state, seat, rules), rules)
    else:
        state.calls[seat] += 1
        state.banked[seat] = total_of(state, seat, rules)  # so that what the call itself adds is no rise
        _pass_turn(state, seat, rules)
    state.log[state.log_length] = entry
    state.log_length += 1


@kernel
def lead(state: State, seat: int) -> int:
    """What a finished round gave a seat, less what it gave the other."""
    return int(state.points[seat] - state.points[1 - seat])
