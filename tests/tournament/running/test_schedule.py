"""The schedule and the withdrawals, against simulated workers."""

import heapq
import random
from types import SimpleNamespace

import pytest

from koikoi import Rules
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.running.jobs import TimedBatch
from koikoi.tournament.running.schedule import Schedule
from koikoi.tournament.running.withdrawal import WithdrawalPolicy
from koikoi.tournament.store import Forfeit


def described(players, pairs):
    return RunConfig(rules=Rules(), players=parse_players(["random"] * players), seed=0, pairs=pairs)


def timed(pairs, seconds):
    return TimedBatch(SimpleNamespace(pairs=pairs), seconds)


def simulate(pair_seconds, pairs, workers):
    """Returns the spans in the order in which they were finished, and the time taken."""
    missing = [Span(pairing, 0, pairs) for pairing in range(len(pair_seconds))]
    schedule = Schedule(described(3, pairs), missing, lambda pairing: pairs)
    now, running, waiting, finished = 0.0, [], [], []
    while schedule.pairs_left:
        while schedule.jobs_out < 2 * workers and (job := schedule.next_job(workers)):
            waiting.append(job)
        while waiting and len(running) < workers:
            job = waiting.pop(0)
            seconds = sum(span.pairs * pair_seconds[span.pairing] for span in job.ranges)
            heapq.heappush(running, (now + seconds, list(job.ranges), job))
        now, spans, job = heapq.heappop(running)
        schedule.finish(job, [timed(span.pairs, span.pairs * pair_seconds[span.pairing]) for span in spans])
        finished += spans
    return finished, now


@pytest.mark.parametrize("workers", [2, 8])
def test_workers_are_busy_to_the_end_and_every_pair_is_played_once(workers):
    pair_seconds = [1e-5, 0.002, 0.05]
    finished, seconds = simulate(pair_seconds, 500, workers)
    assert seconds * workers < 1.02 * 500 * sum(pair_seconds)
    played = [(span.pairing, pair) for span in finished for pair in range(span.first_pair, span.stop)]
    assert sorted(played) == [(pairing, pair) for pairing in range(3) for pair in range(500)]


def test_fast_pairings_get_large_jobs_and_all_advance_together():
    finished, _ = simulate([1e-5, 0.002, 0.05], 50_000, 2)
    assert sum(span.pairing == 0 for span in finished) < 30
    half = finished[: len(finished) // 2]
    assert all(20_000 < sum(span.pairs for span in half if span.pairing == each) < 30_000 for each in range(3))


def test_what_a_job_leaves_unplayed_is_handed_out_again():
    schedule = Schedule(described(2, 100), [Span(0, 0, 100)], lambda pairing: 100)
    schedule.finish(schedule.next_job(1), [timed(1, 1e-4)])
    schedule.finish(schedule.next_job(1), [timed(9, 1e-3)])
    assert (schedule.frontier(), schedule.pairs_left, *schedule.next_job(1).ranges) == (10, 90, Span(0, 10, 90))


def test_short_pairings_share_jobs_and_those_that_a_job_does_not_reach_are_handed_out_again():
    config = described(30, 2)
    schedule, jobs, played = Schedule(config, config.spans, lambda pairing: 2), 0, []
    while job := schedule.next_job(1):
        reached = list(job.ranges)[:20]
        schedule.finish(job, [timed(span.pairs, span.pairs * 1e-4) for span in reached])
        jobs += 1
        played += [(span.pairing, pair) for span in reached for pair in range(span.first_pair, span.stop)]
    assert sorted(played) == [(pairing, pair) for pairing in range(435) for pair in range(2)]
    assert (jobs < 60, schedule.pairs_left) == (True, 0)


def judged(faults, pairs=100_000):
    policy = WithdrawalPolicy(described(3, pairs), {})
    for pairing, forfeit in faults:
        policy.add(pairing, [forfeit])
    return policy.settle(pairs)


def test_the_order_of_arrival_does_not_move_a_withdrawal():
    chance = random.Random(1)
    places = [(pairing, pair, side) for pairing in range(3) for pair in range(200) for side in (0, 1)]
    faults = [(each[0], Forfeit(*each[1:], chance.randrange(2), "crash")) for each in chance.sample(places, 300)]
    expected = judged(sorted(faults))
    assert len(expected) == 2
    assert judged(faults) == expected


@pytest.mark.parametrize(
    ("reason", "pairs_apart", "is_withdrawn"),
    [("crash", 2, True), ("crash", 10, False), ("timeout", 10, True), ("timeout", 500, False)],
)
def test_rare_failures_are_borne_and_timeouts_least(reason, pairs_apart, is_withdrawn):
    faults = [(0, Forfeit(pair, 0, 0, reason)) for pair in range(0, 100_000, pairs_apart)]
    assert bool(judged(faults)) == is_withdrawn
