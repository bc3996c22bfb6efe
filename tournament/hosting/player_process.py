"""A process in which players are loaded and play, and which can be killed at no cost to the run."""

import faulthandler
import logging
import os
import signal
import sys
import traceback
from contextlib import closing, suppress
from typing import NamedTuple

from koikoi.strategies.loading.classes import hold_pickled
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.hosting import output, processes
from koikoi.tournament.hosting.compiling import compile_referee, report_compilations
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.matches import Attempt, Traits
from koikoi.tournament.hosting.processes import Pipe
from koikoi.tournament.hosting.referee import Referee
from koikoi.tournament.hosting.remote_seat import Channel, RemoteSeat, serve
from koikoi.tournament.hosting.resources import Meter
from koikoi.tournament.hosting.shared_results import SharedResults
from koikoi.tournament.hosting.sharing import Footprint

_SECONDS_TO_DUMP = 0.2


class Play(NamedTuple):
    """The `remote` player, if there is one, has a process apart from the referee's. That one `serves` it."""

    attempt: Attempt
    traits: list[Traits]
    remote: int | None
    serves: bool = False


class Inspect:
    """Asks whether the process's bots have kept to themselves so far."""


class Bug(NamedTuple):
    """The answer when koikoi itself failed."""

    trace: str


Request = PlayerSpec | Play | Inspect
Answer = Traits | Failure | Bug | bool | None


class Common(NamedTuple):
    """What all of a worker's player processes are given."""

    config: HostConfig
    shared: SharedResults
    requests: Channel
    replies: Channel


class PlayerProcess:
    """The worker's handle. `owner` names the one bot that it is for, if any. Its first answer says that it is ready."""

    def __init__(self, common: Common, owner: str | None, has_bots: bool, log: output.OutputLog) -> None:
        self.owner, self.has_bots, self.log = owner, has_bots, log
        self.is_pinned = False
        self.loaded: dict[str, PlayerSpec] = {}
        self.output, printed = output.byte_pipe()
        self._stacks, stacks = output.byte_pipe()
        with printed, stacks:
            self.process, self.pipe = processes.start(
                common.config.start_method, _main, common, printed, stacks, has_bots
            )
        assert self.process.pid
        self.meter = Meter(self.process.pid)

    def send(self, request: Request | None) -> None:
        """None lets its players close down; `kill` must follow."""
        with suppress(OSError):  # the watchdog will find it dead
            self.pipe.send(request)

    def log_output(self) -> None:
        self.log.write(output.read_waiting(self.output))

    def last_stack(self) -> str:
        """Python's dump of where it crashed or, if it still runs, of where it is now; `kill` must follow."""
        if sys.platform != "win32" and self.process.pid and self.process.is_alive():
            os.kill(self.process.pid, signal.SIGUSR2)
            self.process.join(_SECONDS_TO_DUMP)
        return output.read_waiting(self._stacks).decode(errors="replace")

    def kill(self) -> None:
        processes.kill(self.process)
        self.log_output()
        self.log.flush()
        for pipe in (self.output, self._stacks, self.pipe):
            pipe.close()


def _main(pipe: Pipe, common: Common, printed: Pipe, stacks: Pipe, has_bots: bool) -> None:
    output.redirect(printed)
    _dump_stacks_to(output.descriptor_of(stacks))
    logging.getLogger("koikoi.compiler").disabled = True  # its notices would pass for something that the bot printed
    output.LOG.handlers = []
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s", force=True)
    hold_pickled(common.config.classes)
    report_compilations(common.shared.compiling)
    referee, pid = Referee(common.config, common.shared, contained=True), os.getpid()
    try:
        compile_referee(common.config.rules, stepping=has_bots)
        footprint = Footprint()
        pipe.send(None)
        while request := pipe.recv():
            answer = _answer(request, referee, common, footprint)
            if os.getpid() != pid:
                processes.exit_stray_fork()
            pipe.send(answer)
        referee.close()
    except Exception:
        with suppress(OSError):
            pipe.send(Bug(traceback.format_exc()))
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


def _answer(request: Request, referee: Referee, common: Common, footprint: Footprint) -> Answer:
    _, shared, requests, replies = common
    if isinstance(request, PlayerSpec):
        return referee.load(request)
    if isinstance(request, Inspect):
        sys.stdout.flush()
        sys.stderr.flush()
        return footprint.is_unchanged()
    attempt, traits, remote, serves = request
    if remote is None:
        return referee.play(attempt, traits, {})
    if serves:
        serve(requests, replies, referee.serving_seat(attempt, traits, remote), shared)
        return None
    with closing(RemoteSeat(requests, replies, remote, shared)) as seat:
        return referee.play(attempt, traits, {remote: seat})
