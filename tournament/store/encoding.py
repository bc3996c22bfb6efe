"""The bytes of a batch. They are little-endian, and do not depend on how the engine lays out its records."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from koikoi.engine.core.options import MAX_MONTHS
from koikoi.engine.core.packing import MOVE_BYTES, Result
from koikoi.engine.machine.records import Array, new_array
from koikoi.tournament.ratings.results import NOT_PLAYED, PairResults
from koikoi.tournament.ratings.scale import Ints

# By pair and side: the final score of the pairing's first player less the second's.
Leads = NDArray[np.int32]
LEAD_TYPE = "<i4"
PAIR_BYTES = 8
FORFEIT_LEAD = 2**31 - 1  # stands for the second player's forfeit; its negative, for the first's


def leads_of(results: Array) -> Leads:
    by_seat = results["score"][:, 0] - results["score"][:, 1]
    return np.asarray(by_seat.reshape(-1, 2) * np.array([1, -1], np.int32), LEAD_TYPE)


def decode_leads(data: bytes) -> Leads:
    return np.frombuffer(data, LEAD_TYPE).reshape(-1, 2)


def half_points(leads: Leads) -> PairResults:
    return np.asarray(np.sign(leads[:, 0]) + np.sign(leads[:, 1]) + 2, np.uint8)


def results_of(blocks: Iterable[tuple[Ints, Leads]]) -> PairResults:
    """From blocks of pairs, in order, each with their indices and their leads."""
    results = bytearray()
    for pairs, leads in blocks:
        part = np.full(pairs[-1] + 1 - len(results), NOT_PLAYED, np.uint8)
        part[pairs - len(results)] = half_points(leads)
        results += part.tobytes()
    return np.frombuffer(results, np.uint8)


def checksum(pairing: int, first_pair: int, data: bytes) -> int:
    """A checksum of the data, and of the batch's place too."""
    return zlib.crc32(data, zlib.crc32(b"%d %d" % (pairing, first_pair)))


def encode_play(results: Array) -> bytes:
    """A byte that gives the width of round points; a column for each field; then each match's moves, in whole bytes.

    A decision is its rank among the legal actions, in as few bits as their number needs.
    """
    width = np.min_scalar_type(results["points"].max()).itemsize
    columns = [results[name].astype(code).tobytes() for name, code, _ in _columns(width)]
    used = _used_bytes(results)
    return b"".join([bytes([width]), *columns, results["moves"][:, : used.shape[1]][used].tobytes()])


def decode_play(data: bytes, matches: int) -> Array:
    """The `Result`s. Raises ValueError for bytes that cannot be any, so that no kernel is handed them."""
    if not data or data[0] not in (1, 2, 4) or len(data) < matches:
        raise ValueError("a batch is cut short or has a bad header")
    results, offset = new_array(Result, matches), 1
    for name, code, size in _columns(data[0]):
        column = np.frombuffer(data, code, matches * size, offset)
        results[name], offset = column.reshape(results[name].shape), offset + column.nbytes
    if results["rounds"].max() > MAX_MONTHS or results["bits"].max() > 8 * MOVE_BYTES:
        raise ValueError("a match is longer than any can be")
    used, moves = _used_bytes(results), np.frombuffer(data, np.uint8, offset=offset)
    if len(moves) != np.count_nonzero(used):
        raise ValueError("a batch's moves have the wrong length")
    results["moves"][:, : used.shape[1]][used] = moves
    return results


def _columns(width: int) -> list[tuple[str, str, int]]:
    return [("score", "<i4", 2), ("points", f"<u{width}", 2 * MAX_MONTHS), ("rounds", "u1", 1), ("bits", "<u2", 1)]


def _used_bytes(results: Array) -> NDArray[np.bool_]:
    lengths = ((results["bits"] + 7) >> 3).astype(np.uint8)
    return np.asarray(np.arange(lengths.max(), dtype=np.uint8) < lengths[:, None])
