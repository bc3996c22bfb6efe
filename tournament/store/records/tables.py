"""A run as tables: a row for each match, round or decision."""

import csv
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from io import StringIO
from itertools import islice, repeat
from typing import Any, NamedTuple, TextIO

import numpy as np

from koikoi.engine.actions import PHASES, action_of
from koikoi.engine.cards import cards_of
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.machine.records import Array, dtype_of
from koikoi.engine.text import printable
from koikoi.engine.tracing import TracedMove, Tracer, unpack_steps
from koikoi.tournament.store import Matches
from koikoi.tournament.store.records.record import turns_of
from koikoi.tournament.store.records.stored import StoredRecords

_MATCHES_IN_A_BLOCK = 16  # so that their observations stay in the processor's cache
_RESULTS = np.array(["0", "0.5", "1"], object)
_FORMULA_STARTS = ("=", "+", "-", "@")
_CARDS_IN_A_PART = 12


class Decisions(NamedTuple):
    """Arrays with a row for each decision."""

    steps: Array
    match: Array
    player: Array
    """The mover's place in the run."""
    result: Array
    """What the match came to for the mover: 1, 0.5 or 0."""


def decisions_of(run: StoredRecords) -> Iterator[Decisions]:
    """The decisions in order, or only those of the run's chosen player. A forfeited match has none."""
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
        match=run.first_number(matches) + index,
        player=np.array(run.config.pairings[pairing])[is_second],
        result=np.where(is_second, 1 - first_result, first_result),
    )


def write_csv(run: StoredRecords, table: str, file: TextIO) -> None:
    """Write a table, in the order of the matches' numbers. `file` must not translate line ends."""
    columns, blocks_of = TABLES[table]
    file.write(_as_csv([columns.split()]))
    file.writelines(blocks_of(run))


def _as_csv(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := StringIO()).writerows(rows)
    return text.getvalue()


def _matches(run: StoredRecords) -> Iterator[str]:
    for matches in run.batches():
        pairing, first_pair, pairs = matches.span
        index, results = np.arange(2 * pairs), matches.results
        seats, reasons = index % 2, [""] * len(index)
        scores = [results["score"][index, seats].tolist(), results["score"][index, 1 - seats].tolist()]
        for row, forfeit in matches.forfeits.items():
            scores[0][row] = scores[1][row] = None
            reasons[row] = _text_cell(forfeit.reason or "forfeit")
        rows = zip(
            (run.first_number(matches) + index).tolist(),
            (first_pair + index // 2).tolist(),
            *(repeat(_text_cell(name), len(index)) for name in run.config.names_of(pairing)),
            seats.tolist(),
            _RESULTS[np.sign(matches.leads.ravel()) + 1].tolist(),
            *scores,
            results["rounds"].tolist(),
            reasons,
            strict=True,
        )
        yield _as_csv(rows)


def _rounds(run: StoredRecords) -> Iterator[str]:
    for record in run:
        if record.forfeit:
            continue
        a = (record.number - 1) % 2  # A's seat
        b, letters = 1 - a, {a: "a", 1 - a: "b", None: ""}
        match = record.number, record.pair, _text_cell(record.names[a]), _text_cell(record.names[b]), a
        yield _as_csv(
            (
                *match,
                played.month,
                letters[played.dealer],
                outcome.ending,
                letters[outcome.winner],
                turns_of(played),
                *(by_seat[seat] for by_seat in (played.calls, outcome.points, outcome.score) for seat in (a, b)),
                *(_text_cell("; ".join(outcome.yaku[seat])) for seat in (a, b)),
            )
            for played in record.rounds
            if (outcome := played.outcome)
        )


def _decisions(run: StoredRecords) -> Iterator[str]:
    """Only a name can need quotes, so the cells are simply joined, which is several times faster."""
    names = np.array([_as_csv([[_text_cell(name)]]).removesuffix("\r\n") for name in run.config.names], object)
    card_names = _CardNames()
    phases, actions = np.empty(max(PHASES) + 1, object), np.empty((max(PHASES) + 1, ACTION_COUNT), object)
    for code, phase in PHASES.items():
        phases[code] = phase.value
        for action in range(48 if "pick" in phase else ACTION_COUNT):
            actions[code, action] = str(action_of(code, action))
    for block in decisions_of(run):
        seen = block.steps["seen"]
        row, seat = np.arange(len(seen)), seen["player"]
        own, other = (row, seat), (row, 1 - seat)
        cards = seen["hand"][own], seen["field"], seen["pile"][own], seen["pile"][other], seen["pending"]
        columns = (
            *(block.match, seen["month"], seen["turn"] + 1, names[block.player], seat, phases[seen["phase"]]),
            *map(card_names, cards),
            *(seen[name][side] for name in ("calls", "score") for side in (own, other)),
            np.bitwise_count(block.steps["legal"]),
            actions[seen["phase"], block.steps["action"]],
            _RESULTS[(2 * block.result).astype(int)],
        )
        cells = [each.tolist() if each.dtype == object else map(str, each.tolist()) for each in columns]
        yield "\r\n".join([*map(",".join, zip(*cells, strict=True)), ""])


class _CardNames:
    """Spells out an array of sets of cards, from a table for each quarter of the deck."""

    def __init__(self) -> None:
        self._tables = {
            shift: np.array([f"{cards_of(bits << shift)} ".lstrip() for bits in range(1 << _CARDS_IN_A_PART)], object)
            for shift in range(0, 48, _CARDS_IN_A_PART)
        }

    def __call__(self, sets: Array) -> Array:
        parts = [table[(sets >> shift) % len(table)].tolist() for shift, table in self._tables.items()]
        return np.array(list(map(str.rstrip, map("".join, zip(*parts, strict=True)))), object)


def _text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Some read full-width signs as plain ones."""
    text = printable(text)
    return f"'{text}" if unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_STARTS) else text


TABLES = {
    "matches": ("match pair player_a player_b seat_a result_a score_a score_b rounds forfeit", _matches),
    "rounds": (
        """match pair player_a player_b seat_a round dealer ending winner turns calls_a calls_b points_a points_b
        score_a score_b yaku_a yaku_b""",
        _rounds,
    ),
    "decisions": (
        """match round turn player seat phase hand field pile opponent_pile pending calls opponent_calls score
        opponent_score choices action result""",
        _decisions,
    ),
}
