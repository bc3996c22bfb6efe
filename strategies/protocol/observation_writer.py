"""The kernels that write an observation's JSON.

It has some 3,800 characters, which would take Python longer to write than a bot takes to read and answer them.
"""

from koikoi.engine.actions import ACTIONS, PHASES
from koikoi.engine.cards import CARDS
from koikoi.engine.core.counting import points_of, progress_toward, scoring_yaku
from koikoi.engine.core.deck import month_cards
from koikoi.engine.core.entries import options_in, state_in, stop_value
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import (
    ACTION_COUNT,
    DRAW,
    LOG_CAPTURED,
    LOG_SEAT,
    OVER,
    PICK_FOR_DRAWN,
    PICK_FOR_PLAYED,
    PLAY,
    STOP,
    State,
    logged_action,
    logged_phase,
)
from koikoi.engine.core.turn import lay, matches_of
from koikoi.engine.core.views import hidden_count
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array
from koikoi.strategies.protocol.json_writer import (
    Writer,
    put,
    put_key,
    put_number,
    put_number_at,
    put_truth,
    put_value,
    scratch_writer,
    table_of,
)

_CARDS = table_of(card.name for card in CARDS)
_ACTIONS = table_of(map(str, ACTIONS))
_PHASES = table_of(PHASES.get(phase) for phase in range(OVER + 1))


@routine
def _cards(out: Writer, cards: int) -> None:
    put_value(out, b"[")
    while cards:
        put_value(out, _CARDS[first_index(cards)])
        cards &= cards - 1
    put(out, b"]")


@routine
def _cards_at(out: Writer, key: bytes, cards: int) -> None:
    put_key(out, key)
    _cards(out, cards)


@kernel
def _action(out: Writer, phase: int, code: int) -> None:
    is_pick = phase == PICK_FOR_PLAYED or phase == PICK_FOR_DRAWN
    put_value(out, _ACTIONS[code + ACTION_COUNT * is_pick])


@routine
def _choices(out: Writer, view: State, legal: int) -> None:
    put(out, b'"legal_actions":[')
    for code in range(ACTION_COUNT):
        if legal >> code & 1:
            _action(out, view.phase, code)
    put(out, b'],"captures":{')
    for code in range(ACTION_COUNT):
        if legal >> code & 1:
            _action(out, view.phase, code)
            put(out, b":")
            matches = matches_of(1 << code, view.field) if view.phase == PLAY else view.pending
            _cards(out, lay(1 << code, matches, 0)[0] if code < STOP else 0)
    put(out, b"}")


@routine
def _yaku(out: Writer, key: bytes, view: State, seat: int, rules: Options, names: Array) -> None:
    pile, month, calls = view.pile[seat], month_cards(view.month), view.calls[seat]
    chosen, _, denied = scoring_yaku(pile, month + (pile & 0), calls + (pile & 0), rules)
    put_key(out, key)
    put(out, b"{")
    for index in range(len(names)):
        if chosen >> index & 1:
            put_value(out, names[index])
            put(out, b":")
            put_number(out, points_of(index, pile, month, calls, denied, rules))
    put(out, b"}")


@routine
def _progress(out: Writer, key: bytes, view: State, seat: int, names: Array, goals: Array) -> None:
    put_key(out, key)
    put(out, b"{")
    for row in range(len(goals)):
        goal = goals[row]
        missing, wanted, possible = progress_toward(
            view.pile[seat], view.pile[1 - seat], goal[1], goal[2], goal[3], goal[4]
        )
        put_value(out, names[goal[0]])
        put(out, b":{")
        put_number_at(out, b"missing", missing)
        _cards_at(out, b"wanted", wanted)
        put_key(out, b"possible")
        put_truth(out, possible)
        put(out, b"}")
    put(out, b"}")


@routine
def _history(out: Writer, view: State) -> None:
    put_value(out, b'"history":[')
    for index in range(view.log_length):
        step = view.log[index] & 0xFFFF
        code, phase = logged_action(step), logged_phase(step)
        put_value(out, b"{")
        put_number_at(out, b"seat", step >> LOG_SEAT & 1)
        put_key(out, b"action")
        if phase == DRAW:
            put(out, b"null")
        else:
            _action(out, phase, code)
        put_key(out, b"card")
        _card(out, 1 << code if code < STOP else 0)
        _cards_at(out, b"captured", step >> LOG_CAPTURED << (code & ~3))
        put(out, b"}")
    put(out, b"]")


@routine
def _card(out: Writer, card: int) -> None:
    if card:
        put(out, _CARDS[first_index(card)])
    else:
        put(out, b"null")


@entry
def write_observation(
    packed: bytes, seat: int, is_to_move: bool, options: bytes, names: Array, goals: Array, brief: bool
) -> Array:
    """The observation's text, but for its clock and its `outcome`."""
    out, view, rules, other = scratch_writer(), state_in(packed), options_in(options), 1 - seat
    out.length = 0
    put(out, b"{")
    _choices(out, view, legal_actions(view, rules) if is_to_move else 0)
    put_number_at(out, b"seat", seat)
    put_number_at(out, b"dealer", view.dealer)
    put_key(out, b"is_dealer")
    put_truth(out, view.dealer == seat)
    put_number_at(out, b"month", view.month)
    put_number_at(out, b"turn", view.turn)
    put_key(out, b"phase")
    put(out, _PHASES[view.phase])
    put_number_at(out, b"multiplier", view.multiplier)
    put_number_at(out, b"opponent_hand_size", view.hand_size[other])
    put_number_at(out, b"stock_size", count(view.stock) - hidden_count(view, other))
    put_number_at(out, b"calls", view.calls[seat])
    put_number_at(out, b"opponent_calls", view.calls[other])
    put_number_at(out, b"score", view.score[seat])
    put_number_at(out, b"opponent_score", view.score[other])
    _yaku(out, b"yaku", view, seat, rules, names)
    _yaku(out, b"opponent_yaku", view, other, rules, names)
    put_number_at(out, b"stop_points", stop_value(view, seat, rules))
    _cards_at(out, b"hand", view.hand[seat])
    _cards_at(out, b"field", view.field)
    _cards_at(out, b"pile", view.pile[seat])
    _cards_at(out, b"opponent_pile", view.pile[other])
    _cards_at(out, b"opponent_shown", view.shown[other])
    _cards_at(out, b"unseen", view.stock)
    put_key(out, b"pending")
    _card(out, view.pending)
    if not brief:
        _progress(out, b"progress", view, seat, names, goals)
        _progress(out, b"opponent_progress", view, other, names, goals)
        _history(out, view)
    return out.text[: out.length].copy()
