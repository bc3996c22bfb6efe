"""Which pairs to play next, and how many in one job. Nothing here can change a result."""

import heapq
import math
from bisect import insort
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.shared_results import MAX_PAIRS
from koikoi.tournament.running.jobs import Job, TimedBatch

_LONGEST_SECONDS = 0.5  # the most that an interruption loses of a worker's time
_SHORTEST_SECONDS = 0.02  # against the millisecond that handing a job out costs
_SHARED_SECONDS = 0.1  # pairings that end sooner share a job
_JOBS_TO_THE_END = 4  # for each worker: jobs shrink as the run ends, so that the workers finish together
_JOBS_IN_A_PAIRING = 16  # at least, time allowing, so that an unfinished run has some of every pairing
_OVERHEAD_FACTOR = 5  # a job lasts at least so many times what it costs whatever its size
_BATCHING_FACTOR = 20  # the same for the calls to batched players, as far as `_LONGEST_SECONDS` allows


@dataclass
class _Pairing:
    """One pairing's progress."""

    waiting: list[Span] = field(default_factory=list)  # in order
    out: set[Span] = field(default_factory=set)
    pairs_left: int = 0  # waiting or out, below the limit
    pair_seconds: float = 0.0  # 0 until measured
    reloading_seconds: float = 0.0
    calling_seconds: float = 0.0  # of batched players: their quickest job, which is mostly the calls themselves


class Schedule:
    """Hands out the pairing that is furthest behind. `limit(pairing)` is how many pairs it is to have."""

    def __init__(self, config: RunConfig, missing: Iterable[Span], limit: Callable[[int], int]) -> None:
        self._config, self._pairs, self._limit = config, config.pairs, limit
        self._pairings = [_Pairing() for _ in config.pairings]
        for span in missing:
            insort(self._pairings[span.pairing].waiting, span)
        self.pairs_left, self.jobs_out = 0, 0
        self._seconds_left = 0.0
        self._quickest = [math.inf] * len(config.players)  # by player, the seconds for a pair in its quickest pairing
        self._queue: list[tuple[int, int]] = []  # (first waiting pair, pairing); an entry may be out of date
        self.review()

    def review(self) -> None:
        """Take note that limits have moved."""
        self._queue.clear()
        self.pairs_in_all = sum(map(self._limit, range(len(self._pairings))))
        for pairing in range(len(self._pairings)):
            self._recount(pairing)

    def frontier(self) -> int:
        """The number of pairs that every pairing has played, unless its limit is lower."""
        least = self._pairs
        for state in self._pairings:
            for span in (*state.waiting, *state.out) if state.pairs_left else ():
                least = min(least, span.first_pair)
            if not least:  # as it is for most of a large field's run
                break
        return least

    def next_job(self, workers: int) -> Job | None:
        spans, expected, allowed = [], 0.0, _LONGEST_SECONDS
        while self._queue and expected < _SHARED_SECONDS:
            first_pair, pairing = heapq.heappop(self._queue)
            state, room = self._pairings[pairing], self._limit(pairing) - first_pair
            if not state.waiting or state.waiting[0].first_pair != first_pair or room <= 0:
                continue
            whole, seconds = state.waiting.pop(0), self._job_seconds(state, workers)
            pair_seconds = state.pair_seconds or sum(self._quickest[each] for each in self._config.pairings[pairing])
            span = whole._replace(pairs=min(whole.pairs, room, max(int(seconds / pair_seconds), 1), MAX_PAIRS))
            state.out.add(span)
            self._put_back(whole, span.pairs)
            spans.append(span)
            expected += math.inf if state.waiting else span.pairs * pair_seconds
            allowed = max(allowed, seconds)
        self.jobs_out += bool(spans)
        return Job.of(self._config, spans, 4 * allowed) if spans else None

    def finish(self, job: Job, batches: Sequence[TimedBatch]) -> None:
        self.jobs_out -= 1
        for span, timed in zip_longest(job.ranges, batches):
            state = self._pairings[span.pairing]
            state.out.remove(span)
            if timed is None:
                self._put_back(span, 0)
                continue
            self._put_back(span, timed.batch.pairs, max(timed.seconds, 1e-6) / timed.batch.pairs)
            state.reloading_seconds = timed.reloading_seconds
            if timed.is_batched:
                state.calling_seconds = min(state.calling_seconds or math.inf, timed.seconds)
            for player in self._config.pairings[span.pairing]:
                self._quickest[player] = min(self._quickest[player], state.pair_seconds)

    def _job_seconds(self, state: _Pairing, workers: int) -> float:
        seconds = min(_LONGEST_SECONDS, state.pair_seconds * self._pairs / _JOBS_IN_A_PAIRING)
        seconds = max(seconds, _OVERHEAD_FACTOR * (state.reloading_seconds + state.calling_seconds))
        seconds = min(seconds, self._seconds_left / (_JOBS_TO_THE_END * workers))
        return max(seconds, _SHORTEST_SECONDS, min(_BATCHING_FACTOR * state.calling_seconds, _LONGEST_SECONDS))

    def _put_back(self, span: Span, used: int, pair_seconds: float | None = None) -> None:
        if used < span.pairs:
            insort(self._pairings[span.pairing].waiting, Span(span.pairing, span.first_pair + used, span.pairs - used))
        self._recount(span.pairing, pair_seconds)

    def _recount(self, pairing: int, pair_seconds: float | None = None) -> None:
        state, limit = self._pairings[pairing], self._limit(pairing)
        self.pairs_left -= state.pairs_left
        self._seconds_left -= state.pairs_left * state.pair_seconds
        state.pairs_left = sum(max(min(span.stop, limit) - span.first_pair, 0) for span in (*state.waiting, *state.out))
        state.pair_seconds = pair_seconds or state.pair_seconds
        self.pairs_left += state.pairs_left
        self._seconds_left += state.pairs_left * state.pair_seconds
        if state.waiting:
            heapq.heappush(self._queue, (state.waiting[0].first_pair, pairing))
