"""Random numbers: SplitMix64, which needs no state but a counter.

Stored runs keep moves and not deals, so no release may change what these functions return.
"""

from koikoi.engine.machine.bits import count, nth, shift_down, wrapping_add, wrapping_multiply
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import Record

_STRIDE = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIXER = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MIXER = 0x94D049BB133111EB - 2**64


class Stream(Record):
    """A source of random words."""

    key: int


@kernel
def random_word(key: int, index: int) -> int:
    """Word number `index` of the random sequence `key`. It serves as the key of a further sequence, too."""
    word = wrapping_add(key, wrapping_multiply(index + 1, _STRIDE))
    word = wrapping_multiply(word ^ shift_down(word, 30), _FIRST_MIXER)
    word = wrapping_multiply(word ^ shift_down(word, 27), _SECOND_MIXER)
    return word ^ shift_down(word, 31)


@kernel
def next_word(stream: Stream) -> int:
    word = random_word(stream.key, 0)
    stream.key = wrapping_add(stream.key, _STRIDE)
    return word


@kernel
def below(limit: int, word: int) -> int:
    """A number from 0 to `limit` - 1, from the low half of a random word."""
    return ((word & 0xFFFF_FFFF) * (limit & 0xFFFF_FFFF)) >> 32


@kernel
def fraction(word: int) -> float:
    """A number from 0 up to 1, from a random word."""
    return shift_down(word, 11) / 2.0**53


@kernel
def pick(bits: int, word: int) -> int:
    """One of the set bits, each as likely as the next; 0 if there is none."""
    return nth(bits, below(count(bits), word))


@kernel
def pick_several(bits: int, number: int, key: int) -> int:
    picked = 0
    for index in range(number):
        picked |= pick(bits ^ picked, random_word(key, index))
    return picked
