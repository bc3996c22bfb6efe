"""Which pairs to play next, and how many in one job. Nothing here can change a result."""

import heapq
from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from koikoi.tournament.config.run_config import RunConfig, Span
from koikoi.tournament.hosting.shared_results import MAX_JOB_PAIRS
from koikoi.tournament.running.jobs import Job, Played

_LONGEST_SECONDS = 0.5  # the most that an interruption loses of a worker's time
_SHORTEST_SECONDS = 0.02  # against the millisecond that handing a job out costs
_JOBS_TO_THE_END = 4  # for each worker: jobs shrink as the run ends, so that the workers finish together
_JOBS_IN_A_PAIRING = 16  # at least, time allowing, so that an unfinished run has some of every pairing
_RELOAD_FACTOR = 5


@dataclass
class _Lane:
    """One pairing's progress."""

    waiting: list[Span] = field(default_factory=list)  # in order
    out: set[Span] = field(default_factory=set)
    pairs_left: int = 0  # waiting or out, below the limit
    pair_seconds: float = 0.0  # 0 until measured
    reloading_seconds: float = 0.0


class Schedule:
    """Hands out the pairing that is furthest behind. `limit(pairing)` is how many pairs it is to have."""

    def __init__(self, config: RunConfig, missing: Iterable[Span], limit: Callable[[int], int]) -> None:
        self._pairs, self._limit = config.pairs, limit
        self._lanes = [_Lane() for _ in config.pairings]
        for span in missing:
            insort(self._lanes[span.pairing].waiting, span)
        self.pairs_left, self.jobs_out = 0, 0
        self._seconds_left = 0.0
        self._queue: list[tuple[int, int]] = []  # (first waiting pair, pairing); an entry may be out of date
        self.review()

    def review(self) -> None:
        """Take note that limits have moved."""
        self._queue.clear()
        for pairing in range(len(self._lanes)):
            self._recount(pairing)

    def frontier(self) -> int:
        """The number of pairs that every pairing has played, unless its limit is lower."""
        unfinished = (lane for lane in self._lanes if lane.pairs_left)
        return min((span.first_pair for lane in unfinished for span in (*lane.waiting, *lane.out)), default=self._pairs)

    def seconds_left(self, workers: int) -> float | None:
        """None until every pairing that is left has been timed."""
        is_known = all(lane.pair_seconds for lane in self._lanes if lane.pairs_left)
        return max(self._seconds_left, 0.0) / workers if is_known else None

    def next_job(self, workers: int) -> Job | None:
        while self._queue:
            first_pair, pairing = heapq.heappop(self._queue)
            lane, room = self._lanes[pairing], self._limit(pairing) - first_pair
            if not lane.waiting or lane.waiting[0].first_pair != first_pair or room <= 0:
                continue
            whole, (size, seconds) = lane.waiting.pop(0), self._size(lane, workers)
            span = whole._replace(pairs=min(whole.pairs, room, size))
            lane.out.add(span)
            self.jobs_out += 1
            self._put_back(whole, span.pairs)
            return Job(span, 4 * seconds)
        return None

    def finish(self, job: Job, played: Played) -> None:
        lane, pairs = self._lanes[job.span.pairing], played.batch.pairs
        lane.out.remove(job.span)
        self.jobs_out -= 1
        self._put_back(job.span, pairs, max(played.seconds, 1e-6) / pairs)
        lane.reloading_seconds = played.reloading_seconds

    def _size(self, lane: _Lane, workers: int) -> tuple[int, float]:
        seconds = min(_LONGEST_SECONDS, lane.pair_seconds * self._pairs / _JOBS_IN_A_PAIRING)
        seconds = max(seconds, _RELOAD_FACTOR * lane.reloading_seconds)
        seconds = max(min(seconds, self._seconds_left / (_JOBS_TO_THE_END * workers)), _SHORTEST_SECONDS)
        size = int(seconds / lane.pair_seconds) if lane.pair_seconds else 1
        return min(max(size, 1), MAX_JOB_PAIRS), max(seconds, _LONGEST_SECONDS)

    def _put_back(self, span: Span, used: int, pair_seconds: float | None = None) -> None:
        if used < span.pairs:
            insort(self._lanes[span.pairing].waiting, Span(span.pairing, span.first_pair + used, span.pairs - used))
        self._recount(span.pairing, pair_seconds)

    def _recount(self, pairing: int, pair_seconds: float | None = None) -> None:
        lane, limit = self._lanes[pairing], self._limit(pairing)
        self.pairs_left -= lane.pairs_left
        self._seconds_left -= lane.pairs_left * lane.pair_seconds
        lane.pairs_left = sum(max(min(span.stop, limit) - span.first_pair, 0) for span in (*lane.waiting, *lane.out))
        lane.pair_seconds = pair_seconds or lane.pair_seconds
        self.pairs_left += lane.pairs_left
        self._seconds_left += lane.pairs_left * lane.pair_seconds
        if lane.waiting:
            heapq.heappush(self._queue, (lane.waiting[0].first_pair, pairing))
