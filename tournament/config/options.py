"""From what a user asks for to the configuration of a new run, or of an extended one."""

import dataclasses
import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

from koikoi.engine.errors import InputError, check_range, quoted
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_secret, choose_seed
from koikoi.strategies.builtin import DEFAULT_FIELD
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.tournament.config.lineup import MAX_PLAYERS, check_player_count, pairs_for
from koikoi.tournament.config.run_config import Luck, RunConfig, check_luck
from koikoi.tournament.config.seasons import Replacements, newcomers, with_changes
from koikoi.tournament.ratings import Sprt

DEFAULT_MATCHES = 1000
DEFAULT_FIELD_MATCHES = 6000  # in all, at least: under a minute on two cores
DEFAULT_DUEL_MATCHES = 40_000
DEFAULT_MOVE_TIME = 10.0
DEFAULT_MEMORY = 2048

_MOVE_TIMES = 0.001, 86_400
_MEMORIES = 32, 1 << 24


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """A user's request. None is the default or, in an extension, what the run has."""

    players: Iterable[PlayerLike] = ()
    matches: int | None = None
    months: int | None = None
    rules: RulesLike | None = None
    seed: int | None = None
    move_time: float | None = None
    memory: int | None = None
    gauntlet: bool = False
    luck: Luck | None = None
    is_duel: bool = False
    elo0: float | None = None
    elo1: float | None = None
    alpha: float | None = None
    beta: float | None = None
    isolate: bool = False
    replace: Replacements = ()
    retire: Iterable[str] = ()

    @classmethod
    def among(cls, named: Mapping[str, Any], **others: Any) -> Self:
        """The options among a command's flags or a function's arguments, which go by the same names."""
        return cls(**{each.name: named[each.name] for each in dataclasses.fields(cls) if each.name in named} | others)

    def describe(self, notify: Callable[[str], object]) -> RunConfig:
        if self.replace or self.retire:
            raise InputError("--replace and --retire change a stored run: name it with --extend")
        if self.isolate and self.seed is not None:
            notify("Warning: whoever guesses the seed knows every deal. Leave out --seed, and a secret is drawn.")
        asked = self._listed()
        check_player_count(len(asked or DEFAULT_FIELD))
        players = parse_players(asked or DEFAULT_FIELD, confined=self.isolate)
        matches = DEFAULT_DUEL_MATCHES if self.is_duel else DEFAULT_MATCHES
        if not asked:
            pairings = len(players) - 1 if self.gauntlet else math.comb(len(players), 2)
            matches = 100 * math.ceil(DEFAULT_FIELD_MATCHES / pairings / 100)
        return RunConfig(
            rules=load_rules("classic" if self.rules is None else self.rules, months=self.months),
            players=players,
            seed=choose_seed(self.seed),
            secret=choose_secret(self.seed) if self.isolate else "",
            pairs=self._pairs(notify) or pairs_for(matches),
            gauntlet=self.gauntlet,
            luck=check_luck("off" if self.luck is None else self.luck),
            sprt=self._sprt(Sprt()) if self.is_duel else None,
            shared_random=self.is_duel and not self.isolate,
            move_time=DEFAULT_MOVE_TIME if self.move_time is None else _checked_seconds(self.move_time),
            memory=DEFAULT_MEMORY if self.memory is None else check_range("the memory limit", self.memory, *_MEMORIES),
        )

    def extend(self, run: RunConfig, notify: Callable[[str], object], withdrawn: Container[int] = ()) -> RunConfig:
        """`matches` is the number that each pairing is to have in all."""
        self._check_agrees(run)
        run = with_changes(run, self.replace, self.retire, withdrawn, notify)
        added = parse_players(newcomers(run, self._listed(), notify), taken=run.names)
        return run.extended(added, self._pairs(notify))

    def _listed(self) -> Sequence[PlayerLike]:
        if isinstance(self.players, str) or not isinstance(self.players, Iterable):
            raise InputError(f"expected a list of players, not {quoted(self.players)}")
        players = list(self.players)
        if len(players) > MAX_PLAYERS:
            check_player_count(len(players))
        return players

    def _pairs(self, notify: Callable[[str], object]) -> int | None:
        if self.matches is None:
            return None
        pairs = pairs_for(self.matches)
        if self.matches % 2:
            notify(f"Matches are played in seat-swapped pairs, so {self.matches:,} is rounded up to {2 * pairs:,}.")
        return pairs

    def _sprt(self, base: Sprt) -> Sprt:
        asked = {name: getattr(self, name) for name in ("elo0", "elo1", "alpha", "beta")}
        return dataclasses.replace(base, **{name: value for name, value in asked.items() if value is not None})

    def _check_agrees(self, run: RunConfig) -> None:
        if self.is_duel != bool(run.sprt):
            kind = "duel" if run.sprt else "tournament"
            raise InputError(f"the run is a {kind}: extend it with `koikoi {kind} --extend`")
        if self.isolate and not run.isolate:
            raise InputError("the run's bots were trusted, and know its deals: start a new run with --isolate")
        months = run.rules.months if self.months is None else self.months
        for what, asked, stored in (
            ("rules", load_rules(run.rules if self.rules is None else self.rules, months=months), run.rules),
            ("seed", self.seed, run.known_seed),
            ("move time", self.move_time, run.move_time),
            ("memory limit", self.memory, run.memory),
            ("format", "gauntlet" if self.gauntlet else None, "gauntlet" if run.gauntlet else "round robin"),
            ("setting for luck", self.luck, run.luck),
            ("test", run.sprt and self._sprt(run.sprt), run.sprt),
        ):
            if asked is not None and asked != stored:
                raise InputError(f"an extension keeps the run's {what} ({stored}): leave that out, or start a new run")


def _checked_seconds(seconds: float) -> float:
    low, high = _MOVE_TIMES
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not low <= float(seconds) <= high:
        raise InputError(f"the move time must be from {low} to {high:,} seconds, not {quoted(seconds)}")
    return float(seconds)
