"""The compiled calls for a round whose caller chooses every card that is dealt or drawn, as OpenSpiel does."""

from koikoi.engine.core.dealing import is_void_deal, lay_out
from koikoi.engine.core.entries import options_in, state_in
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, OVER, State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.core.views import determinize, sample_hidden
from koikoi.engine.machine.jit import entry, kernel

CHANCE, TERMINAL = -1, -4
"""In place of the seat to move. They are OpenSpiel's numbers."""


@kernel
def _next_move(state: State, rules: Options) -> tuple[int, int]:
    """Who moves, and their legal actions as a bit set."""
    if state.phase == OVER:
        return TERMINAL, 0
    return CHANCE if state.phase == DRAW else int(state.player), legal_actions(state, rules)


@entry
def next_move(state: bytes, rules: bytes) -> tuple[int, int]:
    return _next_move(state_in(state), options_in(rules))


@entry
def apply_move(state: bytearray, action: int, rules: bytes) -> tuple[int, int]:
    apply(state_in(state), action, options_in(rules))
    return _next_move(state_in(state), options_in(rules))


@entry
def lay_out_dealt(
    packed: bytearray, dealt: bytes, month: int, dealer: int, score: tuple[int, int], rules: bytes
) -> bool:
    """Begin a round with seat 0's cards, seat 1's and the field's, unless they must be dealt again."""
    state, options, first, second, field = state_in(packed), options_in(rules), 0, 0, 0
    for place in range(HAND_SIZE):
        first |= 1 << int(dealt[place])
        second |= 1 << int(dealt[HAND_SIZE + place])
        field |= 1 << int(dealt[2 * HAND_SIZE + place])
    state.score[0], state.score[1] = score
    lay_out(state, first, second, field, month, dealer, options)
    return not is_void_deal(first, second, field, options)


@entry
def sample_world(world: bytearray, view: bytes, opponent: int, key: int, rules: bytes) -> None:
    known = state_in(view)
    determinize(state_in(world), known, opponent, sample_hidden(known, opponent, key, options_in(rules)))
