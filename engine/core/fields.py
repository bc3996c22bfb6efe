"""A `State` as Python keeps it, in bytes, and a reader for each field: `fields.pile(state)[seat]`."""

from koikoi.engine.core.state import State
from koikoi.engine.machine.records import dtype_of, place_of, reader

SIZE = dtype_of(State).itemsize
_SPENT = place_of(State, "spent")

hand = reader(State, "hand")
pile = reader(State, "pile")
field = reader(State, "field")
stock = reader(State, "stock")
pending = reader(State, "pending")
shown = reader(State, "shown")
hand_size = reader(State, "hand_size")
calls = reader(State, "calls")
banked = reader(State, "banked")
points = reader(State, "points")
score = reader(State, "score")
phase = reader(State, "phase")
player = reader(State, "player")
dealer = reader(State, "dealer")
month = reader(State, "month")
turn = reader(State, "turn")
multiplier = reader(State, "multiplier")
ending = reader(State, "ending")
winner = reader(State, "winner")
_log = reader(State, "log")
_log_length = reader(State, "log_length")


def log(state: bytes) -> tuple[int, ...]:
    return _log(state)[: _log_length(state)[0]]


def without_spent(state: bytes) -> bytes:
    """All but `spent`, which the log implies, unless it lacks the turn in which a card was kept."""
    return state[: _SPENT.start] + state[_SPENT.stop :]
