"""Replaying runs and records through the engine, and finding where they differ from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from koikoi.engine.table import Replayer
from koikoi.tournament.records.rebuilding import MismatchError, contrast
from koikoi.tournament.records.record import Difference, MatchRecord
from koikoi.tournament.records.sources import FileRecords, is_run
from koikoi.tournament.records.stored import StoredRecords
from koikoi.tournament.store import Matches, Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD, leads_of


class Mismatch(NamedTuple):
    """The first difference in a match."""

    source: Path
    match: int
    difference: Difference

    def __str__(self) -> str:
        return f"{self.source}: match {self.match}, {self.difference}"


@dataclass
class Verifier:
    """The counts grow as `verify` is iterated. `rounds` are those that are recorded as over."""

    matches: int = 0
    rounds: int = 0
    mismatches: int = 0
    unfinished: int = 0

    def verify(self, source: Path) -> Iterator[Mismatch]:
        for mismatch in self._verify_run(source) if is_run(source) else self._verify_files(source):
            self.mismatches += 1
            yield mismatch

    def _verify_files(self, source: Path) -> Iterator[Mismatch]:
        for written in FileRecords(source).written():
            self.matches += 1
            self.rounds += written.count_rounds()
            try:
                self.unfinished += not written.rebuild().finished
            except MismatchError as error:
                yield Mismatch(written.path, written.number, error.difference)

    def _verify_run(self, source: Path) -> Iterator[Mismatch]:
        with Store.open(source) as store:
            store.check_structure()
            records, replayer = StoredRecords(store), Replayer(store.description.rules, store.description.seed)
            for span in store.description.spans:
                for matches in store.matches(span, checked=False):
                    self.matches += len(matches.results)
                    self.rounds += int(matches.results["rounds"].sum())
                    first_number = store.description.number_of(span.pairing, matches.span.first_pair, 0)
                    for index, difference in _differences(matches, records, replayer):
                        yield Mismatch(source, first_number + index, difference)


def _differences(matches: Matches, records: StoredRecords, replayer: Replayer) -> list[tuple[int, Difference]]:
    found: dict[int, Difference] = {}
    leads = leads_of(matches.results).ravel()
    for index, forfeit in matches.forfeits.items():
        leads[index] = FORFEIT_LEAD if forfeit.player else -FORFEIT_LEAD
    for index in np.flatnonzero(leads != matches.leads.ravel()).tolist():
        found[index] = Difference(None, None, "the result that the ratings use is not that of the match")
    # The compiled replay says which matches differ; only those are replayed in Python, to say where.
    for index in replayer.differences(matches.span.first_pair, matches.results):
        score = tuple(matches.results[index]["score"].tolist())
        if difference := _locate(records.record(matches, index), score):
            found[index] = difference
    if not (found or matches.intact):
        found[0] = Difference(None, None, f"the {len(leads):,} matches from here on fail their checksum")
    return sorted(found.items())


def _locate(record: MatchRecord, score: tuple[int, ...]) -> Difference | None:
    """Where a stored match that does not replay to its end goes wrong. A forfeited one may just break off."""
    for number, played in enumerate(record.rounds, 1):
        recorded = record.points[number - 1] if number <= len(record.points) else None
        if record.forfeit and recorded is None:
            return None
        if not (outcome := played.outcome):
            return Difference(number, played.turn + 1, "the stored move is illegal or missing")
        if recorded != outcome.points:
            turns = sum(event.action is None for event in played.history)  # each has one draw
            return Difference(number, turns, contrast("the points", recorded, outcome.points))
    if len(record.points) > len(record.rounds):
        return Difference(len(record.rounds) + 1, None, "the match is over before this round")
    if record.forfeit:
        return None
    if score != record.score:
        return Difference(None, None, contrast("the score", score, record.score))
    return Difference(None, None, "moves are left over")
