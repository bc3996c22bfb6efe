"""What a tuning tunes, and with how many matches. To the optimiser a parameter is coordinates from 0 to 1."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import NamedTuple, TypeAlias

from msgspec import Struct, structs

from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.players.syntax import split_command

Values: TypeAlias = dict[str, str]
"""By parameter, as they are typed."""

_SHARPNESS = 5.0  # how much more often a choice is tried as its coordinate rises
_EDGE, _NEAR = 0.02, 0.05  # of a range
_WIDE = 100  # the ratio of its ends from which a range wants a log scale
_HEAD_START = 0.01  # so that a choice which makes no difference is left as it was
_FALLBACK_SHARES = 1, 0.9, 0.75, 0.6, 0.4, 0.2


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
    log: bool = False
    step: float = 0.0
    """Between the values that it may take, from `low` on; 0 for any."""

    @property
    def origin(self) -> list[float]:
        return [self.coordinate(float(self.start))]

    @property
    def extremes(self) -> tuple[str, ...]:
        return self._spell(self.low), self._spell(self.high)

    def coordinate(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        return math.log(value / self.low, self.high / self.low) if self.log else (value - self.low) / self._span

    def value(self, place: Sequence[float]) -> str:
        return self._spell(self._at(place[0]))

    def probe(self, place: Sequence[float], width: float, random: Random) -> Probe:
        sign, below, above = 1 if random.random() < 0.5 else -1, self._at(place[0] - width), self._at(place[0] + width)
        centre, reach = (above + below) / 2, (above - below) / 2
        if grain := self.step or self.whole:  # rounded at random, so that the values tried follow the centre
            centre, reach = centre + grain * (random.random() - 0.5), max(reach, grain / 2)
        return Probe(self._spell(centre + sign * reach), self._spell(centre - sign * reach), [sign])

    def nearer_start(self, value: str, share: float) -> str:
        """The value that lies this share of the way from the start to `value`."""
        return self.value([(1 - share) * self.origin[0] + share * self.coordinate(float(value))])

    def advice(self, value: str) -> str | None:
        """What range to try next, if the tuning ended where this one may have held it back."""
        place, (_, top) = self.coordinate(float(value)), self.extremes
        if float(value) == float(self.start):
            return None
        low = self.low or (1 if self.whole else self.high / _WIDE**2)  # a log scale cannot reach 0
        if place < _NEAR and not (self.log or self.step) and float(value) > 0 and 0 < low * _WIDE <= self.high:
            finer = str(structs.replace(self, low=low, log=True)).partition("@")[0]
            return f"{self.name} ended among small values, which a linear scale cannot tell apart: try {finer}."
        if value == top or place >= 1 - _EDGE or (place <= _EDGE and self.low):  # few parameters can go below 0
            return f"{self.name} ended at the edge of its range: if it can go further, a wider one may gain more."
        return None

    @property
    def _span(self) -> float:
        return self.high - self.low

    def _at(self, place: float) -> float:
        return self.low * math.pow(self.high / self.low, place) if self.log else self.low + place * self._span

    def _spell(self, value: float) -> str:
        """The nearest value on a step; else rounded to a hundredth of the range, or of itself on a log scale."""
        if self.step:  # in decimals, since three steps of 0.1 do not make 0.3 in floats
            low, high, step = (Decimal(str(each)) for each in (self.low, self.high, self.step))
            value = float(low + step * min(max(round((value - self.low) / self.step), 0), int((high - low) // step)))
        else:
            scale = min(max(value, self.low), self._span) if self.log else self._span
            value = round(value, 0 if self.whole else 2 - math.floor(math.log10(scale)))
        return f"{min(max(value, self.low), self.high):z.15g}"

    def __str__(self) -> str:
        point = "" if self.whole or self.low % 1 or self.high % 1 else ".0"  # which keeps a command's from being whole
        scale = ":log" if self.log else f":{self.step:.15g}" if self.step else ""
        return f"{self.name}={self.low:.15g}{point}..{self.high:.15g}{point}{scale}@{self.start}"


class Choice(Struct, frozen=True, tag="choice"):
    """A parameter with a coordinate for each option. The highest is chosen, and higher ones are tried more often."""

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


@dataclass(frozen=True, kw_only=True)
class TuningPlan:
    """What a tuning is to try.

    Each of the `trials` plays two sets of values for `pairs` pairs: against each other, or each against a third.
    """

    parameters: tuple[Number | Choice, ...]
    template: str
    """The player as it is typed, with {NAME} for each value."""
    budget: int
    """All the matches: those of the trials, and those that measure the gain."""
    trials: int
    pairs: int
    has_opponent: bool
    # SPSA's constants are stored, so that a tuning resumes as it began. Each falls from its first value to its second.
    widths: tuple[float, float] = (0.35, 0.15)
    """How far a value that is tried lies from the centre, as a share of the range."""
    rates: tuple[float, float] = (0.04, 0.005)
    """How far a typical result moves the centre."""
    result: tuple[tuple[str, str], ...] = ()
    """The tuned values, once the trials are over."""

    @property
    def starts(self) -> Values:
        """The untuned values."""
        return {each.name: each.start for each in self.parameters}

    @property
    def matches_per_trial(self) -> int:
        return 2 * self.pairs * (1 + self.has_opponent)

    @property
    def matches(self) -> int:
        return self.trials * self.matches_per_trial

    def fallbacks(self, values: Values) -> Iterator[Values]:
        """`values`, and what to try in turn if the player refuses them: others, ever nearer to the untuned ones."""
        numbers = [each for each in self.parameters if isinstance(each, Number)]
        for share in _FALLBACK_SHARES:
            nearer = {each.name: each.nearer_start(values[each.name], share) for each in numbers}
            yield values if share == 1 else values | nearer
            if len(numbers) < len(values):  # it may be a choice that is refused
                yield self.starts | nearer

    def text(self, values: Values) -> str:
        """The player with these values, as it is typed."""
        return _fill(self.template, values)

    def apply(self, values: Values, spec: PlayerSpec) -> PlayerSpec:
        """`spec`, which may be a run's copy of the player, with these values."""
        if spec.form != Form.COMMAND:
            kept = [each for each in spec.parameters if plain_name(each[0]) not in map(plain_name, values)]
            return dataclasses.replace(spec, text=self.text(values), parameters=(*kept, *values.items()))
        words = zip(split_command(self.template.partition(":")[2]), spec.command, strict=True)
        command = tuple(word if (filled := _fill(typed, values)) == typed else filled for typed, word in words)
        return dataclasses.replace(spec, text=self.text(values), command=command)


def plain_name(name: str) -> str:
    """A parameter may be typed in any case, and with dashes."""
    return name.lower().replace("-", "_")


def _fill(template: str, values: Values) -> str:
    """Other braces stay as they are."""
    return re.sub(r"\{([\w-]+)\}", lambda found: values.get(found[1], found[0]), template)
