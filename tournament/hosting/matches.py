"""What a host is asked to play, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from koikoi.engine.machine.records import Array
from koikoi.engine.seeds import Seed
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.hosting.failures import Failure


@dataclass(frozen=True)
class MatchRange:
    """Consecutive pairs of matches. Under given rules, what they give depends on nothing else.

    A host knows a player by its name. One that comes back with other parameters is made anew in its living process.
    """

    players: tuple[PlayerSpec, PlayerSpec]
    keys: tuple[int, int]
    """They seed the players."""
    seed: Seed
    """Of the deals."""
    first_pair: int
    pairs: int
    side: int | None = None
    """To play one match of a single pair, and leave the other blank."""
    shared_random: bool = False
    """Whether the players' random numbers go by the seat and the position."""

    @property
    def indices(self) -> range:
        """Of its matches: two to a pair, side 0 first."""
        return range(2 * self.pairs) if self.side is None else range(self.side, self.side + 1)


class Traits(NamedTuple):
    """What only loading a player can tell."""

    is_compiled: bool = False
    is_batched: bool = False
    has_hooks: bool = False
    uses_torch: bool = False


def plays_in_batches(traits: Sequence[Traits]) -> bool:
    """Whether two players have many matches under way at once. An ordinary strategy must see one at a time."""
    return any(each.is_batched for each in traits) and all(each.is_batched or each.is_compiled for each in traits)


class Attempt(NamedTuple):
    """A try at those of `matches` that the shared results lack."""

    matches: MatchRange
    deadline: float
    """On `time.monotonic`. No pair but the first is begun after it."""
    one_by_one: bool
    """Whether even compiled and batched players take one match at a time, so that a failure can be pinned to it."""


class Played(NamedTuple):
    """The first whole pairs of a range, at least one."""

    results: Array
    """A view, which the host's next matches overwrite."""
    styles: Array
    forfeits: dict[int, Failure]
    """By index in `results`."""
    seconds: float
    is_batched: bool
    """Whether more pairs at once would each have taken less time."""
    batch_failure: Failure | None
    """The last failure of many matches at once, after which each was tried alone."""
    reloading_seconds: float = 0.0
    """Besides `seconds`: spent loading players that had had to make room for others."""
