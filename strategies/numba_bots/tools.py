"""What a user's compiled code calls to read a position, to move through a round, and to guess at hidden cards."""

from collections.abc import Iterator

import numba
from numba.extending import register_jitable

from koikoi.engine.core import moves
from koikoi.engine.core.chance import Stream, fraction, next_word, pick
from koikoi.engine.core.counting import goal_of, progress_toward
from koikoi.engine.core.deck import DECK, month_cards
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import ACTION_COUNT, PICK_FOR_DRAWN, PICK_FOR_PLAYED, State
from koikoi.engine.core.turn import lay, matches_of
from koikoi.engine.core.views import determinize, observe, sample_hidden
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.calls import call
from koikoi.engine.machine.internals import Function
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, clone, new_array
from koikoi.strategies.network.network import NetworkHandle


def _in_callers_frame(function: Function) -> Function:
    """For what a kernel cannot return: an array, or a new state, which must lie on the caller's stack."""
    register_jitable(inline="always")(function)
    return function


@kernel
def random_index(bits: int, stream: Stream) -> int:
    """One member of a set of cards or actions, each as likely as the next."""
    return first_index(pick(bits, next_word(stream)))


@kernel
def random_fraction(stream: Stream) -> float:
    """A number from 0 up to 1."""
    return fraction(next_word(stream))


@numba.njit  # type: ignore[untyped-decorator]
def members(bits: int) -> Iterator[int]:
    """The cards or actions of a set, for a loop."""
    while bits:
        yield first_index(bits)
        bits &= bits - 1


@kernel
def captures(state: State, action: int) -> int:
    """What a legal action puts in the mover's pile. For a card with two matches: both, though it picks one."""
    if state.phase == PICK_FOR_PLAYED or state.phase == PICK_FOR_DRAWN:
        return 1 << action | state.pending
    card = 1 << action & DECK
    return lay(card, matches_of(card, state.field), state.field)[0]


@kernel
def stop_points(state: State, seat: int, rules: Options) -> int:
    """What stopping would pay a seat, with every multiplier."""
    total = moves.total_of(state, seat, rules)
    return moves.stop_points(state, seat, total, rules) if total else 0


@kernel
def _progress(state: State, seat: int, yaku: int, rules: Options) -> tuple[int, int, bool]:
    if not (0 <= yaku < rules.yaku_count and rules.pile_yaku >> yaku & 1):
        return 0, 0, False
    cards, needs, also, void_with = goal_of(yaku, month_cards(state.month), rules)
    return progress_toward(state.pile[seat], state.pile[1 - seat], cards, needs, also, void_with)


@kernel
def missing(state: State, seat: int, yaku: int, rules: Options) -> int:
    """How many more cards a seat's pile needs for a yaku, which is given by its place in `Rules.yaku`."""
    return _progress(state, seat, yaku, rules)[0]


@kernel
def wanted(state: State, seat: int, yaku: int, rules: Options) -> int:
    """The cards that count toward a yaku and that nobody has captured."""
    return _progress(state, seat, yaku, rules)[1]


@kernel
def possible(state: State, seat: int, yaku: int, rules: Options) -> bool:
    """Whether a seat's pile has a yaku or can still make it."""
    return _progress(state, seat, yaku, rules)[2]


def states(length: int) -> Array:
    """An array of blank states, to be made in `__init__`."""
    return new_array(State, length)


@_in_callers_frame
def copy(state: State) -> State:
    return clone(state)


@kernel
def apply(state: State, action: int, rules: Options) -> None:
    """Make an action in place. In the phase DRAW, the action is the card that turns up."""
    if not (0 <= action < ACTION_COUNT and moves.legal_actions(state, rules) >> action & 1):
        raise IllegalActionError("apply was given an action that is not in legal_actions(state, rules)")
    moves.apply(state, action, rules)


@_in_callers_frame
def sample_world(view: State, rules: Options, stream: Stream) -> State:
    """The mover's view with a hand for the opponent, drawn evenly from all that fit."""
    world, opponent = clone(view), 1 - view.player
    determinize(world, view, opponent, sample_hidden(view, opponent, next_word(stream), rules))
    return world


@_in_callers_frame
def view_of(world: State, seat: int) -> State:
    """What a seat knows of a world."""
    view = clone(world)
    observe(view, world, seat)
    return view


@_in_callers_frame
def hand_odds(network: NetworkHandle, view: State, rules: Options) -> Array:
    """By card, the chance that the mover's opponent holds it unseen. The next call overwrites the array."""
    call(network.infer, network, view, rules)
    return network.odds
