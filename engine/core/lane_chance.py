"""Random bytes for playouts: xorshift128+ (Vigna, 2017), a generator for every eight lanes."""

from typing import Annotated

from koikoi.engine.core.chance import noise
from koikoi.engine.core.lane_cards import LaneCards, nth_card, size
from koikoi.engine.machine.bits import shift_down
from koikoi.engine.machine.byte_vectors import WIDTH, Bytes, bytes_of, scale
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Array, Record
from koikoi.engine.machine.vectors import load, store


class LaneStream(Record):
    words: Annotated[Array, "i8", 2, WIDTH // 8]


@kernel
def seed_lanes(stream: LaneStream, key: int, first_game: int) -> None:
    """A game's numbers depend on the key and on its own number, and not on how many games a vector holds."""
    for index in range(WIDTH // 4):
        stream.words[index & 1, index >> 1] = noise(key, first_game // 4 + index)


@kernel
def next_bytes(stream: LaneStream) -> Bytes:
    older, newer = load(stream.words, 0), load(stream.words, 1)
    older ^= older << 23
    newest = older ^ newer ^ shift_down(older, 17) ^ shift_down(newer, 26)
    store(newer, stream.words, 0)
    store(newest, stream.words, 1)
    return bytes_of(newest + newer)


@kernel
def next_below(limits: Bytes, stream: LaneStream) -> Bytes:
    """Numbers from 0 to `limits` - 1, each as likely as the next to within 1 in 65,536."""
    even = next_bytes(stream)
    return scale(limits, even, next_bytes(stream))


@kernel
def any_card(cards: LaneCards, stream: LaneStream) -> tuple[Bytes, Bytes]:
    return nth_card(cards, next_below(size(cards), stream))
