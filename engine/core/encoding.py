"""The observation `koikoi_v0`: what a seat knows, as numbers. docs/reinforcement-learning.md gives the layout."""

from koikoi.engine.core.entries import options_in, state_in, stop_value
from koikoi.engine.core.fields import SIZE
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import MAX_MONTHS, Options
from koikoi.engine.core.state import ACTION_COUNT, DRAW, LOG_SEAT, PLAY, State, logged_action, logged_phase
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE
from koikoi.engine.core.views import hidden_count, unseen_by
from koikoi.engine.machine.bits import count, unpacker
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array

_CARDS, _PLANES, _PHASES = 48, 8, 6
_FLAGS = _PHASES + MAX_MONTHS + 1  # the phase, the month, and being the dealer
_FIRST_FLAG = _PLANES * _CARDS
_FIRST_NUMBER = _FIRST_FLAG + _FLAGS
FEATURES = _FIRST_NUMBER + 9

_MOST_CALLS, _HIGHEST_MULTIPLIER, _TYPICAL_POINTS = 12, 6, 20

_unpack_cards, _unpack_flags, _unpack_actions = unpacker(_CARDS), unpacker(_FLAGS), unpacker(ACTION_COUNT)


@kernel
def _played_by(state: State, seat: int, rules: Options) -> int:
    played = int(state.spent[seat])
    if rules.blind_match:  # `spent` lacks the cards that were kept and then played
        for index in range(state.log_length):
            step = state.log[index]
            if logged_phase(step) == PLAY and step >> LOG_SEAT & 1 == seat:
                played |= 1 << logged_action(step)
    return played


@kernel
def _squash(points: int) -> float:
    """Points, which have no useful bound, bent into the range from -1 to 1."""
    return points / (abs(points) + _TYPICAL_POINTS)


@routine
def encode_row(
    state: State,
    seat: int,
    legal: int,
    rules: Options,
    observations: Array,
    masks: Array,
    row: int,
    may_have_yaku: bool = True,
) -> None:
    """Fill a row of `observations` and of `masks`. A state and the seat's view of it give the same."""
    me, other, features = seat & 1, ~seat & 1, observations[row]
    unseen = unseen_by(state, me)
    _unpack_cards(state.hand[me], features, 0)
    _unpack_cards(state.field, features, _CARDS)
    _unpack_cards(state.pile[me], features, 2 * _CARDS)
    _unpack_cards(state.pile[other], features, 3 * _CARDS)
    _unpack_cards(state.pending, features, 4 * _CARDS)
    _unpack_cards(unseen, features, 5 * _CARDS)
    _unpack_cards(state.shown[other], features, 6 * _CARDS)
    _unpack_cards(_played_by(state, other, rules), features, 7 * _CARDS)

    phase = state.phase - int(state.phase > DRAW)  # no player sees a draw that is due
    flags = 1 << phase | 1 << (_PHASES + state.month - 1) | int(state.dealer == me) << (_FLAGS - 1)
    _unpack_flags(flags, features, _FIRST_FLAG)

    numbers = features[_FIRST_NUMBER:]
    numbers[0] = (rules.months - state.month) / MAX_MONTHS
    numbers[1] = state.hand_size[other] / HAND_SIZE
    numbers[2] = min(count(unseen) - hidden_count(state, other), STOCK_SIZE) / STOCK_SIZE  # a typed-in one can be more
    numbers[3] = state.calls[me] / _MOST_CALLS
    numbers[4] = state.calls[other] / _MOST_CALLS
    numbers[5] = state.multiplier / _HIGHEST_MULTIPLIER
    numbers[6] = _squash(stop_value(state, me, rules)) if may_have_yaku else 0.0
    numbers[7] = _squash(state.score[me])
    numbers[8] = _squash(state.score[me] - state.score[other])
    _unpack_actions(legal, masks[row], 0)


@entry
def encode_view(view: bytes, seat: int, legal: int, rules: bytes, observations: Array, masks: Array) -> None:
    encode_row(state_in(view), seat, legal, options_in(rules), observations, masks, 0)


@entry
def encode_views(views: bytes, rules: bytes, observations: Array, masks: Array) -> None:
    """A row for each of the views, laid end to end, of a player that is to move."""
    options = options_in(rules)
    for row in range(len(observations)):
        view = state_in(views[row * SIZE :])
        encode_row(view, view.player, legal_actions(view, options), options, observations, masks, row)
