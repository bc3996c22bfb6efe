"""A run as CSV: a row for each match."""

import csv
import unicodedata
from collections.abc import Iterator
from itertools import repeat
from typing import Any, TextIO

import numpy as np

from koikoi.engine.text import printable
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.store import Matches, Store

COLUMNS = ("match", "pair", "player_a", "player_b", "seat_a", "result_a", "score_a", "score_b", "rounds", "forfeit")
_RESULTS = np.array(["0", "0.5", "1"], object)
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(store: Store, file: TextIO) -> None:
    """In the order of the matches' numbers. `file` must not translate line ends."""
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for span in store.config.spans:
        for matches in store.matches(span):
            writer.writerows(_rows(store.config, matches))


def _rows(config: RunConfig, matches: Matches) -> Iterator[tuple[Any, ...]]:
    pairing, first_pair, pairs = matches.span
    index, first_number = np.arange(2 * pairs), config.number_of(pairing, first_pair, 0)
    seats, by_seat = index % 2, matches.results["score"]
    points = [by_seat[index, seats].tolist(), by_seat[index, 1 - seats].tolist(), matches.results["rounds"].tolist()]
    reasons = [""] * len(index)
    for row, forfeit in matches.forfeits.items():
        points[0][row] = points[1][row] = None
        reasons[row] = _text_cell(forfeit.reason or "forfeit")
    return zip(
        (first_number + index).tolist(),
        (first_pair + index // 2).tolist(),
        *(repeat(_text_cell(name), len(index)) for name in config.names_of(pairing)),
        seats.tolist(),
        _RESULTS[np.sign(matches.leads.ravel()) + 1].tolist(),
        *points,
        reasons,
        strict=True,
    )


def _text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Some read full-width signs as plain ones."""
    text = printable(text)
    return f"'{text}" if unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_STARTS) else text
