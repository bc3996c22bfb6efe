"""The second plug-in of a pairing, which plays from a process of its own so that its faults stay its own.

The host, which referees, sends a request of fixed size over a socket; the guest answers each but the last.
"""

import pickle
import socket
import struct

from koikoi.engine.actions import actions_of, bits_of
from koikoi.engine.core.state import PICK_FOR_PLAYED, PLAY, State
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.observation import Observation, packed_view
from koikoi.strategies.players import HOOKS
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.failures import FailedError
from koikoi.tournament.hosting.seats import LocalSeat

_ACT, _BEGIN, _LEAVE = range(len(HOOKS), len(HOOKS) + 3)  # lower numbers are the hooks
_REQUEST = struct.Struct(f"<BBBQ{dtype_of(State).itemsize}s")  # kind, seat or side, phase, legal actions or pair, view
_REPLY = struct.Struct("<qqI")  # action, nanoseconds, the size of the pickled failure that follows


class RemoteSeat:
    """The host's end."""

    def __init__(self, channel: socket.socket, chair: int, has_hooks: bool, pulse: Array) -> None:
        self.has_hooks, self.nanoseconds = has_hooks, 0
        self._channel, self._pulse, self._beat = channel, pulse.data, 2 + chair

    def begin(self, pair: int, side: int) -> None:
        self._ask(_REQUEST.pack(_BEGIN, side, 0, pair, b""))

    def decide(self, obs: Observation) -> int:
        legal = bits_of(obs.legal_actions)
        phase = PICK_FOR_PLAYED if obs.legal_actions[0].kind == "pick" else PLAY  # all that `actions_of` asks of it
        return self._ask(_REQUEST.pack(_ACT, obs.seat, phase, legal, packed_view(obs)))

    def tell(self, hook: str, obs: Observation) -> None:
        self._ask(_REQUEST.pack(HOOKS.index(hook), obs.seat, 0, 0, packed_view(obs)))

    def dismiss(self) -> None:
        self._channel.sendall(_REQUEST.pack(_LEAVE, 0, 0, 0, b""))

    def _ask(self, request: bytes) -> int:
        self._pulse[0] = (self._pulse[0] | 3) + self._beat  # a guest that never reads the request is at fault too
        self._channel.sendall(request)
        code, self.nanoseconds, size = _REPLY.unpack(_receive(self._channel, _REPLY.size))
        if size:
            raise FailedError(pickle.loads(_receive(self._channel, size)))
        return int(code)


def serve(channel: socket.socket, seat: LocalSeat, config: RunConfig) -> None:
    """The guest's end: answer until dismissed."""
    while True:
        kind, place, phase, number, view = _REQUEST.unpack(_receive(channel, _REQUEST.size))
        code, failure = 0, b""
        try:
            if kind == _LEAVE:
                return
            if kind == _BEGIN:
                seat.begin(number, place)
            else:
                obs = Observation(view, place, actions_of(phase, number), config.rules, config.move_time)
                if kind == _ACT:
                    code = seat.decide(obs)
                else:
                    seat.tell(HOOKS[kind], obs)
        except FailedError as error:
            failure = pickle.dumps(error.failure)
        channel.sendall(_REPLY.pack(code, seat.nanoseconds, len(failure)) + failure)


def _receive(channel: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (part := channel.recv(size - len(data))):
            raise EOFError
        data += part
    return data
