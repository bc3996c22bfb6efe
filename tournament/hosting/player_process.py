"""A booth: a process in which players are loaded and play, and which can be killed at no cost to the run."""

import faulthandler
import logging
import os
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from typing import NamedTuple

import psutil

from koikoi.strategies.players import PlayerSpec
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting import output, processes, remote_seat
from koikoi.tournament.hosting.compiling import compile_referee, report_compilations
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.processes import Line
from koikoi.tournament.hosting.referee import MatchRange, Referee, Traits
from koikoi.tournament.hosting.shared_results import SharedResults

_FAMILY_SECONDS = 0.25  # between searches for a bot's own processes, each of which looks at every process
_SECONDS_TO_DUMP = 0.2


class Load(NamedTuple):
    player: int
    spec: PlayerSpec


class Host(NamedTuple):
    """Referee a stint, perhaps against a guest in `guest_chair`."""

    stint: MatchRange
    guest_chair: int | None = None
    guest_has_hooks: bool = False


class Visit(NamedTuple):
    """Be the guest of another booth."""

    pairing: int
    chair: int


class Bug(NamedTuple):
    """The answer when koikoi itself failed."""

    trace: str


Order = Load | Host | Visit | None  # None only asks whether the booth is ready
Answer = Traits | Failure | Bug | None


@dataclass(frozen=True)
class Fittings:
    """What all the booths of a worker share."""

    config: RunConfig
    ledger: SharedResults
    host_end: socket.socket
    guest_end: socket.socket


class PlayerProcess:
    """The worker's handle. `plug_ins` are the players, other than built-ins, that it may load."""

    def __init__(self, start_method: str, fittings: Fittings, plug_ins: tuple[int, ...], log: output.Tap) -> None:
        self.plug_ins, self.log = plug_ins, log
        self.loaded: set[int] = set()
        self.own_bytes = 0
        """The memory that is koikoi's and not the plug-ins'."""
        self.output, far = Pipe(duplex=False)
        self._stacks, far_stacks = Pipe(duplex=False)
        self.process, self.line = processes.start(start_method, _main, fittings, far, far_stacks, bool(plug_ins))
        far.close()
        far_stacks.close()
        self._members, self._searched = [psutil.Process(self.process.pid)], 0.0

    def send(self, order: Order) -> None:
        with suppress(OSError):  # the watchdog will find it dead
            self.line.send(order)

    def resident_bytes(self) -> int:
        if self.plug_ins and self.process.pid and time.monotonic() > self._searched + _FAMILY_SECONDS:
            self._members[1:], self._searched = processes.followers(self.process.pid), time.monotonic()
        total = 0
        for member in self._members:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total

    def exceeds(self, megabytes: int | None) -> bool:
        return megabytes is not None and self.resident_bytes() - self.own_bytes > megabytes << 20

    def drain(self) -> None:
        """Pass on what has been printed."""
        if not self.output.closed and not self.log.drain(self.output):
            self.output.close()

    def last_stack(self) -> str:
        """Python's dump of where it crashed or, if it still runs, of where it is now; `kill` must follow."""
        if sys.platform != "win32" and self.process.pid and self.process.is_alive():
            os.kill(self.process.pid, signal.SIGUSR2)
            self.process.join(_SECONDS_TO_DUMP)
        dump = b""
        with suppress(OSError, EOFError):
            while self._stacks.poll() and (part := output.read(self._stacks)):
                dump += part
        return dump.decode(errors="replace")

    def dismiss(self) -> None:
        """Let its players close down; `kill` must follow."""
        with suppress(OSError):
            self.line.send("leave")

    def kill(self) -> None:
        processes.kill(self.process)
        self.drain()
        self.log.flush()
        for pipe in (self.output, self._stacks, self.line):
            pipe.close()


def _main(line: Line, fittings: Fittings, printed: Line, stacks: Line, has_plug_ins: bool) -> None:
    processes.lead_group()
    output.redirect(printed)
    _dump_stacks_to(output.descriptor_of(stacks))
    for logger in (logging.getLogger("koikoi.compiler"), output.LOG):
        logger.handlers = []
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s", force=True)
    report_compilations(fittings.ledger.compiling)
    referee = Referee(fittings.config, fittings.ledger, contained=True)
    pid = os.getpid()
    try:
        compile_referee(fittings.config.rules, stepping=has_plug_ins)
        while (order := line.recv()) != "leave":
            answer = _obey(order, referee, fittings)
            if os.getpid() != pid:
                processes.end_stray_fork()
            line.send(answer)
        referee.close()
    except Exception:
        with suppress(OSError):
            line.send(Bug(traceback.format_exc()))
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        os._exit(0)  # without waiting for a bot's threads


def _dump_stacks_to(descriptor: int) -> None:
    """On a crash, and on the signal of `last_stack`, which then ends the process. Both work in compiled code too."""
    faulthandler.enable(descriptor, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR2, descriptor, all_threads=False, chain=True)


def _obey(order: Order, referee: Referee, fittings: Fittings) -> Answer:
    match order:
        case Load(player, spec):
            return referee.load(player, spec)
        case Host(stint, None, _):
            return referee.play(stint)
        case Host(stint, int(chair), has_hooks):
            guest = remote_seat.RemoteSeat(fittings.host_end, chair, has_hooks, fittings.ledger.pulse)
            failure = referee.play(stint, (None, guest) if chair else (guest, None))
            guest.dismiss()
            return failure
        case Visit(pairing, chair):
            remote_seat.serve(fittings.guest_end, referee.seat(pairing, chair), fittings.config)
    return None
