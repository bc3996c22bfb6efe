"""Replaying runs and records through the engine, and finding where they differ from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from koikoi.tournament.store import Matches, Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD, leads_of
from koikoi.tournament.store.records.rebuilding import MismatchError
from koikoi.tournament.store.records.record import Difference
from koikoi.tournament.store.records.sources import FileRecords, is_run
from koikoi.tournament.store.records.stored import StoredRecords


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
            store.check_styles()
            records = StoredRecords(store)
            for span in store.config.spans:
                for matches in store.matches(span, checked=False):
                    self.matches += len(matches.results)
                    self.rounds += int(matches.results["rounds"].sum())
                    first_number = store.config.number_of(span.pairing, matches.span.first_pair, 0)
                    for index, difference in _differences(matches, records):
                        yield Mismatch(source, first_number + index, difference)


def _differences(matches: Matches, records: StoredRecords) -> list[tuple[int, Difference]]:
    found: dict[int, Difference] = {}
    leads = leads_of(matches.results).ravel()
    for index, forfeit in matches.forfeits.items():
        leads[index] = FORFEIT_LEAD if forfeit.player else -FORFEIT_LEAD
    for index in np.flatnonzero(leads != matches.leads.ravel()).tolist():
        found[index] = Difference(None, None, "the result that the ratings use is not that of the match")
    found |= records.differences(matches)
    if not (found or matches.intact):
        found[0] = Difference(None, None, f"the {len(leads):,} matches from here on fail their checksum")
    return sorted(found.items())
