"""The second bot of a match, which plays from a process of its own so that its faults stay its own.

Both processes have a `Table` over the same shared games, and take turns to run. The pipes carry only the turn.
"""

import multiprocessing
import os
import struct
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from koikoi.tournament.hosting.failures import FailedError
from koikoi.tournament.hosting.processes import Pipe
from koikoi.tournament.hosting.seats import Seat
from koikoi.tournament.hosting.shared_results import SharedResults

_PLAY, _BEGIN, _PAUSE, _LEAVE = range(4)
_REQUEST = struct.Struct("<BQB")  # the kind and its arguments
_PLAY_REQUEST = _REQUEST.pack(_PLAY, 0, 0)
_DONE, _FAILED = b".", b"!"  # after the second, the pickled failure follows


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
        """Drop what a killed process sent, so that a late reply is not read as the next move."""
        while self.reader.poll():
            self.receiver(1 << 16)()


class RemoteSeat:
    """The referee's end."""

    def __init__(self, requests: Channel, replies: Channel, player: int, shared: SharedResults) -> None:
        self._send, self._receive, self._replies = requests.sender(), replies.receiver(len(_DONE)), replies
        self._heartbeat, self._mark, self._signals = shared.heartbeat.data, 2 + player, shared.games["signal"]

    def begin(self, pair: int, side: int) -> None:
        self._ask(_REQUEST.pack(_BEGIN, pair, side))

    def pause(self, has_ended: bool) -> None:
        self._ask(_REQUEST.pack(_PAUSE, 0, has_ended))

    def play(self, signal: int) -> int:
        self._ask(_PLAY_REQUEST)
        return self._signals.item(0)  # type: ignore[no-any-return]

    def close(self) -> None:
        self._send(_REQUEST.pack(_LEAVE, 0, 0))

    def _ask(self, request: bytes) -> None:
        self._heartbeat[0] = (self._heartbeat[0] | 3) + self._mark  # a bot that never reads the request is at fault too
        self._send(request)
        if self._receive() == _FAILED:
            raise FailedError(self._replies.reader.recv())


def serve(requests: Channel, replies: Channel, seat: Seat, shared: SharedResults) -> None:
    """The bot's end: answer until the other is closed."""
    receive, send, signals = requests.receiver(_REQUEST.size), replies.sender(), shared.games["signal"]
    while True:
        kind, pair, flag = _REQUEST.unpack(receive())
        try:
            if kind == _PLAY:
                seat.play(signals.item(0))
            elif kind == _BEGIN:
                seat.begin(pair, flag)
            elif kind == _PAUSE:
                seat.pause(bool(flag))
            else:
                return
        except FailedError as error:
            send(_FAILED)
            replies.writer.send(error.failure)
        else:
            send(_DONE)
