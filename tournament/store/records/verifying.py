"""Replaying runs and records through the engine, and finding where they differ from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from koikoi.tournament.store import Matches, Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD, leads_of
from koikoi.tournament.store.records.files import written_matches
from koikoi.tournament.store.records.rebuilding import MismatchError, located
from koikoi.tournament.store.records.sources import is_run
from koikoi.tournament.store.records.stored import StoredRecords


@dataclass
class Verifier:
    """The counts grow as `verify` is iterated. `rounds` are those that are recorded as over."""

    matches: int = 0
    rounds: int = 0
    mismatches: int = 0
    unfinished: int = 0

    def verify(self, source: Path) -> Iterator[str]:
        """The first difference in each match that has one."""
        for mismatch in self._verify_run(source) if is_run(source) else self._verify_files(source):
            self.mismatches += 1
            yield mismatch

    def _verify_files(self, source: Path) -> Iterator[str]:
        for written in written_matches(source):
            self.matches += 1
            self.rounds += written.count_rounds()
            try:
                self.unfinished += not written.rebuild().finished
            except MismatchError as error:
                yield f"{written.path}: match {written.number}, {error}"

    def _verify_run(self, source: Path) -> Iterator[str]:
        with Store.open(source) as store:
            store.check_styles()
            records = StoredRecords(store)
            for matches in records.batches(checked=False):
                self.matches += len(matches.results)
                self.rounds += int(matches.results["rounds"].sum())
                for index, difference in _differences(matches, records):
                    yield f"{source}: match {records.first_number(matches) + index}, {difference}"


def _differences(matches: Matches, records: StoredRecords) -> list[tuple[int, str]]:
    found: dict[int, str] = {}
    leads = leads_of(matches.results).ravel()
    for index, forfeit in matches.forfeits.items():
        leads[index] = FORFEIT_LEAD if forfeit.player else -FORFEIT_LEAD
    for index in np.flatnonzero(leads != matches.leads.ravel()).tolist():
        found[index] = located("the result that the ratings use is not that of the match")
    found |= records.differences(matches)
    if not (found or matches.intact):
        found[0] = located(f"the {len(leads):,} matches from here on fail their checksum")
    return sorted(found.items())
