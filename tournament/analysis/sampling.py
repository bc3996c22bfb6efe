"""Choosing a player's matches from runs and record files, replaying only those that are chosen."""

import heapq
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from koikoi.engine.errors import InputError, unknown
from koikoi.tournament.store import Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD
from koikoi.tournament.store.records import MatchRecord, StoredRecords
from koikoi.tournament.store.records.files import numbered_matches
from koikoi.tournament.store.records.sources import is_run

_Candidate = tuple[tuple[str, str], Callable[[], MatchRecord]]


def sample_matches(sources: Sequence[Path], player: str, most: int) -> tuple[list[tuple[Path, MatchRecord]], int]:
    """Up to `most` of the matches that were not forfeited, always the same ones; and how many there are."""
    played: Counter[str] = Counter()
    rng = random.Random(0)
    with ExitStack() as stores:

        def own() -> Iterator[tuple[Path, Callable[[], MatchRecord]]]:
            for source in sources:
                found = _in_run(stores.enter_context(Store.open(source))) if is_run(source) else _in_files(source)
                for names, load in found:
                    played.update(set(names))
                    if player in names:
                        yield source, load

        chosen = [(source, load()) for source, load in heapq.nsmallest(most, own(), key=lambda _: rng.random())]
    if not played:
        raise InputError("there is no match to analyse: none has been played, or all were forfeited")
    if not chosen:
        raise InputError(f"{unknown('player', player, played)}. Forfeited matches are left out")
    return chosen, played[player]


def _in_run(store: Store) -> Iterator[_Candidate]:
    records = StoredRecords(store)

    def load(pairing: int, pair: int, side: int) -> MatchRecord:
        return records.match(store.config.number_of(pairing, pair, side))

    for pairing in range(len(store.config.pairings)):
        names = store.config.names_of(pairing)
        for pairs, leads in store.leads(pairing):
            rows, sides = np.nonzero(abs(leads.reshape(-1, 2)) != FORFEIT_LEAD)
            for pair, side in zip(pairs[rows].tolist(), sides.tolist(), strict=True):
                yield names, partial(load, pairing, pair, side)


def _in_files(source: Path) -> Iterator[_Candidate]:
    for written in numbered_matches(source):
        if not written.is_forfeited:
            yield written.document.players, written.record
