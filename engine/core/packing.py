"""A match's result, with its moves packed.

A decision is stored as its action's rank among the legal ones, in as few bits as their number needs, lowest
bit first. The seed gives the deals back.
"""

from typing import Annotated

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import STOCK_SIZE
from koikoi.engine.machine.bits import count, first_index, nth
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import Array, Record, Small

_MONTHS = 12
_MOST_BITS_IN_A_TURN = 6  # three for the card, and one each for two picks and the call
MOVE_BYTES = _MONTHS * STOCK_SIZE * _MOST_BITS_IN_A_TURN // 8


class Result(Record):
    """A match's points and moves. Arrays are indexed by seat."""

    score: Annotated[Array, "i4", 2]
    points: Annotated[Array, "i4", _MONTHS, 2]
    rounds: Small
    bits: Small  # how much of `moves` is used
    moves: Annotated[Array, "u1", MOVE_BYTES + 8]  # padded, since a rank is written to two bytes


class Script(Record):
    """A result whose moves are being read back."""

    result: Result
    position: int


@kernel
def _width(legal: int) -> int:
    choices = count(legal)
    return int(choices > 1) + int(choices > 2) + int(choices > 4)


@kernel
def pack(result: Result, action: int, legal: int) -> None:
    byte, shifted = result.bits >> 3, count(legal & ((1 << action) - 1)) << (result.bits & 7)
    result.moves[byte] |= shifted & 255
    result.moves[byte + 1] = shifted >> 8
    result.bits += _width(legal)


@kernel
def next_move(script: Script, legal: int) -> int:
    """The next stored action, or an illegal one where the moves run out."""
    width, moves, byte = _width(legal), script.result.moves, script.position >> 3
    if script.position + width > min(script.result.bits, 8 * MOVE_BYTES):
        return -1
    rank = (int(moves[byte]) + 256 * int(moves[byte + 1])) >> (script.position & 7) & ((1 << width) - 1)
    script.position += width
    return first_index(nth(legal, rank))


@entry
def follow_script(view: State, legal: int, rules: Options, stream: Stream, script: Script) -> int:
    """The policy that makes a stored match's moves."""
    return next_move(script, legal)
