"""Reading a run. Nothing that is read depends on how the pairs were cut into batches, or on their order."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np

from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import Array
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings.control_variates import LUCK_TERMS, PairLuck
from koikoi.tournament.ratings.scale import Ints
from koikoi.tournament.ratings.sprt import SprtState
from koikoi.tournament.store import database, encoding, schema
from koikoi.tournament.store.batch import LUCK_TYPE, Forfeit
from koikoi.tournament.store.styles import decode_styles, no_styles, replayed_styles
from koikoi.tournament.tuning import Trial

_BLOCK_BYTES = 1 << 16
_LEAD_COLUMNS = "first_pair, pairs, leads_crc, leads"
_PLAY_COLUMNS = "first_pair, pairs, leads, play, leads_crc, play_crc"
_Count = Annotated[int, msgspec.Meta(ge=0)]
_WithdrawalRow = tuple[_Count, str, list[tuple[_Count, _Count]]]
_ForfeitRow = tuple[_Count, Literal[0, 1], Literal[0, 1], str, str, str]


@dataclass(frozen=True)
class Withdrawal:
    """A player, by its place in the configuration, that plays no more."""

    player: int
    reason: str
    kept: Mapping[int, int]
    """By pairing, how many of its first pairs count; 0 if not named."""


class Matches(NamedTuple):
    """Consecutive stored pairs. Side 0 comes before side 1 in `results`, and `forfeits` are by index in them."""

    span: Span
    results: Array
    leads: encoding.Leads
    forfeits: dict[int, Forfeit]
    intact: bool


class Reader:
    """Pairs past a duel's stopping point, or past what a withdrawal keeps, may be stored, but do not count."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self.folder, self._connection = path, path.parent, connection
        with database.reading(path):
            schema.check(connection)
            if (row := connection.execute("SELECT * FROM run").fetchone()) is None:
                raise ValueError("its description is missing")
            self.config = self._parse(self._migrated(json.loads(row[0])))
            withdrawn = msgspec.json.decode(row[1], type=list[_WithdrawalRow])
            self.withdrawals = {player: Withdrawal(player, reason, dict(kept)) for player, reason, kept in withdrawn}
            if max(self.withdrawals, default=0) >= len(self.config.players):
                raise ValueError("a withdrawal is of no player")
            self._check_batches()
        self._duel = SprtState()
        self.uses_luck = self.config.luck == "on"
        """Whether every batch has its luck."""

    def duel(self) -> SprtState | None:
        """Where the sequential test stands; None for a tournament."""
        if not (sprt := self.config.sprt):
            return None
        state, end = self._duel, kept_pairs(self.config, self.withdrawals, 0)
        due = Span(0, state.pairs, state.next_checkpoint - state.pairs)
        if not state.verdict and due.stop <= end and not any(self._gaps(due)):
            start = 0 if self.uses_luck else state.pairs  # luck's weights are fitted to all the earlier pairs
            results = encoding.results_of(self._leads(Span(0, start, end - start)))
            self._duel = sprt.advance(results, state, self.pair_luck(0, len(results)) if self.uses_luck else None)
        return self._duel

    def counted_pairs(self, pairing: int) -> int:
        """How many of a pairing's first pairs count, once they are played."""
        duel = self.duel()
        return duel.pairs if duel and duel.verdict else kept_pairs(self.config, self.withdrawals, pairing)

    def missing(self) -> list[Span]:
        """What is still to be played. A run is complete when nothing is."""
        spans = (Span(pairing, 0, self.counted_pairs(pairing)) for pairing in range(len(self.config.pairings)))
        return [gap for span in spans for gap in self._gaps(span)]

    def leads(self, pairing: int) -> Iterator[tuple[Ints, encoding.Leads]]:
        """Blocks of the pairs that count, in order: their indices and their leads."""
        return self._leads(Span(pairing, 0, self.counted_pairs(pairing)))

    def matches(self, span: Span, *, checked: bool = True) -> Iterator[Matches]:
        """What is stored of a span and counts, in order. Unless `checked`, a wrong checksum only clears `intact`."""
        pairs = min(span.stop, self.counted_pairs(span.pairing)) - span.first_pair
        return self._matches(span._replace(pairs=pairs), checked)

    def pair_of(self, number: int) -> Matches:
        """The pair that holds the match with this number."""
        pairing, pair, _ = self.config.place_of(number)
        for found in self.matches(Span(pairing, pair, 1)):
            return found
        raise InputError(f"match {number} of {self.folder} has not been played: `koikoi export` lists those that have")

    def forfeits(self, pairing: int) -> Iterator[Forfeit]:
        """Those that count, in order."""
        return self._forfeits(Span(pairing, 0, self.counted_pairs(pairing)))

    def styles(self, pairing: int) -> Ints:
        """The totals of the first player and the second, over the matches that count and were not forfeited."""
        totals, counted = self._stored_styles(pairing), self.counted_pairs(pairing)
        rules, seed = self.config.rules, self.config.seed_of(pairing)
        for surplus in self._matches(Span(pairing, counted, self.config.pairs - counted), checked=True):
            totals -= replayed_styles(rules, seed, surplus.span.first_pair, surplus.results, surplus.forfeits)
        return totals

    def pair_luck(self, pairing: int, pairs: int) -> PairLuck:
        """The stored luck of a pairing's first pairs; 0 where there is none."""
        luck = np.zeros((pairs, LUCK_TERMS), np.float32)
        query = "SELECT first_pair, terms FROM luck WHERE pairing = ? AND first_pair < ?"
        with database.reading(self.path):
            for first_pair, data in self._connection.execute(query, [pairing, pairs]):
                part = np.frombuffer(data, LUCK_TYPE).reshape(-1, LUCK_TERMS)[: pairs - first_pair]
                luck[first_pair : first_pair + len(part)] = part
        return luck

    def trials(self) -> list[Trial]:
        """Those of a tuning that have been played."""
        with database.reading(self.path):
            return [Trial(*row) for row in self._connection.execute("SELECT * FROM trials")]

    def check_styles(self) -> None:
        """Raise if the totals are damaged, which no replay reads."""
        for pairing in range(len(self.config.pairings)):
            self._stored_styles(pairing)

    def _migrated(self, config: Any) -> Any:
        """The description of a run of release 0.1, as this one would write it."""
        for parameter in (config.get("tuning") or {}).get("parameters", ()):
            parameter.setdefault("type", "choice" if "options" in parameter else "number")
        if config.get("luck") == "auto":  # its choice is in a table; until it had chosen, it measured none
            is_on = self._connection.execute("SELECT 1 FROM luck_choice WHERE is_on").fetchone()
            config["luck"] = "on" if is_on else "off"
            config["command"] += " --luck on" if is_on and config["command"] else ""
        return config

    def _parse(self, config: Any) -> RunConfig:
        try:
            return RunConfig.from_dict(config)
        except (TypeError, ValueError) as error:
            if schema.version_of(self._connection) == 1:  # which has no checksum to rule out damage
                raise
            raise database.StoreError(f"{self.path} is from a newer koikoi ({error}). Upgrade koikoi") from None

    def _check_batches(self) -> None:
        """A batch that seemed to lie outside the run, or to be shorter, would be passed over."""
        query = """SELECT 1 FROM batches WHERE (pairing BETWEEN 0 AND ? AND first_pair BETWEEN 0 AND ? - pairs
            AND length(leads) = pairs * ?) IS NOT 1"""
        bounds = len(self.config.pairings) - 1, self.config.pairs, encoding.PAIR_BYTES
        if self._connection.execute(query, bounds).fetchall():
            raise ValueError("a batch does not fit the run")

    def _stored_styles(self, pairing: int) -> Ints:
        with database.reading(self.path):
            row = self._connection.execute("SELECT totals FROM styles WHERE pairing = ?", [pairing]).fetchone()
            return decode_styles(row[0], self.config.rules) if row else no_styles()

    def _batches(self, columns: str, span: Span) -> Iterator[Any]:
        """The rows that overlap a span, in order."""
        query = f"""SELECT {columns} FROM batches
            WHERE pairing = :pairing AND first_pair < :stop AND first_pair >=
                (SELECT ifnull(max(first_pair), 0) FROM batches WHERE pairing = :pairing AND first_pair <= :start)
                AND (first_pair >= :start OR first_pair + pairs > :start)
            ORDER BY first_pair"""
        if span.pairs > 0:
            with database.reading(self.path):
                bounds = {"pairing": span.pairing, "start": span.first_pair, "stop": span.stop}
                # Not `yield from`, which would close the cursor of an abandoned reading after its database.
                for row in self._connection.execute(query, bounds):  # noqa: UP028
                    yield row

    def _gaps(self, span: Span) -> Iterator[Span]:
        """The parts of a span that are not stored."""
        position = span.first_pair
        for first_pair, pairs in [*self._batches("first_pair, pairs", span), (span.stop, 0)]:
            if first_pair > position:
                yield Span(span.pairing, position, first_pair - position)
            position = first_pair + pairs

    def _leads(self, span: Span) -> Iterator[tuple[Ints, encoding.Leads]]:
        """They begin with the whole batch in which the span does."""
        pairs: list[int] = []
        block = bytearray()
        with database.reading(self.path):
            for first_pair, size, crc, data in self._batches(_LEAD_COLUMNS, span):
                if encoding.checksum(span.pairing, first_pair, data) != crc:
                    raise ValueError("a batch of results fails its checksum")
                count = min(size, span.stop - first_pair)
                pairs += range(first_pair, first_pair + count)
                block += data[: count * encoding.PAIR_BYTES]
                if len(block) >= _BLOCK_BYTES:
                    yield np.array(pairs), encoding.decode_leads(bytes(block))
                    pairs, block = [], bytearray()
        if pairs:
            yield np.array(pairs), encoding.decode_leads(bytes(block))

    def _matches(self, span: Span, checked: bool) -> Iterator[Matches]:
        with database.reading(self.path):
            for first_pair, pairs, leads, play, *crcs in self._batches(_PLAY_COLUMNS, span):
                intact = [encoding.checksum(span.pairing, first_pair, data) for data in (leads, play)] == crcs
                if checked and not intact:
                    raise ValueError("a batch of matches fails its checksum")
                start, stop = max(span.first_pair - first_pair, 0), min(span.stop - first_pair, pairs)
                part = Span(span.pairing, first_pair + start, stop - start)
                results = encoding.decode_play(play, 2 * pairs)[2 * start : 2 * stop]
                forfeits = {2 * (each.pair - part.first_pair) + each.side: each for each in self._forfeits(part)}
                by_pair = encoding.decode_leads(leads).reshape(pairs, 2)
                yield Matches(part, results, by_pair[start:stop], forfeits, intact)

    def _forfeits(self, span: Span) -> Iterator[Forfeit]:
        query = """SELECT pair, side, player, reason, detail, command FROM forfeits JOIN failures ON failure = id
            WHERE pairing = ? AND pair >= ? AND pair < ? ORDER BY pair, side"""
        with database.reading(self.path):
            for row in self._connection.execute(query, [span.pairing, span.first_pair, span.stop]):
                yield Forfeit(*msgspec.convert(row, _ForfeitRow))


def kept_pairs(config: RunConfig, withdrawals: Mapping[int, Withdrawal], pairing: int) -> int:
    """How many of a pairing's first pairs the withdrawals of its players leave."""
    if not withdrawals:  # a run asks this a dozen times for each pairing
        return config.pairs
    own = filter(None, map(withdrawals.get, config.pairings[pairing]))
    return min([config.pairs, *(each.kept.get(pairing, 0) for each in own)])
