"""The second bot of a match, which plays from a process of its own so that its faults stay its own.

The referee's process sends a request of fixed size down a pipe, and the bot's answers each but the last.
"""

import multiprocessing
import os
import struct
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from koikoi.engine.core.state import State
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.observation import Observation, packed_view
from koikoi.strategies.loading.loader import HOOKS
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError
from koikoi.tournament.hosting.processes import Pipe
from koikoi.tournament.hosting.seats import LocalSeat

_ACT, _BEGIN, _LEAVE = range(len(HOOKS), len(HOOKS) + 3)  # lower numbers are the hooks
_REQUEST = struct.Struct(f"<BBQ{dtype_of(State).itemsize}s")  # kind, seat or side, signal or pair, view
_REPLY = struct.Struct("<qq")  # action, nanoseconds
_FAILED = -1  # for an action: the pickled failure follows


class Channel(NamedTuple):
    """A one-way pipe, which all of a worker's processes hold. Each message is short enough to be written whole."""

    reader: Pipe
    writer: Pipe

    @staticmethod
    def new() -> "Channel":
        return Channel(*multiprocessing.Pipe(duplex=False))

    def sender(self) -> Callable[[bytes], object]:
        return self.writer.send_bytes if sys.platform == "win32" else partial(os.write, self.writer.fileno())

    def receiver(self, size: int) -> Callable[[], bytes]:
        return self.reader.recv_bytes if sys.platform == "win32" else partial(os.read, self.reader.fileno(), size)

    def clear(self) -> None:
        """After a process was killed, so that a late reply is not read as the next move."""
        while self.reader.poll():
            self.receiver(1 << 16)()


class RemoteSeat:
    """The referee's end."""

    def __init__(self, requests: Channel, replies: Channel, player: int, has_hooks: bool, heartbeat: Array) -> None:
        self.has_hooks, self.nanoseconds = has_hooks, 0
        self._send, self._receive, self._replies = requests.sender(), replies.receiver(_REPLY.size), replies
        self._heartbeat, self._mark = heartbeat.data, 2 + player

    def begin(self, pair: int, side: int) -> None:
        self._ask(_REQUEST.pack(_BEGIN, side, pair, b""))

    def decide(self, signal: int, view: bytes) -> int:
        return self._ask(_REQUEST.pack(_ACT, 0, signal, view))

    def tell(self, hook: str, obs: Observation) -> None:
        self._ask(_REQUEST.pack(HOOKS.index(hook), obs.seat, 0, packed_view(obs)))

    def close(self) -> None:
        self._send(_REQUEST.pack(_LEAVE, 0, 0, b""))

    def _ask(self, request: bytes) -> int:
        self._heartbeat[0] = (self._heartbeat[0] | 3) + self._mark  # a bot that never reads the request is at fault too
        self._send(request)
        code, self.nanoseconds = _REPLY.unpack(self._receive())
        if code == _FAILED:
            raise FailedError(self._replies.reader.recv())
        return int(code)


def serve(requests: Channel, replies: Channel, seat: LocalSeat, config: HostConfig) -> None:
    """The bot's end: answer until the other is closed."""
    receive, send = requests.receiver(_REQUEST.size), replies.sender()
    while True:
        kind, place, number, view = _REQUEST.unpack(receive())
        code = 0
        try:
            if kind == _ACT:
                code = seat.decide(number, view)
            elif kind == _BEGIN:
                seat.begin(number, place)
            elif kind == _LEAVE:
                return
            else:
                seat.tell(HOOKS[kind], Observation(view, place, (), config.rules, config.move_time))
        except FailedError as error:
            send(_REPLY.pack(_FAILED, 0))
            replies.writer.send(error.failure)
        else:
            send(_REPLY.pack(code, seat.nanoseconds))
