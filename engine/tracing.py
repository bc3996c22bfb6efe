"""Every decision of a stored match, as an array of records."""

from typing import Annotated

import numpy as np

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.encoding import FEATURES, encode_row
from koikoi.engine.core.options import MAX_MONTHS, Options, options_of
from koikoi.engine.core.packing import Result, Script, next_move
from koikoi.engine.core.state import ACTION_COUNT, State
from koikoi.engine.core.turn import STOCK_SIZE
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, Record, assign, dtype_of, new_array
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import Seed
from koikoi.engine.table import Table

_MOST_DECISIONS = MAX_MONTHS * STOCK_SIZE * 4  # a card, two picks and a call in each turn


class TracedMove(Record):
    seen: State  # the mover's view
    legal: int
    action: int


class _Trace(Record):
    script: Script
    length: int
    steps: Annotated[Array, TracedMove, _MOST_DECISIONS]


class Tracer(Table):
    def __init__(self, rules: Rules, seed: Seed) -> None:
        self._traces = new_array(_Trace, 1)
        super().__init__(rules, seed, [Policy(_follow_and_trace, self._traces[0], cheap=True)] * 2)

    def steps(self, pair: int, result: Result, side: int) -> bytes:
        """The `TracedMove`s of a match that is known to replay, packed for `unpack_steps`."""
        trace = self._traces
        trace["script"]["result"], trace["script"]["position"], trace["length"] = result, 0, 0
        self.start(pair, side)
        self.advance()
        return bytes(trace["steps"][0, : trace["length"][0]].view(np.uint8))


def unpack_steps(packed: bytes) -> Array:
    return np.frombuffer(bytearray(packed), dtype_of(TracedMove))


def encode_steps(steps: Array, rules: Rules) -> tuple[Array, Array]:
    """The observations in the layout `koikoi_v0`, and the action masks."""
    observations, masks = np.empty((len(steps), FEATURES), np.float32), np.empty((len(steps), ACTION_COUNT), bool)
    _encode_steps(steps, options_of(rules), observations, masks)
    return observations, masks


@entry
def _follow_and_trace(view: State, legal: int, rules: Options, stream: Stream, trace: _Trace) -> int:
    step = trace.steps[trace.length]
    assign(step.seen, view)
    step.legal, step.action = legal, next_move(trace.script, legal)
    trace.length += 1
    return int(step.action)


@entry
def _encode_steps(steps: Array, rules: Options, observations: Array, masks: Array) -> None:
    for row in range(len(steps)):
        step = steps[row]
        encode_row(step.seen, step.seen.player, step.legal, rules, observations, masks, row)
