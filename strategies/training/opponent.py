"""A fixed player that the network trains against."""

from koikoi.engine.core.chance import Stream, random_word
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import ACTION_COUNT, State
from koikoi.engine.core.views import observe
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.machine.calls import call, copy_bytes, pointer
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Record, aligned_copy, assign, new
from koikoi.engine.policy import Policy

OPPONENT_SEAT = 1


class TrainingOpponent(Record):
    policy: int  # 0 in self-play
    settings: int  # addresses: of its own copy, of those that a match starts from, and of a copy to go back to
    initial_settings: int
    saved_settings: int
    state_size: int
    rules: Options  # its own copy, since a player can write to it
    seen: State
    stream: Stream


class SeatedOpponent:
    """An `TrainingOpponent` for one worker, with the memory that it points to."""

    def __init__(self, policy: Policy) -> None:
        self.record, self._policy = new(TrainingOpponent), policy
        self._copies = aligned_copy(policy.memory), aligned_copy(policy.memory)
        self.record.policy, self.record.initial_settings = policy.address, policy.settings_address
        self.record.settings, self.record.saved_settings = (copy.ctypes.data for copy in self._copies)
        self.record.state_size = policy.state_size


@kernel
def start_match(opponent: TrainingOpponent, rules: Options) -> None:
    assign(opponent.rules, rules)
    copy_bytes(opponent.settings, opponent.initial_settings, opponent.state_size)


@kernel
def save(opponent: TrainingOpponent) -> None:
    copy_bytes(opponent.saved_settings, opponent.settings, opponent.state_size)


@kernel
def restore(opponent: TrainingOpponent) -> None:
    """Make it forget a line that was only tried."""
    copy_bytes(opponent.settings, opponent.saved_settings, opponent.state_size)


@kernel
def is_to_move(opponent: TrainingOpponent, state: State) -> bool:
    return opponent.policy != 0 and state.player == OPPONENT_SEAT


@routine
def opponent_action(opponent: TrainingOpponent, state: State, key: int, rules: Options) -> int:
    """The opponent's action. Its random numbers go by the turn, so that two lines of one round get the same."""
    observe(opponent.seen, state, OPPONENT_SEAT)
    opponent.stream.key, legal = random_word(~key, 8 * state.turn + state.phase), legal_actions(state, rules)
    action = call(opponent.policy, opponent.seen, legal, opponent.rules, opponent.stream, pointer(opponent.settings))
    if not (0 <= action < ACTION_COUNT and legal >> action & 1):
        raise IllegalActionError("the opponent chose an illegal action; `koikoi check` will show how")
    return action
