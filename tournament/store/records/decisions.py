"""A run's decisions, a block of arrays at a time."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.tracing import TracedMove, Tracer, unpack_steps
from koikoi.tournament.store import Matches
from koikoi.tournament.store.records.stored import StoredRecords

_MATCHES_IN_A_BLOCK = 16  # so that their observations stay in the processor's cache


class Decisions(NamedTuple):
    """Arrays with a row for each decision."""

    steps: Array
    match: Array
    player: Array
    """The mover's place in the run."""
    result: Array
    """What the match came to for the mover: 1, 0.5 or 0."""


def decisions_of(run: StoredRecords) -> Iterator[Decisions]:
    """In order, and only those of the run's chosen player if it has one. A forfeited match has none."""
    tracers = lru_cache(1)(partial(Tracer, run.config.rules))
    for matches in run.batches():
        run.check(matches)
        played = (index for index in range(len(matches.results)) if index not in matches.forfeits)
        while indices := list(islice(played, _MATCHES_IN_A_BLOCK)):
            block = _block(run, tracers(run.config.seed_of(matches.span.pairing)), matches, indices)
            yield block if run.player is None else Decisions(*(each[block.player == run.player] for each in block))


def _block(run: StoredRecords, tracer: Tracer, matches: Matches, indices: list[int]) -> Decisions:
    pairing, first_pair, _ = matches.span
    packed = [tracer.steps(first_pair + index // 2, matches.results[index], index % 2) for index in indices]
    steps = unpack_steps(b"".join(packed))
    index = np.repeat(indices, [len(each) // dtype_of(TracedMove).itemsize for each in packed])
    is_second = steps["seen"]["player"] ^ index % 2
    first_result = (np.sign(matches.leads.ravel()[index]) + 1) / 2
    return Decisions(
        steps=steps,
        match=run.config.number_of(pairing, first_pair, 0) + index,
        player=np.array(run.config.pairings[pairing])[is_second],
        result=np.where(is_second, 1 - first_result, first_result),
    )
