"""The kinds of parameter that can be tuned. To the optimiser each is one or more coordinates, from 0 to 1."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, TypeAlias

from msgspec import Struct

Values: TypeAlias = dict[str, str]
"""By parameter, as they are typed."""

_SHARPNESS = 5.0  # how much more often a choice is tried as its coordinate rises
_END = 0.05  # of a range
_HEAD_START = 0.01  # so that a choice which makes no difference is left as it was


class Probe(NamedTuple):
    """Two values to compare, and the way that the coordinates move if the first is the better."""

    first: str
    second: str
    direction: list[int]


class Number(Struct, frozen=True, tag="number"):
    name: str
    low: float
    high: float
    whole: bool
    start: str

    @property
    def origin(self) -> list[float]:
        return [min(max((float(self.start) - self.low) / (self.high - self.low), 0), 1)]

    @property
    def extremes(self) -> tuple[str, ...]:
        return self._spell(self.low), self._spell(self.high)

    def value(self, place: Sequence[float]) -> str:
        return self._spell(self.low + place[0] * (self.high - self.low))

    def probe(self, place: Sequence[float], width: float, random: Random) -> Probe:
        span, sign = self.high - self.low, 1 if random.random() < 0.5 else -1
        centre, step = self.low + place[0] * span, width * span
        if self.whole:  # rounded at random, so that the values tried follow the centre between whole numbers
            centre, step = centre + random.random() - 0.5, max(step, 0.5)
        return Probe(self._spell(centre + sign * step), self._spell(centre - sign * step), [sign])

    def ran_to_an_end(self, value: str) -> bool:
        share = (float(value) - self.low) / (self.high - self.low)
        return float(value) != float(self.start) and not _END < share < 1 - _END

    def _spell(self, value: float) -> str:
        """To a hundredth of the range, or finer."""
        digits = 0 if self.whole else 2 - math.floor(math.log10(self.high - self.low))
        return f"{min(max(round(value, digits), self.low), self.high):z.15g}"

    def __str__(self) -> str:
        point = "" if self.whole or self.low % 1 or self.high % 1 else ".0"  # which keeps a command's from being whole
        return f"{self.name}={self.low:.15g}{point}..{self.high:.15g}{point}@{self.start}"


class Choice(Struct, frozen=True, tag="choice"):
    """It has a coordinate for each option. The highest is chosen, and the higher ones are tried more often."""

    name: str
    options: tuple[str, ...]
    start: str

    @property
    def origin(self) -> list[float]:
        return [0.5 + _HEAD_START * (option == self.start) for option in self.options]

    @property
    def extremes(self) -> tuple[str, ...]:
        return self.options

    def value(self, place: Sequence[float]) -> str:
        return self.options[max(range(len(place)), key=place.__getitem__)]

    def shares(self, place: Sequence[float]) -> list[float]:
        """How often each option is tried."""
        weights = [math.exp(_SHARPNESS * each) for each in place]
        return [weight / sum(weights) for weight in weights]

    def probe(self, place: Sequence[float], width: float, random: Random) -> Probe:
        first, second = random.choices(self.options, self.shares(place), k=2)
        return Probe(first, second, [(option == first) - (option == second) for option in self.options])

    def __str__(self) -> str:
        return f"{self.name}={','.join(self.options)}@{self.start}"
