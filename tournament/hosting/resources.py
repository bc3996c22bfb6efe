"""What the machine offers, within a container's quotas, and what a player's processes take of it."""

import errno
import math
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

from koikoi.tournament.hosting.processes import family_of

_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_SECONDS_BETWEEN_SEARCHES = 0.25  # a search for a bot's own processes looks at every process


def cpu_count() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_quotas("", "cpu.max"), *_quotas("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([allowed, *(math.ceil(quota / period) for quota, period in quotas)])


class CoreClaim(NamedTuple):
    core: int
    holder: socket.socket
    """The claim lasts while this is open."""


def share_threads(workers: int) -> None:
    """Hold the numerical libraries to one worker's share. For a large batch, each would use every core."""
    from threadpoolctl import ThreadpoolController

    share = max(cpu_count() // workers, 1)
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(library.num_threads, share))
    if torch := sys.modules.get("torch"):  # which keeps a count of its own
        torch.set_num_threads(min(torch.get_num_threads(), share))


def claim_core() -> CoreClaim:
    """Claim a core that the fewest workers on this Linux machine have claimed.

    A claim is a name for a socket that never listens. Other runs see it too, and no death leaves one behind.
    """
    holder = socket.socket(socket.AF_UNIX)
    places = ((core, sharers) for sharers in count() for core in sorted(os.sched_getaffinity(0)))
    while True:
        core, sharers = next(places)
        try:
            holder.bind(f"\0koikoi-core-{core}-{sharers}")
            return CoreClaim(core, holder)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise


def available_bytes() -> int:
    quotas = [*_quotas("", "memory.max"), *_quotas("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().available, *(limit for (limit,) in quotas)])


def _quotas(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, in each control group above this process that sets them. Version 2 has no name."""
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                with suppress(OSError):
                    words = " ".join((_CGROUPS / controller / folder / file).read_text() for file in files).split()
                    if all(map(str.isdigit, words)):  # no limit is "max" or -1
                        yield list(map(int, words))


class Meter:
    """What a player's process and its family hold, beyond koikoi's own. A page that they share counts once."""

    def __init__(self, pid: int) -> None:
        self._leader = psutil.Process(pid)
        self._family: set[psutil.Process] = set()
        self._pids: set[int] = set()  # of the whole machine, at the last search
        self._searched, self._overcount = time.monotonic(), 0
        self.own_bytes = 0
        """What of the leader's memory is koikoi's."""
        self.threads = 0
        """The family's, as last seen by `exceeds`."""

    def resident_bytes(self) -> int:
        """The leader's alone."""
        return _sizes(self._leader)[0]

    def find_family(self) -> None:
        self._family = family_of(self._leader.pid)

    def exceeds(self, megabytes: int | None) -> bool:
        if time.monotonic() > self._searched + _SECONDS_BETWEEN_SEARCHES:
            known, self._pids, self._overcount, self._searched = self._pids, set(psutil.pids()), 0, time.monotonic()
            if self._pids != known:
                self.find_family()
        self.threads = sum(map(_threads, self._family))
        room = math.inf if megabytes is None else (megabytes << 20) + self.own_bytes
        resident = sum(_sizes(member)[0] for member in (self._leader, *self._family))
        if resident - self._overcount <= room:
            return False
        # Each sum is a lower bound. The first misses what only children share, the second some of koikoi's own.
        leader, family = _sizes(self._leader, True), [_sizes(member, True) for member in self._family]
        exact = max(leader[0] + sum(each[2] for each in family), leader[1] + sum(each[1] for each in family))
        self._overcount = resident - exact
        return exact > room

    def cost(self) -> int:
        """What ending these processes would give back, about."""
        return sum(_sizes(member, True)[2] for member in (self._leader, *self._family))


def _threads(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.num_threads()
    return 0


def _sizes(process: psutil.Process, exact: bool = False) -> tuple[int, int, int]:
    """Resident, proportional and unique bytes. The last two take a walk over its pages, and only Linux has both."""
    with suppress(psutil.Error):
        if exact:
            with suppress(psutil.AccessDenied, OSError):  # not every system can tell
                full = process.memory_full_info()
                return full.rss, getattr(full, "pss", full.uss), full.uss
        return (process.memory_info().rss,) * 3
    return 0, 0, 0
