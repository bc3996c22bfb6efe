"""Who meets whom in a run, and the numbering of its matches."""

import dataclasses
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

from koikoi.engine.errors import InputError, check_range
from koikoi.strategies.players.spec import PlayerSpec

MAX_PLAYERS = 100
MAX_RETIRED = 300
MAX_MATCHES = 100_000_000
RETIRED = "retired"
"""The reason for withdrawing a player that has done no wrong."""


class Extent(NamedTuple):
    """A run as first described, or as once extended: the first `players` players, `pairs` pairs a pairing."""

    players: int
    pairs: int


class Pairing(NamedTuple):
    """Two players, by their places in the configuration. Figures are the first one's."""

    first: int
    second: int


class Span(NamedTuple):
    """Consecutive pairs of one pairing."""

    pairing: int
    first_pair: int
    pairs: int

    @property
    def stop(self) -> int:
        return self.first_pair + self.pairs


class Place(NamedTuple):
    """One match. `side` is the seat of the pairing's first player."""

    pairing: int
    pair: int
    side: int


class Retirement(NamedTuple):
    """A player whose part is over, and its new version if it has one."""

    player: int
    successor: int | None


def pairs_for(matches: int) -> int:
    """The pairs that hold this many matches: an odd number is rounded up."""
    return (check_range("the number of matches", matches, 1, MAX_MATCHES) + 1) // 2


def check_player_count(count: int) -> None:
    if not 2 <= count <= MAX_PLAYERS:
        raise InputError(f"a run takes 2 to {MAX_PLAYERS} players, not {count:,}")


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """Who plays whom, and how often.

    Each pairing has `pairs` pairs. An extension only appends: players, pairings and matches keep their numbers.
    """

    players: tuple[PlayerSpec, ...]
    pairs: int
    gauntlet: bool = False
    earlier_stages: tuple[Extent, ...] = ()
    retirements: tuple[Retirement, ...] = ()

    def __post_init__(self) -> None:
        check_player_count(max(len(self.players) - len(self.retired), min(len(self.players), 2)))
        if len(self.retired) > MAX_RETIRED:
            raise InputError(f"a run keeps at most {MAX_RETIRED} retired players and old versions: start a new one")
        check_range("the number of pairs", self.pairs, 1, MAX_MATCHES // 2)
        if len(set(self.names)) < len(self.names):
            raise InputError("each player needs a name of its own: set one with NAME=PLAYER")
        if self.matches > MAX_MATCHES:
            raise InputError(
                f"a run has at most {MAX_MATCHES:,} matches, and this one would have {self.matches:,}: "
                "ask for fewer matches or players"
            )

    @cached_property
    def retired(self) -> frozenset[int]:
        return frozenset(each.player for each in self.retirements)

    @cached_property
    def successors(self) -> dict[int, int]:
        return {player: successor for player, successor in self.retirements if successor is not None}

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A version that has been replaced is NAME@1, NAME@2 and so on."""
        entered = [player.name for player in self.players]
        return tuple(
            f"{name}@{entered[: player + 1].count(name)}" if player in self.successors else name
            for player, name in enumerate(entered)
        )

    @cached_property
    def pairings(self) -> tuple[Pairing, ...]:
        return tuple(each for added in self._pairings_by_stage for each in added)

    @cached_property
    def pairings_by_player(self) -> list[list[int]]:
        numbers: list[list[int]] = [[] for _ in self.players]
        for number, pairing in enumerate(self.pairings):
            for player in pairing:
                numbers[player].append(number)
        return numbers

    @property
    def matches(self) -> int:
        return 2 * self.pairs * len(self.pairings)

    def names_of(self, pairing: int) -> tuple[str, str]:
        first, second = self.pairings[pairing]
        return self.names[first], self.names[second]

    def extended(self, players: Sequence[PlayerSpec] = (), pairs: int | None = None, **changes: Any) -> Self:
        """The run with these further players, and `pairs` pairs a pairing in all."""
        pairs = self.pairs if pairs is None else pairs
        if pairs < self.pairs:
            raise InputError(f"the run has {2 * self.pairs:,} matches a pairing already: ask for that many or more")
        stages = self._stages if players or pairs > self.pairs else self.earlier_stages
        everyone = (*self.players, *players)
        return dataclasses.replace(self, players=everyone, pairs=pairs, earlier_stages=stages, **changes)

    @cached_property
    def spans(self) -> dict[Span, int]:
        """All the pairs in the order of their numbers, each span with the number of its first match."""
        spans, number, known, done = {}, 1, 0, 0
        for stage, added in zip(self._stages, self._pairings_by_stage, strict=True):
            for pairing in range(0 if stage.pairs > done else known, known + len(added)):
                first_pair = done if pairing < known else 0
                spans[Span(pairing, first_pair, stage.pairs - first_pair)] = number
                number += 2 * (stage.pairs - first_pair)
            known, done = known + len(added), stage.pairs
        return spans

    def number_of(self, pairing: int, pair: int, side: int) -> int:
        """A match's number, from 1."""
        span = next(span for span in self._spans_by_pairing[pairing] if pair < span.stop)
        return self.spans[span] + 2 * (pair - span.first_pair) + side

    def place_of(self, number: int) -> Place:
        check_range("the match number", number, 1, self.matches)
        span = list(self.spans)[bisect_right(list(self.spans.values()), number) - 1]
        pair, side = divmod(number - self.spans[span], 2)
        return Place(span.pairing, span.first_pair + pair, side)

    @property
    def _stages(self) -> tuple[Extent, ...]:
        return *self.earlier_stages, Extent(len(self.players), self.pairs)

    @cached_property
    def _pairings_by_stage(self) -> list[list[Pairing]]:
        """Those that each stage's newcomers bring."""
        versions = [0]  # of a gauntlet's first player
        while versions[-1] in self.successors:
            versions.append(self.successors[versions[-1]])
        return [
            [
                Pairing(first, second)
                for first in range(after)
                for second in range(max(first + 1, before), after)
                if not self.gauntlet or first in versions or second in versions
            ]
            for before, after in pairwise([0, *(stage.players for stage in self._stages)])
        ]

    @cached_property
    def _spans_by_pairing(self) -> list[list[Span]]:
        spans: list[list[Span]] = [[] for _ in self.pairings]
        for span in self.spans:
            spans[span.pairing].append(span)
        return spans
