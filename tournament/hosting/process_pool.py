"""A worker's player processes. Each is started and loaded when first needed, and kept for as long as memory allows."""

import os
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from importlib import import_module

from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.hosting import failures
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import FailedError, Failure
from koikoi.tournament.hosting.matches import Traits
from koikoi.tournament.hosting.output import LOG, OutputLog
from koikoi.tournament.hosting.player_process import Answer, Common, Inspect, PlayerProcess, Request
from koikoi.tournament.hosting.processes import family_of
from koikoi.tournament.hosting.remote_seat import Channel
from koikoi.tournament.hosting.resources import available_bytes, claim_core
from koikoi.tournament.hosting.shared_results import SharedResults
from koikoi.tournament.hosting.watchdog import Watchdog

_SHARE_OF_MEMORY = 0.5  # of what is free at the start, for the processes of all the workers together
_FILES_PER_PROCESS = 8
_SECONDS_TO_CLOSE, _SECONDS_TO_INSPECT = 0.7, 5.0


class Group(Enum):
    """Players that have a process in common."""

    BUILT_IN = "a built-in"
    COMPILED = "a numba bot"
    QUICK = "a quick Python bot"


Key = str | Group
"""A process's owner."""


class ProcessPool:
    def __init__(self, config: HostConfig, shared: SharedResults, traits: dict[str, Traits]) -> None:
        """It enters the `traits` of each player that it loads."""
        self._config, self._common = config, Common(config, shared, Channel.new(), Channel.new())
        self._processes: dict[Key, PlayerProcess] = {}  # the least recently used first
        self._logs: dict[Key, OutputLog] = {}
        self._costs: dict[Key, int] = {}
        self._budget = _SHARE_OF_MEMORY * available_bytes() / config.hosts
        self._evicted: set[Key] = set()
        self._claim = claim_core() if config.isolate else None
        self._traits = traits
        self.loading_seconds = self.reloading_seconds = 0.0

    def get(self, key: Key, players: Mapping[int, PlayerSpec]) -> PlayerProcess:
        """A process with these players loaded. A `FailedError` blames one of them by its number."""
        began, was_evicted = time.monotonic(), key in self._evicted
        if key in self._processes and not self._processes[key].process.is_alive():
            self.discard(self._processes[key])
        player = next(iter(players))
        try:
            process = self._processes.pop(key) if key in self._processes else self._start(key)
            self._processes[key] = process
            for player, spec in players.items():  # noqa: B007
                if process.loaded.get(spec.name) != spec:
                    self._load(process, spec)
            if key not in self._costs:
                self._costs[key] = process.meter.cost()
        except FailedError as error:
            culprit = next((each for each, spec in players.items() if spec.name == key), player)
            raise FailedError(self._explained(error.failure, players[culprit], key)._replace(player=culprit)) from None
        self.loading_seconds += time.monotonic() - began
        self.reloading_seconds += was_evicted * (time.monotonic() - began)
        return process

    def ask(
        self, requests: Mapping[PlayerProcess, Request | None], watchdog: Watchdog, players: Sequence[PlayerSpec] = ()
    ) -> Answer:
        """The first process's answer. With a `FailedError`, which shows where the player was, they are all gone."""
        for process, request in requests.items():
            if request:
                process.send(request)
        try:
            return watchdog.answer(list(requests))
        except FailedError as error:
            failure, spec = error.failure, players[error.failure.player] if players else None
            if spec:
                stack = "".join(each.last_stack() for each in requests if spec.name in each.loaded)
                if stack and failure.reason == failures.CRASH:
                    LOG.warning("%s", stack.strip())
                failure = failures.with_stack(failure, stack, spec)
            self.discard(*requests)
            self._common.requests.clear()
            self._common.replies.clear()
            raise FailedError(failure) from None

    def keeps_to_itself(self, key: Key) -> bool:
        """Whether a living process's bots have been seen to touch nothing that another in it could notice."""
        if not (process := self._processes.get(key)):
            return False
        try:
            answer = self.ask({process: Inspect()}, Watchdog(self._common.shared, None, _SECONDS_TO_INSPECT))
        except FailedError:
            return False
        process.log_output()
        return answer is True and not process.log.has_output and not process.meter.threads

    def pin(self, name: str, is_pinned: bool) -> None:
        """Hold the main threads of a bot's processes to the worker's core, or let them go again.

        To wake an idle core for each move takes longer than a quick bot thinks.
        """
        process = self._processes.get(name)
        if sys.platform != "linux" or self._config.isolate or not process or process.is_pinned == is_pinned:
            return
        self._claim, process.is_pinned = self._claim or claim_core(), is_pinned
        cores, leader = {self._claim.core} if is_pinned else os.sched_getaffinity(0), process.process.pid or 0
        for pid in (leader, *(member.pid for member in family_of(leader))):
            with suppress(OSError):  # it may have ended
                os.sched_setaffinity(pid, cores)

    def discard_group(self, group: Group) -> None:
        self.discard(*filter(None, [self._processes.get(group)]))

    def discard(self, *processes: PlayerProcess) -> None:
        for key in [key for key, process in self._processes.items() if process in processes]:
            del self._processes[key]
            self._costs.pop(key, None)
        for process in processes:
            process.kill()

    def sweep(self, playing: Collection[str]) -> None:
        """A bot's threads may print or eat memory while others play. That can cost it its process, but no match."""
        for process in list(self._processes.values()):
            process.log_output()
            if process.owner not in (None, *playing) and process.meter.exceeds(self._config.memory):
                self.discard(process)

    def close(self) -> None:
        for process in self._processes.values():
            process.send(None)
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        for process in self._processes.values():
            process.process.join(max(deadline - time.monotonic(), 0))
        self.discard(*self._processes.values())
        if self._claim:
            self._claim.holder.close()

    def _start(self, key: Key) -> PlayerProcess:
        # The most recent one stays, since it may be the other half of a pairing.
        while len(self._processes) > 1 and not self._has_room():
            self._evicted.add(oldest := next(iter(self._processes)))
            self.discard(self._processes[oldest])
        self._evicted.discard(key)
        owner = key if isinstance(key, str) else None
        if key == Group.QUICK:  # whatever is printed there is played again apart, and printed again
            self._logs[key] = OutputLog(key.value, is_muted=True)
        log = self._logs.setdefault(
            key, OutputLog(key if isinstance(key, str) else key.value, one_match=bool(self._config.wrap))
        )
        self._share_torch()
        process = PlayerProcess(self._common, owner, key != Group.BUILT_IN, log)
        self.ask({process: None}, Watchdog(self._common.shared, None, None))
        if self._config.isolate and self._claim and owner and process.process.pid:  # its sandbox cannot change this
            os.sched_setaffinity(process.process.pid, [self._claim.core])
        process.meter.own_bytes = process.meter.resident_bytes()
        return process

    def _share_torch(self) -> None:
        """Once two bots have imported it, later ones inherit it, which saves each a second and most of its memory.

        To import it starts no thread, so forks stay safe.
        """
        if self._config.start_method == "fork" and sum(each.uses_torch for each in self._traits.values()) > 1:
            with suppress(ImportError):  # theirs may be a bot's own
                import_module("torch")

    def _has_room(self) -> bool:
        """For one more, as large as the largest so far."""
        costs = self._costs.values()
        return sum(costs) + max(costs, default=0) <= self._budget and len(self._processes) < _most_processes()

    def _load(self, process: PlayerProcess, spec: PlayerSpec) -> None:
        config, before, request = self._config, process.meter.resident_bytes(), self._config.locate(spec)
        is_owner = spec.name == process.owner
        limits = (None, None) if spec.form == Form.BUILTIN else (config, config.start_seconds)
        process.log.last_words()
        process.loaded[spec.name] = spec
        answer = self.ask({process: request}, Watchdog(self._common.shared, *limits), [spec])
        if isinstance(answer, Failure):
            self.discard(process)
            raise FailedError(answer)
        assert isinstance(answer, Traits)
        self._traits[spec.name] = answer
        if spec.form != Form.BUILTIN:  # which starts no process
            process.meter.find_family()  # a program is measured from its first move
        process.meter.own_bytes += 0 if is_owner else process.meter.resident_bytes() - before

    def _explained(self, failure: Failure, spec: PlayerSpec, key: Key) -> Failure:
        heading = "" if failure.reason == failures.CANNOT_LOAD else f"cannot load {spec.name}: "
        return failures.with_output(failure._replace(detail=heading + failure.detail), self._logs[key].last_words())


def _most_processes() -> int:
    return sys.maxsize if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX") // _FILES_PER_PROCESS
