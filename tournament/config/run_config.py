"""Everything that decides a run's results, and the numbering of its matches."""

import dataclasses
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, get_args

from koikoi.engine.errors import InputError, check_range, unknown
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import MAX_SEED, SecretDeals, Seed, choose_secret, derive_key
from koikoi.engine.version import VERSION
from koikoi.strategies.players import PlayerSpec
from koikoi.tournament.ratings import Sprt
from koikoi.tournament.tuning import TuningPlan

MAX_PLAYERS = 100
MAX_MATCHES = 100_000_000
RETIRED = "retired"
"""The reason for withdrawing a player that has done no wrong."""

Luck = Literal["auto", "on", "off"]


class Stage(NamedTuple):
    """A run as first described, or as once extended: the first `players` players, `pairs` pairs a pairing."""

    players: int
    pairs: int


class Pairing(NamedTuple):
    """Two players, by their places in the configuration. Figures are the first one's."""

    first: int
    second: int
    pairs: int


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


def check_luck(luck: Luck) -> Luck:
    if luck not in get_args(Luck):
        raise unknown("setting for luck", luck, get_args(Luck))
    return luck


def check_player_count(count: int) -> None:
    if not 2 <= count <= MAX_PLAYERS:
        raise InputError(f"a run takes 2 to {MAX_PLAYERS} players, not {count:,}")


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    """A run. Every pairing plays `pairs` pairs; in a duel, which has an `sprt`, that is the cap.

    An extension only appends: players, pairings and matches keep their numbers.
    """

    rules: Rules
    players: tuple[PlayerSpec, ...]
    seed: int
    pairs: int
    gauntlet: bool = False
    sprt: Sprt | None = None
    luck: Luck = "off"  # as asked for; the store has what `auto` chose
    tuning: TuningPlan | None = None  # its trials come first, and settle the first player's parameters
    shared_random: bool = False  # players' random numbers go by the seat and the position, not by the name
    move_time: float | None = None  # seconds
    memory: int | None = None  # megabytes
    command: str = ""  # the command line that repeats the run
    version: str = VERSION
    earlier_stages: tuple[Stage, ...] = ()
    retirements: tuple[Retirement, ...] = ()
    secret: str = dataclasses.field(default="", repr=False)  # an isolated run's, which takes the place of the seed

    def __post_init__(self) -> None:
        check_player_count(len(self.players))
        check_range("the seed", self.seed, 0, MAX_SEED)
        check_range("the number of pairs", self.pairs, 1, MAX_MATCHES // 2)
        if len(set(self.names)) < len(self.names):
            raise InputError("each player needs a name of its own: set one with NAME=PLAYER")
        if self.sprt and len(self.players) != 2:
            raise InputError(f"a duel has 2 players, not {len(self.players)}")
        if self.matches > MAX_MATCHES:
            raise InputError(
                f"a run has at most {MAX_MATCHES:,} matches, and this one would have {self.matches:,}: "
                "ask for fewer matches or players"
            )

    @property
    def isolate(self) -> bool:
        """Whether its bots are not trusted. Then no deal is played twice, and a pair is just two matches."""
        return bool(self.secret)

    @property
    def known_seed(self) -> int | None:
        """The seed that repeats it, unless only its secret does."""
        return self.seed if self.secret in ("", choose_secret(self.seed)) else None

    def seed_of(self, pairing: int) -> Seed:
        """A new version's pairings get deals of their own, since its author may have studied the others."""
        if self.secret:
            return SecretDeals(self.secret, pairing)
        versions = set(self.pairings[pairing][:2]).intersection(self.successors.values())
        return derive_key(self.seed, "version", max(versions)) if versions else self.seed

    def player_key(self, pairing: int, chair: int) -> int:
        """Seeds a pairing's first (0) or second (1) player. Names, not places, so that the field does not matter.

        A shared key is the same for all, and is known by being negative.
        """
        if self.shared_random:
            return ~derive_key(self.seed, "players")
        names = [self.players[player].name for player in self.pairings[pairing][:2]]
        return derive_key(self.secret or self.seed, "player", names[chair], names[1 - chair])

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
        meetings = dict.fromkeys(each for stage in self._stages for each in self._meetings(stage))
        return tuple(Pairing(first, second, self.pairs) for first, second in meetings)

    @property
    def matches(self) -> int:
        return 2 * self.pairs * len(self.pairings)

    def names_of(self, pairing: int) -> tuple[str, str]:
        first, second, _ = self.pairings[pairing]
        return self.names[first], self.names[second]

    def extended(self, players: Sequence[PlayerSpec] = (), pairs: int | None = None, **changes: Any) -> "RunConfig":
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
        index = {pairing[:2]: number for number, pairing in enumerate(self.pairings)}
        done, spans, number = [0] * len(index), {}, 1
        for stage in self._stages:
            for pairing in sorted(index[meeting] for meeting in self._meetings(stage)):
                if (added := stage.pairs - done[pairing]) > 0:
                    spans[Span(pairing, done[pairing], added)] = number
                    done[pairing], number = stage.pairs, number + 2 * added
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

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(self)} | {
            "rules": self.rules.to_dict(),
            "players": [player.to_dict() for player in self.players],
            "sprt": dataclasses.asdict(self.sprt) if self.sprt else None,
            "tuning": dataclasses.asdict(self.tuning) if self.tuning else None,
        }

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> "RunConfig":
        parsed: dict[str, Any] = {
            "rules": Rules.from_dict(fields["rules"]),
            "players": tuple(map(PlayerSpec.from_dict, fields["players"])),
            "sprt": Sprt(**fields["sprt"]) if fields["sprt"] else None,
            "tuning": TuningPlan.from_dict(fields["tuning"]) if fields.get("tuning") else None,
            "earlier_stages": tuple(Stage(*stage) for stage in fields["earlier_stages"]),
            "retirements": tuple(Retirement(*each) for each in fields.get("retirements", ())),
        }
        return RunConfig(**{**fields, **parsed})

    @property
    def _stages(self) -> tuple[Stage, ...]:
        return *self.earlier_stages, Stage(len(self.players), self.pairs)

    def _meetings(self, stage: Stage) -> list[tuple[int, int]]:
        versions = [0]  # of a gauntlet's first player
        while versions[-1] in self.successors:
            versions.append(self.successors[versions[-1]])
        return [each for each in combinations(range(stage.players), 2) if not self.gauntlet or {*each} & {*versions}]

    @cached_property
    def _spans_by_pairing(self) -> list[list[Span]]:
        spans: list[list[Span]] = [[] for _ in self.pairings]
        for span in self.spans:
            spans[span.pairing].append(span)
        return spans
